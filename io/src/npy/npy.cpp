#include "isokern/io/npy.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "io/src/common/element_traits.hpp"
#include "io/src/common/files.hpp"
#include "io/src/common/large_buffer.hpp"
#include "io/src/common/shapes.hpp"
#include "io/src/npy/header.hpp"
#include "isokern/text.hpp"

namespace isokern::io {
namespace {

using detail::data_bytes;
using detail::ElementOf;
using detail::fail;
using detail::is_complex;
using std::filesystem::path;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::size_t max_header_bytes = 1 << 20;
constexpr char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

template <class T>
std::string type_code() {
  const char* kind = is_complex<T>                 ? "c"
                     : std::is_floating_point_v<T> ? "f"
                     : std::is_signed_v<T>         ? "i"
                                                   : "u";
  return kind + std::to_string(sizeof(T));
}

template <class T>
std::string type_name() {
  const char* kind = is_complex<T>                 ? "complex"
                     : std::is_floating_point_v<T> ? "float"
                     : std::is_signed_v<T>         ? "int"
                                                   : "uint";
  return kind + std::to_string(8 * sizeof(T));
}

template <std::size_t Alternative = 0>
std::optional<HostArray::Values> empty_values_of(const std::string& code) {
  if constexpr (Alternative == std::variant_size_v<HostArray::Values>) {
    return std::nullopt;
  } else {
    using Values = std::variant_alternative_t<Alternative, HostArray::Values>;
    if (code == type_code<ElementOf<Values>>()) return Values();
    return empty_values_of<Alternative + 1>(code);
  }
}

float widened(std::uint16_t half) {
  constexpr int fraction_bits = 10;
  constexpr int special_exponent = 31;
  constexpr int bias = 15 + fraction_bits;
  const int exponent = half >> fraction_bits & special_exponent;
  const int fraction = half & ((1 << fraction_bits) - 1);
  const int significand = exponent == 0 ? fraction : fraction + (1 << fraction_bits);
  float magnitude = std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - bias);
  if (exponent == special_exponent) {
    magnitude = fraction == 0 ? std::numeric_limits<float>::infinity()
                              : std::numeric_limits<float>::quiet_NaN();
  }
  return half >> 15 != 0 ? -magnitude : magnitude;
}

class Reader {
 public:
  explicit Reader(const path& file) : file_(file), input_(file), left_(input_.length()) {}

  detail::NpyHeader header() {
    if (left_ == 0) fail(file_, "is empty");
    const std::string start = text(std::min<std::uintmax_t>(magic.size(), left_));
    if (start.rfind("PK", 0) == 0)
      fail(file_, "is an .npz archive; expected one array, from numpy.save");
    if (start != magic) fail(file_, "is not an .npy file");
    const int version = static_cast<unsigned char>(text(2)[0]);
    if (version < 1 || version > 3)
      fail(file_, "has format version " + std::to_string(version) + "; expected 1 to 3");
    const std::string length_bytes = text(version == 1 ? 2 : 4);
    std::size_t length = 0;
    for (auto byte = length_bytes.rbegin(); byte != length_bytes.rend(); ++byte) {
      length = length << 8 | static_cast<unsigned char>(*byte);
    }
    if (length > max_header_bytes)
      fail(file_, "has a header of " + std::to_string(length) + " bytes; the limit is 1 MiB");
    return detail::parse_npy_header(text(length), file_);
  }

  template <class T>
  void read_values(std::vector<T>& values, const std::vector<std::int64_t>& shape, bool swap) {
    const auto bytes = data_bytes(shape, sizeof(T));
    if (!bytes || static_cast<std::uintmax_t>(*bytes) != left_) {
      fail(file_, "has " + std::to_string(left_) + " bytes of data; its shape, " +
                      shape_text(shape) + ", needs " +
                      (bytes ? std::to_string(*bytes) : "more than 2^63"));
    }
    detail::resize_large(values, *bytes / sizeof(T));
    auto* first = reinterpret_cast<char*>(values.data());
    read(first, *bytes);
    constexpr std::int64_t word = is_complex<T> ? sizeof(T) / 2 : sizeof(T);
    for (std::int64_t at = 0; swap && at < *bytes; at += word)
      std::reverse(first + at, first + at + word);
  }

