#include "isokern/io/npy.hpp"

#include <cmath>

#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

using isokern::io::HostArray;
using isokern::io::read_npy;
using isokern::io::write_npy;
using Shape = std::vector<std::int64_t>;
using namespace std::string_literals;

std::string npy_bytes(const std::string& header, const std::string& data, char version = 1) {
  const std::string length{static_cast<char>(header.size()), 0, 0, 0};
  return "\x93NUMPY"s + version + '\0' + length.substr(0, version == 1 ? 2 : 4) + header + data;
}

std::string header_of(const std::string& descr, const std::string& shape) {
  return "{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
}

HostArray parsed(const std::string& bytes) {
  const ScratchFolder folder;
  write_bytes(folder / "a.npy", bytes);
  return read_npy(folder / "a.npy");
}

template <class T>
std::vector<T> values_of(const std::string& descr, int count, const std::string& data) {
  return std::get<std::vector<T>>(
      parsed(npy_bytes(header_of(descr, "(" + std::to_string(count) + ",)"), data)).values);
}

TEMPLATE_TEST_CASE("what is written reads back", "[io]", float, std::complex<double>, std::int8_t,
                   std::uint64_t) {
  const ScratchFolder folder;
  const std::vector<TestType> six{1, 2, 3, 4, 5, 6};
  for (const HostArray& array :
       {HostArray{six, {2, 3}, true}, HostArray{six, {6}}, HostArray{std::vector<TestType>{7}, {}},
        HostArray{std::vector<TestType>{}, {0, 3}}}) {
    write_npy(folder / "a.npy", array);
    const HostArray back = read_npy(folder / "a.npy");
    CHECK((back.values == array.values));
    CHECK(back.shape == array.shape);
    CHECK(back.is_column_major == array.is_column_major);
  }
  CHECK(folder.file_count() == 1);
}

TEST_CASE("a written file has NumPy's very bytes", "[io]") {
  const ScratchFolder folder;
  write_npy(folder / "a.npy", {std::vector<std::int16_t>{1, -2}, {2}});
  std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  CHECK(read_bytes(folder / "a.npy") == npy_bytes(header + "\n", "\x01\x00\xfe\xff"s));
}

TEST_CASE("every byte order, version and widened type reads", "[io]") {
  CHECK(values_of<float>(">f4", 1, "\x3f\xc0\x00\x00"s) == std::vector<float>{1.5});
  CHECK(values_of<std::int16_t>(">i2", 2, "\x01\x02\xff\xfe"s) ==
        std::vector<std::int16_t>{258, -2});
  CHECK(values_of<std::complex<float>>(">c8", 1, "\x3f\x80\x00\x00\xc0\x00\x00\x00"s)[0] ==
        std::complex<float>(1, -2));
  CHECK(values_of<std::uint8_t>("|b1", 3, "\x00\x01\x02"s) == std::vector<std::uint8_t>{0, 1, 1});
  CHECK(values_of<float>("<f2", 4, "\x00\xbe\x01\x00\xff\x7b\x00\x7c"s) ==
        std::vector<float>{-1.5, 0x1p-24, 65504, INFINITY});
  CHECK(std::isnan(values_of<float>(">f2", 1, "\x7e\x00"s)[0]));
  for (const char version : {'\2', '\3'}) {
    const HostArray array =
        parsed(npy_bytes(R"({"shape":(1L,2L),"fortran_order":True,"descr":"u1"})", "ab", version));
    CHECK(array.shape == Shape{1, 2});
    CHECK(array.is_column_major);
  }
}

