#include "isokern/io/index_file.hpp"

#include <csignal>
#include <unistd.h>

#include <sys/wait.h>

#include "generated/fixtures.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

using isokern::HostGaussians;
using isokern::io::IndexReader;

HostGaussians<float> all_rows_of(const std::string& file) {
  const IndexReader reader(file);
  HostGaussians<float> rows;
  reader.read<float>(0, reader.shape().size,
                     [&](const HostGaussians<float>& block) { rows = block; });
  return rows;
}

TEST_CASE("an index of format version 1 opens", "[io]") {
  const ScratchFolder folder;
  write_bytes(folder / "v1", from_hex(ISOKERN_FIXTURE_index_v1));
  const HostGaussians<float> rows = all_rows_of(folder / "v1");
  CHECK(rows.centres == std::vector<float>{1, 2, 3, 4, 5, 6});
  CHECK(rows.spreads == std::vector<float>{0.5, 1, 2});
  CHECK(rows.log_weights == std::vector<float>{0, -1, -2});
  CHECK(IndexReader(folder / "v1").shape().dimension == 2);
}

TEST_CASE("an index of format version 2 opens", "[io]") {
  const ScratchFolder folder;
  write_bytes(folder / "v2", from_hex(ISOKERN_FIXTURE_index_v2));
  const HostGaussians<float> rows = all_rows_of(folder / "v2");
  CHECK(rows.centres == std::vector<float>{1, 2, 3, 4, 5, 6});
  CHECK(rows.ids == std::vector<std::int64_t>{70, -5, 1L << 40});
  const isokern::io::IndexShape shape = IndexReader(folder / "v2").shape();
  CHECK(shape.metric == isokern::Metric::cosine);
  CHECK(shape.next_id == (1L << 40) + 1);
}

TEST_CASE("an index that is cut short, altered or too new is refused by name", "[io]") {
  const ScratchFolder folder;
  const std::string good = from_hex(ISOKERN_FIXTURE_index_v1);
  const auto refusal = [&](const std::string& bytes) {
    write_bytes(folder / "db", bytes);
    return error_of([&] { all_rows_of(folder / "db"); });
  };
  const auto replaced = [&](const std::string& from, const std::string& to) {
    return std::string(good).replace(good.find(from), from.size(), to);
  };
  for (std::size_t at = 0; at < good.size(); ++at) {
    CAPTURE(at);
    std::string altered = good;
    altered[at] ^= 1;
    CHECK_THAT(refusal(altered), has("db: "));
    CHECK_THAT(refusal(good.substr(0, at)), has(at == 0   ? "is empty"
                                                : at <= 8 ? "is not a saved index"
                                                          : "is truncated"));
  }
  CHECK_THAT(refusal(good + " "), has("has been altered"));
  CHECK_THAT(refusal(replaced("\"version\":\"1\"", "\"version\":\"3\"")),
             has("has format version 3; this isokern reads up to 2"));
  CHECK_THAT(refusal(replaced("isokern.index", "isokern.model")), has("is not a saved index"));
  CHECK_THAT(refusal(replaced("[3,2]", "[2,3]")), has("its header fails its checksum"));
  write_bytes(folder / "db", good);
  CHECK_THAT(error_of([&] { IndexReader(folder / "db").read<double>(0, 1, {}); }),
             has("holds floats; expected doubles"));
}

TEST_CASE("a part of an index needs only its own blocks, and a failed save keeps the old file",
          "[io]") {
  const ScratchFolder folder;
  constexpr std::int64_t dimension = 1 << 18;
  const auto save = [&](std::int64_t failing_row) {
    isokern::io::detail::write_index<float>(
        folder / "db", {5, dimension}, [&](std::int64_t first, std::int64_t count) {
          if (first == failing_row) throw isokern::Error("stop");
          return HostGaussians<float>{
              std::vector<float>(count * dimension, static_cast<float>(first)),
              std::vector<float>(count, 1), std::vector<float>(count)};
        });
  };
  save(-1);
  std::string bytes = read_bytes(folder / "db");
  CHECK(error_of([&] { save(4); }) == "stop");
  CHECK((read_bytes(folder / "db") == bytes));
  CHECK(folder.file_count() == 1);

  bytes.back() ^= 1;
  write_bytes(folder / "db", bytes);
  std::vector<float> firsts;
  const auto note = [&](const HostGaussians<float>& block) {
    firsts.insert(firsts.end(), block.spreads.size(), block.centres[0]);
  };
  IndexReader(folder / "db").read<float>(1, 3, note);
  CHECK(firsts == std::vector<float>{0, 2, 2});
  CHECK_THAT(error_of([&] { IndexReader(folder / "db").read<float>(3, 2, note); }),
             has("rows 4 to 4 fail their checksum"));
}

TEST_CASE("a kill in the middle of a save leaves the old file whole", "[io]") {
  const ScratchFolder folder;
  write_bytes(folder / "db", "old");
  const pid_t child = fork();
  if (child == 0) {
    isokern::io::detail::write_index<float>(
        folder / "db", {1 << 20, 1}, [](std::int64_t first, std::int64_t count) {
          if (first > 0) raise(SIGKILL);
          const std::vector<float> ones(count, 1);
          return isokern::HostGaussians<float>{ones, ones, ones};
        });
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WIFSIGNALED(status));
  CHECK(read_bytes(folder / "db") == "old");
}

}  // namespace
}  // namespace test
