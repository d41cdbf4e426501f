#include <cmath>

#include <nlohmann/json.hpp>

#include "isokern/io/index_file.hpp"
#include "isokern/io/npy.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {
namespace {

using Words = std::vector<std::string>;

/// Items at (0, 0), (1, 0), ... (4, 0), in two batches.
struct LineOfItems {
  ScratchFolder folder;

  LineOfItems() {
    using isokern::io::write_npy;
    write_npy(folder / "m.npy", {std::vector<float>{0, 1, 2, 0, 0, 0}, {3, 2}, true});
    write_npy(folder / "v.npy", {std::vector<double>{1, 1, 1}, {3}});
    write_npy(folder / "b.npy", {std::vector<std::int32_t>{3, 0, 4, 0}, {2, 2}});
    write_npy(folder / "a.npy", {std::vector<float>{-0.5}, {}});
    write_npy(folder / "q.npy", {std::vector<float>{3, 0}, {2}});
    write_npy(folder / "one.npy", {std::vector<float>{1}, {1}});
    REQUIRE(run_isokern({"index", folder / "db", "--mean", folder / "m.npy", "--variance",
                         folder / "v.npy"})
                .status == 0);
    const Outcome appended = run_isokern({"index", folder / "db", "--a", folder / "a.npy", "--b",
                                          folder / "b.npy", "--append", "--json"});
    REQUIRE(nlohmann::json::parse(appended.out)["size"] == 5);
  }

