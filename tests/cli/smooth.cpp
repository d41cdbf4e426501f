#include <cmath>

#include <nlohmann/json.hpp>

#include "isokern/io/npy.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {
namespace {

using isokern::io::read_npy;
using isokern::io::write_npy;

TEST_CASE("smooth takes integers in either order, and keeps the flux", "[cli]") {
  const ScratchFolder folder;
  write_npy(folder / "c.npy", {std::vector<std::int16_t>{9, 0, 0, 0, 0, 0, 0, 3}, {2, 4}});
  write_npy(folder / "f.npy", {std::vector<double>{9, 0, 0, 0, 0, 0, 0, 3}, {2, 4}, true});
  for (const std::string name : {"c", "f"}) {
    const Outcome outcome =
        run_isokern({"smooth", folder / (name + ".npy"), folder / (name + "_out.npy"), "--counts",
                     "9", "--max-radius", "3", "--json"});
    REQUIRE(outcome.status == 0);
    const auto summary = nlohmann::json::parse(outcome.out);
    CHECK(summary["flux_in"] == 12);
    CHECK_THAT(summary["flux_out"].get<double>(), WithinRel(12, 1e-6));
    CHECK(
        summary["radii"] ==
        nlohmann::json::parse(
            R"([{"radius": 1, "pixels": 4}, {"radius": 2, "pixels": 2}, {"radius": 3, "pixels": 2}])"));
  }
  CHECK(read_npy(folder / "c_out.npy").stored_type == "float32");
  CHECK(read_npy(folder / "f_out.npy").stored_type == "float64");
  CHECK(run_isokern({"compare", folder / "c_out.npy", folder / "f_out.npy"}).status == 0);
}

TEST_CASE("smooth refuses bad input and writes no file", "[cli]") {
  const ScratchFolder folder;
  write_npy(folder / "good.npy", {std::vector<float>(6, 1), {2, 3}});
  write_npy(folder / "cube.npy", {std::vector<float>(8, 1), {2, 2, 2}});
  write_npy(folder / "inf.npy", {std::vector<float>{1, 1, INFINITY, 1}, {2, 2}});
  const auto refusal = [&](const std::string& input, const std::string& output,
                           const std::string& counts, const std::string& map = "map.npy") {
    return refusal_of({"smooth", folder / input, folder / output, "--counts", counts,
                       "--max-radius", "2", "--radius-map", folder / map});
  };
  CHECK_THAT(refusal("good.npy", "out.npy", "0"), has("counts is 0"));
  CHECK_THAT(refusal("cube.npy", "out.npy", "5"), has("cube.npy: has shape 2 x 2 x 2"));
  CHECK_THAT(refusal("inf.npy", "out.npy", "5"), has("inf.npy: pixel (1, 0) is infinite"));
  CHECK_THAT(refusal("missing.npy", "out.npy", "5"), has("missing.npy: cannot be read"));
  CHECK_THAT(refusal("good.npy", "./good.npy", "5"), has("is also the input"));
  CHECK_THAT(refusal("good.npy", "out.npy", "5", "out.npy"), has("is also another output"));
  CHECK_THAT(refusal("good.npy", "out.npy", "5", "no/map.npy"), has("its folder does not exist"));
  CHECK_THAT(refusal("good.npy", "out.txt", "5"), has("unknown extension"));
  CHECK(folder.file_count() == 3);
}

TEST_CASE("the program reproduces HeCBench's maps of a Chandra image", "[.][data]") {
  const ScratchFolder folder;
  REQUIRE(run_isokern({"smooth", data_file("golden/smooth_image.npy"), folder / "out.npy",
                       "--counts", "50", "--max-radius", "8", "--edges", "drop", "--radius-map",
                       folder / "radius.npy", "--norm-map", folder / "norm.npy"})
              .status == 0);
  for (const std::string map : {"out", "radius", "norm"}) {
    const Outcome outcome = run_isokern({"compare", folder / (map + ".npy"),
                                         data_file("golden/smooth_drop_" + map + ".npy"), "--rel",
                                         map == "radius" ? "0" : "1e-5"});
    CAPTURE(outcome.out);
    CHECK(outcome.status == 0);
  }
}

}  // namespace
}  // namespace test
