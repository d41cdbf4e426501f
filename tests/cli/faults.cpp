// When the system fails it, the program gives one line and status 2, and harms no file.
#include <filesystem>
#include <unistd.h>

#include "generated/fixtures.hpp"
#include "isokern/config.hpp"
#include "isokern/io/npy.hpp"
#include "tests/fuzz/sealed.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {
namespace {

using Words = std::vector<std::string>;

/// A launcher that runs a shell command, in which "$@" is the program.
std::string through(const std::string& command) { return "bash -c '" + command + "' bash"; }

/// Inputs for each command that writes, and an old file under each name that they write.
struct Workplace {
  ScratchFolder inputs;
  ScratchFolder outputs;
  std::vector<Words> writers;

  Workplace() {
    isokern::io::write_npy(inputs / "a.npy", {std::vector<float>(200 * 50, 1), {200, 50}});
    isokern::io::write_npy(inputs / "v.npy", {std::vector<float>{1}, {}});
    write_bytes(inputs / "t.csv", "1,a\n2,b\n");
    const Words gaussians{"--mean", inputs / "a.npy", "--variance", inputs / "v.npy"};
    writers = {
        {"index", outputs / "db"},
        {"search", outputs / "db", "-k", "100", "--ids", outputs / "ids.npy"},
        {"smooth", inputs / "a.npy", outputs / "out.npy", "--counts", "5", "--max-radius", "2"},
        {"train", inputs / "t.csv", outputs / "model", "--hidden", "500", "--epochs", "1"}};
    for (const int n : {0, 1})
      writers[n].insert(writers[n].end(), gaussians.begin(), gaussians.end());
    for (const Words& writer : writers) REQUIRE(run_isokern(writer).status == 0);
  }

  std::string contents() const {
    std::string all = std::to_string(outputs.file_count());
    for (const char* name : {"db", "ids.npy", "out.npy", "model"})
      all += read_bytes(outputs / name);
    return all;
  }

  void check_all_fail(const std::string& launcher, const std::string& cause) const {
    const std::string before = contents();
    for (const Words& writer : writers) {
      CAPTURE(writer[0], cause);
      CHECK_THAT(refusal_of(writer, launcher), has(cause));
    }
    CHECK((contents() == before));
  }
};

TEST_CASE("a file that cannot be written stays as it was", "[cli]") {
  namespace fs = std::filesystem;
  const Workplace place;
  // A quota ends a write halfway, as a full disk does.
  place.check_all_fail(through("ulimit -f 8; \"$@\""), ": cannot be written: File too large");

  // Root must give up its right to write anywhere.
  const std::string as_user =
      geteuid() == 0 ? "setpriv --bounding-set -dac_override --inh-caps -dac_override" : "";
  fs::permissions(place.outputs / "", fs::perms::owner_write, fs::perm_options::remove);
  place.check_all_fail(as_user, "its folder is read-only");
  fs::permissions(place.outputs / "", fs::perms::owner_write, fs::perm_options::add);
  for (const auto& file : fs::directory_iterator(place.outputs / ""))
    fs::permissions(file, fs::perms::owner_read);
  place.check_all_fail(as_user, ": it is read-only");
}

TEST_CASE("outputs are judged where their links lead, before any is written", "[cli]") {
  namespace fs = std::filesystem;
  const Workplace place;
  const std::string before = place.contents();
  const auto with_radii_to = [&](const std::string& name, const std::string& target) {
    fs::create_symlink(target, place.inputs / name);
    Words call = place.writers[2];
    call.insert(call.end(), {"--no-norm", "--radius-map", place.inputs / name});
    return call;
  };
  CHECK_THAT(refusal_of(with_radii_to("device.npy", "/dev/null")), has("is not a regular file"));
  CHECK_THAT(refusal_of(with_radii_to("lost.npy", "none/r.npy")), has("its folder does not exist"));
  CHECK_THAT(refusal_of(with_radii_to("loop.npy", "loop.npy")), has("is a loop of links"));
  const std::string gone = place.inputs / "gone";
  CHECK_THAT(refusal_of(with_radii_to("deleted.npy", "/dev/fd/3"),
                        through("exec 3>" + gone + "; rm " + gone + "; \"$@\"")),
             has("it has no name in any folder"));
  CHECK((place.contents() == before));

  CHECK(run_isokern(with_radii_to("link.npy", "new.npy")).status == 0);
  CHECK(fs::is_symlink(place.inputs / "link.npy"));
  CHECK(fs::is_regular_file(place.inputs / "new.npy"));
}

TEST_CASE("an index does not replace a model, nor a model an index", "[cli]") {
  Workplace place;
  const std::string before = place.contents();
  std::swap(place.writers[0][1], place.writers[3][2]);
  CHECK_THAT(refusal_of(place.writers[0]), has("model: is not a saved index"));
  CHECK_THAT(refusal_of(place.writers[3]), has("db: is not a saved model"));
  CHECK((place.contents() == before));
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
             has("ends inside its image of 524288 x 524288"));
#endif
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
