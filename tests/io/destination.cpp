// Replacing a file loses neither another program's work nor a colleague's access.
#include <atomic>
#include <thread>
#include <unistd.h>

#include <sys/stat.h>

#include "isokern/io/npy.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

using isokern::io::Destination;

void write_count(const Destination& file, int count) {
  isokern::io::write_npy(file, {std::vector<std::int32_t>{count}, {}});
}

int count_in(const std::string& file) {
  return std::get<std::vector<std::int32_t>>(isokern::io::read_npy(file).values)[0];
}

TEST_CASE("a file that another program wrote meanwhile is left alone", "[io]") {
  const ScratchFolder folder;
  for (const int theirs : {1, 2}) {
    const Destination ours = Destination::unless_changed(folder / "a");
    write_count(folder / "a", theirs);
    CHECK_THAT(error_of([&] { write_count(ours, 9); }), has("was written by another program"));
    CHECK(count_in(folder / "a") == theirs);
  }
  write_count(Destination::unless_changed(folder / "a"), 3);
  CHECK(count_in(folder / "a") == 3);
  CHECK(folder.file_count() == 1);
}

TEST_CASE("without any lock, each update takes effect or is refused", "[io]") {
  const ScratchFolder folder;
  write_count(folder / "a", 0);
  std::atomic<int> successes = 0;
  const auto update = [&] {
    for (int turn = 0; turn < 30; ++turn) {
      const Destination file = Destination::unless_changed(folder / "a");
      const std::string error = error_of([&] { write_count(file, count_in(folder / "a") + 1); });
      successes += error == "(no error)" ? 1 : 0;
    }
  };
  std::thread other(update);
  update();
  other.join();
  CHECK(successes >= 30);
  CHECK(count_in(folder / "a") == successes);
}

TEST_CASE("a replaced file keeps its mode, and its owner and group where that is allowed", "[io]") {
  const ScratchFolder folder;
  const std::string file = folder / "a";
  write_count(file, 1);
  REQUIRE(chmod(file.c_str(), 0660) == 0);
  if (geteuid() == 0) REQUIRE(chown(file.c_str(), 1234, 5678) == 0);
  const auto access_to_file = [&] {
    struct stat status {};
    stat(file.c_str(), &status);
    return std::vector<unsigned>{status.st_mode, status.st_uid, status.st_gid};
  };
  const std::vector<unsigned> before = access_to_file();
  write_count(file, 2);
  CHECK(access_to_file() == before);
}

}  // namespace
}  // namespace test