  Words search(const Words& more, const std::string& mean = "q.npy",
               const std::string& variance = "one.npy") const {
    Words words{"search", folder / "db", "--mean", folder / mean, "--variance", folder / variance};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }
};

TEST_CASE("search gives a table, JSON or files", "[cli]") {
  const LineOfItems line;
  const ScratchFolder& folder = line.folder;
  const auto json = nlohmann::json::parse(run_isokern(line.search({"-k", "6", "--json"})).out);
  CHECK(json["ids"][0] == nlohmann::json::parse("[3, 2, 4, 1, 0, -1]"));
  CHECK_THAT(json["scores"][0][1].get<double>(), WithinRel(-0.25 - std::log(4 * M_PI), 1e-6));
  CHECK(json["scores"][0][5] == "-inf");
  CHECK_THAT(run_isokern(line.search({"-k", "2", "--score", "codec"})).out,
             has("     0     2            2  -4.6189"));

  isokern::io::write_npy(folder / "some.npy", {std::vector<std::int64_t>{4, 0}, {2}});
  REQUIRE(run_isokern(line.search({"-k", "2", "--allowed", folder / "some.npy", "--ids",
                                   folder / "ids.npy", "--scores", folder / "s.npy"}))
              .status == 0);
  const auto ids = isokern::io::read_npy(folder / "ids.npy");
  CHECK(std::get<std::vector<std::int64_t>>(ids.values) == std::vector<std::int64_t>{4, 0});
  CHECK(isokern::io::read_npy(folder / "s.npy").shape == std::vector<std::int64_t>{1, 2});
}

TEST_CASE("index and search name the file and row at fault, and keep the index", "[cli]") {
  const LineOfItems line;
  const ScratchFolder& folder = line.folder;
  const std::string before = read_bytes(folder / "db");
  isokern::io::write_npy(folder / "bad.npy", {std::vector<float>{1, 0, 1}, {3}});
  const auto append = [&](const std::string& mean, const std::string& variance,
                          const std::string& database = "db") {
    return refusal_of({"index", folder / database, "--append", "--mean", folder / mean,
                       "--variance", folder / variance});
  };
  CHECK_THAT(append("m.npy", "bad.npy"), has("bad.npy: variance(1) is 0"));
  CHECK_THAT(append("m.npy", "one.npy"),
             has("one.npy: has shape 1; expected 3, one for each row, or 3 x 2"));
  CHECK_THAT(append("v.npy", "one.npy"),
             has("v.npy: has 3 columns; expected the index's dimension, 2"));
  CHECK_THAT(append("m.npy", "v.npy", "m.npy"), has("m.npy: is not a saved index"));
  CHECK_THAT(append("m.npy", "v.npy", "q.npy"), has("q.npy: is not a saved index"));
  CHECK_THAT(refusal_of(line.search({"-k", "1"}, "m.npy", "bad.npy")),
             has("bad.npy: variance(1) is 0"));
  CHECK_THAT(refusal_of(line.search({"-k", "0"})), has("-k"));
  CHECK_THAT(refusal_of(line.search({"-k", "1", "--ids", folder / "q.npy"})),
             has("is also an input"));
  const auto allowing = [&](const std::vector<std::uint8_t>& values,
                            const std::vector<std::int64_t>& shape) {
    isokern::io::write_npy(folder / "flags.npy", {values, shape});
    return refusal_of(line.search({"-k", "1", "--allowed", folder / "flags.npy"}));
  };
  CHECK_THAT(allowing({0, 0, 1, 1, 1}, {5}), has("expected such flags as bool"));
  CHECK_THAT(allowing({0, 0, 1, 1, 1}, {5, 1}), has("expected such flags as bool"));
  CHECK_THAT(allowing({4}, {1}), has("may be a packed bitmap"));
  CHECK_THAT(allowing({0, 1, 2, 3}, {2, 2}), has("has shape 2 x 2; expected one list"));
  CHECK_THAT(refusal_of({"search", folder / "db", "-k", "1"}), has("--mean with --variance"));
  CHECK(read_bytes(folder / "db") == before);
}

TEST_CASE("vectors are indexed under own ids, replaced, removed and matched", "[cli]") {
  using isokern::io::write_npy;
  using nlohmann::json;
  constexpr std::int64_t large = (1L << 60) + 1;
  const LineOfItems line;
  const ScratchFolder& folder = line.folder;
  const std::string db = folder / "vectors";
  write_npy(folder / "ids.npy", {std::vector<std::int64_t>{-7, large, 4}, {3}});
  write_npy(folder / "four.npy", {std::vector<std::uint8_t>{4}, {}});
  write_npy(folder / "gone.npy", {std::vector<std::int64_t>{large, large - 1, large}, {3}});
  const auto with = [](Words words, const Words& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
  };
  const Words index{"index", db, "--vectors", folder / "m.npy", "--item-ids", folder / "ids.npy"};
  const Words search{"search", db, "--vectors", folder / "m.npy"};
  const auto found = [&](const Words& more) {
    return json::parse(run_isokern(with(with(search, more), {"--json"})).out);
  };
  CHECK_THAT(refusal_of(index), has("needs --metric"));
  CHECK_THAT(refusal_of(with(index, {"--metric", "cosine"})), has("m.npy: vector(0) is all zeros"));
  CHECK_THAT(run_isokern(with(index, {"--metric", "l2"})).out,
             has("3 x 2 in float32, with the metric l2"));
  CHECK(found({"-k", "4"})["ids"][0] == json{-7, large, 4, -1});
  CHECK(found({"-k", "4"})["scores"][0] == json{0, 1, 4, "inf"});
  CHECK(found({"--threshold", "4"})["ids"] == json{{-7, large}, {large, -7, 4}, {4, large}});
  CHECK(found({"-k", "2", "--allowed", folder / "gone.npy"})["ids"][0] == json{large, -1});
  CHECK_THAT(run_isokern(with(search, {"-k", "1"})).out, has("     0     1           -7  0"));
  run_isokern(with(search, {"--threshold", "4", "--ids", folder / "out.npy"}));
  CHECK(std::get<std::vector<std::int64_t>>(isokern::io::read_npy(folder / "out.npy").values) ==
        std::vector<std::int64_t>{-7, large, -1, large, -7, 4, 4, large, -1});

  const std::string before = read_bytes(db);
  CHECK_THAT(refusal_of(with(index, {"--append"})), has("ids.npy: id(0) is -7"));
  CHECK_THAT(refusal_of(with(index, {"--append", "--metric", "ip"})), has("has the metric l2"));
  CHECK_THAT(refusal_of({"index", db, "--remove", folder / "v.npy"}), has("expected integer ids"));
  CHECK_THAT(refusal_of({"search", folder / "db", "--vectors", folder / "q.npy", "-k", "1"}),
             has("holds Gaussians"));
  CHECK_THAT(refusal_of(search), has("-k or --threshold"));
  CHECK(read_bytes(db) == before);

  CHECK_THAT(run_isokern({"index", db, "--remove", folder / "gone.npy"}).out,
             has("removed 1; did not find 1;"));
  CHECK_THAT(run_isokern({"index", db, "--remove", folder / "four.npy", "--vectors",
                          folder / "q.npy", "--item-ids", folder / "four.npy"})
                 .out,
             has("removed 1; added 1;"));
  CHECK(found({"-k", "2"})["scores"][0] == json{0, 9});
}

TEST_CASE("an index rounds no mean", "[cli]") {
  using isokern::io::write_npy;
  const LineOfItems line;
  const ScratchFolder& folder = line.folder;
  write_npy(folder / "times.npy",
            {std::vector<std::int64_t>{1700000001, 0, 1700000050, 0}, {2, 2}});
  write_npy(folder / "tenth.npy", {std::vector<double>{0.1, 0}, {1, 2}});
  write_npy(folder / "late.npy", {std::vector<std::int64_t>{1700000049, 0}, {2}});
  write_npy(folder / "all.npy", {std::vector<float>{1}, {}});
  const auto index = [&](const std::string& means, const std::string& flag) {
    return Words{"index",      folder / "db",      "--mean", folder / means,
                 "--variance", folder / "all.npy", flag};
  };
  for (const char* means : {"times.npy", "tenth.npy"})
    CHECK_THAT(refusal_of(index(means, "--append")), has("an index of float32 would round"));
  CHECK_THAT(refusal_of(line.search({"-k", "1"}, "late.npy")), has("holds 1700000049"));
  CHECK_THAT(run_isokern(index("times.npy", "--overwrite")).out, has("in float64"));
  const Outcome found = run_isokern(line.search({"-k", "1", "--json"}, "late.npy"));
  CHECK(nlohmann::json::parse(found.out)["ids"][0][0] == 1);
}

TEST_CASE("appends that run at once all count", "[cli]") {
  const LineOfItems line;
  const ScratchFolder& folder = line.folder;
  run_isokern({"index", folder / "db", "--append", "--mean", folder / "m.npy", "--variance",
               folder / "v.npy"},
              R"(sh -c 'for run in 1 2 3 4; do "$@" & done; wait' sh)");
  CHECK(isokern::io::IndexReader(folder / "db").shape().size == 5 + 4 * 3);
}

TEST_CASE("commands that use no ranks can follow each other in one job", "[.][mpirun]") {
  const LineOfItems line;
  const char* launcher = std::getenv("ISOKERN_TEST_LAUNCHER");
  REQUIRE(launcher != nullptr);
  CHECK(run_isokern({"compare", line.folder / "m.npy", line.folder / "m.npy"},
                    launcher + std::string(R"( sh -c '"$@" && "$@"' sh)"))
            .status == 0);
  CHECK_THAT(run_isokern({"index", line.folder / "db", "--append", "--mean", line.folder / "m.npy",
                          "--variance", line.folder / "v.npy"},
                         launcher)
                 .error,
             has("would be updated by each of several ranks"));
}

TEST_CASE("three ranks give one answer, or one error", "[.][mpirun]") {
  const LineOfItems line;
  const char* launcher = std::getenv("ISOKERN_TEST_LAUNCHER");
  REQUIRE(launcher != nullptr);
  const Words call = line.search({"-k", "4"}, "m.npy", "v.npy");
  const Outcome shared = run_isokern(call, launcher);
  CHECK(shared.status == 0);
  CHECK(shared.out == run_isokern(call).out);

  // As if each node had a disk of its own, and one held another index of the same size.
  const Words other{"index",      line.folder / "db1",    "--mean", line.folder / "five.npy",
                    "--variance", line.folder / "all.npy"};
  isokern::io::write_npy(other[3], {std::vector<float>(10), {5, 2}});
  isokern::io::write_npy(other[5], {std::vector<float>{1}, {}});
  REQUIRE(run_isokern(other).status == 0);
  const Outcome mixed = run_isokern(
      call,
      launcher +
          std::string(
              R"( sh -c 'f=$3; [ "$OMPI_COMM_WORLD_RANK$PMI_RANK" != 1 ] || f=${3}1; p=$1; shift 3; exec "$p" search "$f" "$@"' sh)"));
  CHECK(mixed.status == 2);
  CHECK_THAT(mixed.error, has("is not the same on every rank"));

  std::string bytes = read_bytes(line.folder / "db");
  bytes.back() ^= 1;
  write_bytes(line.folder / "db", bytes);
  const Outcome refused = run_isokern(call, launcher);
  CHECK(refused.status == 2);
  CHECK_THAT(refused.error, has("fail their checksum"));
  CHECK(refused.error.find("checksum") == refused.error.rfind("checksum"));
}

}  // namespace
}  // namespace test