TEST_CASE("a broken or foreign file is refused by name", "[io]") {
  const auto refusal = [](const std::string& bytes) { return error_of([&] { parsed(bytes); }); };
  CHECK_THAT(refusal(""), has("a.npy: is empty"));
  CHECK_THAT(refusal("1,2,3\n4,5,6\n"), has("is not an .npy file"));
  CHECK_THAT(refusal("PK\3\4 and so on"), has(".npz"));
  CHECK_THAT(refusal(npy_bytes("{}", "", 4)), has("version 4"));
  CHECK_THAT(refusal("\x93NUMPY\2\0\xff\xff\xff\x7f"s), has("the limit is 1 MiB"));
  CHECK_THAT(refusal(npy_bytes(header_of("|O", "(1,)"), "x")), has("object array"));
  CHECK_THAT(refusal(npy_bytes("{'descr': [('a', '<i4')], 'shape': ()}", "")),
             has("structured array"));
  CHECK_THAT(refusal(npy_bytes(header_of("<U3", "(1,)"), "x")), has("the type '<U3'"));
  CHECK_THAT(refusal(npy_bytes(header_of("", "(1,)"), "x")), has("the type ''"));
  CHECK_THAT(refusal(npy_bytes("{'descr': '<f4', 'shape': ()}", "abcd")),
             has("without the key fortran_order"));
  CHECK_THAT(refusal(npy_bytes(header_of("<f4", "(-1,)"), "")), has("broken header"));
  CHECK_THAT(refusal(npy_bytes(header_of("<f4", "(250000000000,)"), "abcd")),
             has("has 4 bytes of data; its shape, 250000000000, needs 1000000000000"));
  CHECK_THAT(refusal(npy_bytes(header_of("<f4", "(4294967296, 4294967296)"), "")),
             has("more than 2^63"));
  CHECK_THAT(refusal(npy_bytes(header_of("<f2", "(3000000000000000000, 0)"), "")),
             has("more than 2^63 bytes as float32"));
  CHECK_THAT(refusal(npy_bytes(header_of("<f4", "(1,)"), "abcde")), has("has 5 bytes of data"));

  const std::string whole = npy_bytes(header_of("<f4", "(2,)"), "abcdefgh");
  for (std::size_t length = 0; length < whole.size(); ++length)
    CHECK_THAT(refusal(whole.substr(0, length)), has("a.npy: "));

  const ScratchFolder folder;
  CHECK_THAT(error_of([&] { read_npy(folder / "missing.npy"); }),
             has("missing.npy: cannot be read: No such file"));
  CHECK_THAT(error_of([&] { read_npy(folder / ""); }), has("is a folder"));
}

TEST_CASE("a failed write leaves the old file whole, and a link stays a link", "[io]") {
  const ScratchFolder folder;
  write_bytes(folder / "a.npy", "old");
  CHECK_THAT(error_of([&] {
               write_npy(folder / "a.npy", {std::vector<float>(5), {2, 3}});
             }),
             has("5 values do not make the shape 2 x 3"));
  CHECK_THAT(error_of([&] {
               write_npy(folder / "no/b.npy", {std::vector<float>(1), {}});
             }),
             has("b.npy: cannot be written: its folder does not exist"));
  CHECK(read_bytes(folder / "a.npy") == "old");

  std::filesystem::create_symlink("a.npy", folder / "link.npy");
  write_npy(folder / "link.npy", {std::vector<float>(2), {2}});
  CHECK(std::filesystem::is_symlink(folder / "link.npy"));
  CHECK(read_npy(folder / "a.npy").shape == Shape{2});
  CHECK(folder.file_count() == 2);
}

TEST_CASE("an array of any rank goes into row-major order", "[io]") {
  using Floats = std::vector<float>;
  const auto reordered = [](const Floats& values, const Shape& shape) {
    const HostArray array = isokern::io::in_row_major_order({values, shape, true});
    CHECK(!array.is_column_major);
    return std::get<Floats>(array.values);
  };
  CHECK(reordered({0, 100, 10, 110, 20, 120, 1, 101, 11, 111, 21, 121}, {2, 3, 1, 2}) ==
        Floats{0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121});
  CHECK(reordered({7}, {}) == Floats{7});
  CHECK(reordered({}, {std::int64_t{1} << 40, 0, 3}).empty());
  CHECK_THAT(error_of([&] { reordered({1, 2, 3}, {2, 2}); }), has("array has 3 values"));
}

template <class Common, class A, class B>
bool meet_in(A a, B b) {
  HostArray first{std::vector<A>{a}, {}};
  HostArray second{std::vector<B>{b}, {}};
  if constexpr (std::is_void_v<Common>) {
    return !isokern::io::to_common_type(first, second);
  } else {
    return isokern::io::to_common_type(first, second) &&
           std::get<std::vector<Common>>(first.values)[0] == static_cast<Common>(a) &&
           std::get<std::vector<Common>>(second.values)[0] == static_cast<Common>(b);
  }
}

TEST_CASE("two types meet in one that holds both exactly, or not at all", "[io]") {
  constexpr std::int64_t odd = (std::int64_t{1} << 53) + 1;
  CHECK(meet_in<double>(0.1F, 0.1));
  CHECK(meet_in<double>(std::int64_t{3}, 0.5F));
  CHECK(meet_in<std::int64_t>(std::int8_t{-1}, std::uint32_t{UINT32_MAX}));
  CHECK(meet_in<std::uint64_t>(std::int8_t{1}, std::uint64_t{UINT64_MAX}));
  CHECK(meet_in<std::int64_t>(odd, 4.0));
  CHECK(meet_in<std::complex<double>>(std::complex<float>(1, 2), 0.1));
  CHECK(meet_in<void>(odd, 0.5));
  CHECK(meet_in<void>(std::int64_t{INT64_MAX}, std::nan("")));
  CHECK(meet_in<void>(std::int8_t{-1}, std::uint64_t{UINT64_MAX}));
}

}  // namespace
}  // namespace test