 private:
  std::string text(std::size_t length) {
    if (length > left_) fail(file_, "ends inside its header");
    std::string bytes(length, '\0');
    read(bytes.data(), static_cast<std::int64_t>(length));
    return bytes;
  }

  void read(char* to, std::int64_t bytes) {
    input_.read(input_.length() - static_cast<std::int64_t>(left_), to, bytes);
    left_ -= bytes;
  }

  const path& file_;
  detail::InputFile input_;
  std::uintmax_t left_;
};

[[noreturn]] void fail_type(const path& file, std::string descr) {
  if (descr.find('O') <= 1) fail(file, "holds an object array; expected plain numbers");
  constexpr std::size_t longest_quote = 16;
  descr.resize(std::min(descr.size(), longest_quote));
  std::replace_if(
      descr.begin(), descr.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  fail(file, "holds the type '" + descr +
                 "'; expected bool, integers, or real or complex numbers of up to 64 bits a part");
}

}  // namespace

HostArray read_npy(const path& file) {
  Reader reader(file);
  const detail::NpyHeader header = reader.header();
  const bool has_order = header.descr.find_first_of("<>|=") == 0;
  const std::string code = header.descr.substr(has_order ? 1 : 0);
  const bool swap = header.descr[0] == (native_order == '<' ? '>' : '<');
  const auto stored = empty_values_of(code == "b1" ? "u1" : code == "f2" ? "u2" : code);
  if (!stored) fail_type(file, header.descr);

  HostArray array{*stored, header.shape, header.fortran_order};
  std::visit(
      [&](auto& values) {
        reader.read_values(values, array.shape, swap);
        array.stored_type = type_name<ElementOf<decltype(values)>>();
      },
      array.values);
  if (code == "b1") {
    array.stored_type = "bool";
    for (std::uint8_t& value : std::get<std::vector<std::uint8_t>>(array.values))
      value = value != 0 ? 1 : 0;
  } else if (code == "f2") {
    if (!data_bytes(array.shape, sizeof(float)))
      fail(file, "has a shape that needs more than 2^63 bytes as float32");
    array.stored_type = "float16";
    const auto& halves = std::get<std::vector<std::uint16_t>>(array.values);
    std::vector<float> floats(halves.size());
    std::transform(halves.begin(), halves.end(), floats.begin(), widened);
    array.values = std::move(floats);
  }
  return array;
}

void write_npy(const Destination& destination, const HostArray& array) {
  const path& file = destination.path();
  if (array.shape.size() > detail::max_dimensions)
    fail(file, "cannot be written: expected at most 64 dimensions");
  std::visit(
      [&](const auto& values) {
        using T = ElementOf<decltype(values)>;
        const std::string_view data(reinterpret_cast<const char*>(values.data()),
                                    values.size() * sizeof(T));
        if (data_bytes(array.shape, sizeof(T)) != static_cast<std::int64_t>(data.size())) {
          fail(file, "cannot be written: " + std::to_string(values.size()) +
                         " values do not make the shape " + shape_text(array.shape));
        }
        std::string header = detail::format_npy_header(
            {native_order + type_code<T>(), array.is_column_major, array.shape});
        // NumPy starts the data at a multiple of 64 bytes, after the version, the length and a
        // newline.
        constexpr std::size_t alignment = 64;
        header.append(-(magic.size() + 4 + header.size() + 1) % alignment, ' ').push_back('\n');
        const std::string version_and_length{1, 0, static_cast<char>(header.size()),
                                             static_cast<char>(header.size() >> 8)};
        detail::replace_file(destination, {magic, version_and_length, header, data});
      },
      array.values);
}

}  // namespace isokern::io
