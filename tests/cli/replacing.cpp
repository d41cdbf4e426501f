// No command harms a file that it was not told to replace, or that it cannot replace whole.
#include <filesystem>
#include <unistd.h>

#include "tests/cli/workplace.hpp"

namespace test {
namespace {

TEST_CASE("only --overwrite replaces a file, and the refusal comes before any work", "[cli]") {
  Workplace place;
  for (const Words& writer : place.writers) CHECK(run_isokern(writer).status == 0);
  for (Words& writer : place.writers) writer.pop_back();
  // Reading these would end in another message.
  for (const char* input : {"a.npy", "t.csv"}) write_bytes(place.inputs / input, "");
  place.check_all_fail("", ": exists already; expected a new name, or --overwrite");
  for (const char* flag : {"--radius-map", "--norm-map", "--sum-map"}) {
    Words call = place.writers[2];
    call[2] = place.outputs / "new.npy";
    call.insert(call.end(), {flag, place.outputs / "out.npy"});
    CHECK_THAT(refusal_of(call), has("out.npy: exists already"));
  }
}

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

  // Only root can give files away.
  if (geteuid() != 0) return;
  for (const auto& file : fs::directory_iterator(place.outputs / "")) {
    fs::permissions(file, fs::perms::all);
    REQUIRE(chown(file.path().c_str(), 1234, 1234) == 0);
  }
  fs::permissions(place.outputs / "", fs::perms::all | fs::perms::sticky_bit);
  REQUIRE(chown((place.outputs / "").c_str(), 1234, 1234) == 0);
  place.check_all_fail("setpriv --bounding-set -fowner --inh-caps -fowner", "in a sticky folder");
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

}  // namespace
}  // namespace test
