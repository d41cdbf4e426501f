// When the system fails it, the program gives one line and status 2, and harms no file.
#include <filesystem>

#include "generated/fixtures.hpp"
#include "isokern/config.hpp"
#include "tests/cli/workplace.hpp"
#include "tests/fuzz/sealed.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {
namespace {

TEST_CASE("a file's name cannot steer the terminal", "[cli]") {
  CHECK_THAT(refusal_of({"compare", "a\x1b[2J\n\xc2\x9b.npy", "b.npy"}),
             has(R"(a\x1b[2J\x0a\xc2\x9b.npy: cannot be read)"));
  CHECK_THAT(refusal_of({"\x1b[2J"}), has(R"(\x1b[2J)"));
}

TEST_CASE("a closed pipe, a full device and a request to end are reported", "[cli]") {
  const Workplace place;
  Words printing = place.writers[1];
  printing.erase(printing.begin() + 4, printing.begin() + 6);
  CHECK_THAT(refusal_of(printing, through("set -o pipefail; \"$@\" | head -c 1 >/dev/null")),
             has("standard output cannot be written"));
  CHECK_THAT(refusal_of(printing, through("\"$@\" >/dev/full")),
             has("standard output cannot be written"));
  // The program is stuck on a full pipe when the signal comes.
  CHECK_THAT(refusal_of(printing, through("exec 3< <(exec \"$@\"); read -u 3; kill $!; wait $!")),
             has("was told to end before it was done"));
}

// AddressSanitizer cannot start under a cap on memory.
#ifndef __SANITIZE_ADDRESS__
const std::string memory_cap = through("ulimit -d 1048576; \"$@\"");

/// `bytes` with one word in place of another.
std::string with(std::string bytes, const std::string& old_word, const std::string& new_word) {
  return bytes.replace(bytes.find(old_word), old_word.size(), new_word);
}

TEST_CASE("a header that claims a terabyte is refused within a gigabyte", "[cli]") {
  const ScratchFolder folder;
  const auto refusal = [&](const std::string& name, const std::string& bytes, Words call) {
    write_bytes(folder / name, bytes);
    call.insert(call.begin() + 1, folder / name);
    return refusal_of(call, memory_cap);
  };
  isokern::io::write_npy(folder / "a.npy", {std::vector<float>(4), {2, 2}});
  const std::string array =
      with(read_bytes(folder / "a.npy"), "(2, 2), }          ", "(524288, 524288), }");
  CHECK_THAT(refusal("big.npy", array, {"compare", folder / "a.npy"}), has("needs 1099511627776"));

  const auto with_tensor = [](const std::string& file) {
    const std::string big = R"({"z":{"dtype":"F32","shape":[274877906944],"data_offsets":[@,$]},)";
    const std::size_t end = file.size() - 8 - (file[0] & 0xff) - 256 * (file[1] & 0xff);
    return sealed(
        file.substr(0, 8) +
        with(with(big, "@", std::to_string(end)), "$", std::to_string(end + (1ULL << 40))) +
        file.substr(9));
  };
  CHECK_THAT(
      refusal("model", with_tensor(from_hex(ISOKERN_FIXTURE_model_v1)), {"predict", "t.csv"}),
      has("is truncated"));
  CHECK_THAT(
      refusal("db", with_tensor(from_hex(ISOKERN_FIXTURE_index_v1)),
              {"search", "-k", "1", "--mean", folder / "a.npy", "--variance", folder / "a.npy"}),
      has("is truncated"));
#if ISOKERN_HAS_FITS
  std::string image;
  for (const std::string card : {"SIMPLE  =                    T", "BITPIX  =                  -32",
                                 "NAXIS   =                    2", "NAXIS1  =               524288",
                                 "NAXIS2  =               524288", "END"})
    image += card + std::string(80 - card.size(), ' ');
  image.resize(2880, ' ');
  CHECK_THAT(refusal("big.fits", image,
                     {"smooth", folder / "out.fits", "--counts", "1", "--max-radius", "1"}),
             has("has 524288 x 524288 pixels; the limit is 2^31"));
#endif
}

TEST_CASE("asking for more than there is takes no memory for the rest", "[cli]") {
  const Workplace place;
  Words call = place.writers[1];
  call.erase(call.begin() + 4, call.begin() + 6);
  call[3] = "200";
  const std::string all = run_isokern(call).out;
  call[3] = "10000000";
  // A GPU's driver does not start within the cap.
  const bool is_capped = std::string_view(ISOKERN_BACKEND_NAME) != "CUDA";
  CHECK((run_isokern(call, is_capped ? memory_cap : "").out == all));
}

TEST_CASE("a lack of host memory is reported", "[cli]") {
  const ScratchFolder folder;
  write_bytes(folder / "t.csv", "1,a\n2,b\n");
  // A hole, which takes no room on the disk.
  std::filesystem::resize_file(folder / "t.csv", std::uintmax_t{1} << 31);
  CHECK_THAT(refusal_of({"train", folder / "t.csv", folder / "m", "--hidden", "1"}, memory_cap),
             has("out of host memory"));
  CHECK(folder.file_count() == 1);
}
#endif

}  // namespace
}  // namespace test
