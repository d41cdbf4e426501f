#include <cmath>

#include <nlohmann/json.hpp>

#include "isokern/config.hpp"
#include "isokern/io/npy.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/files.hpp"
#include "tests/support/fits.hpp"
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
                     "9", "--max-radius", "3", "--method", "kernel", "--json"});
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

TEST_CASE("smooth rounds no count", "[cli]") {
  const ScratchFolder folder;
  write_npy(folder / "in.npy", {std::vector<std::int32_t>{16777217}, {1, 1}});
  REQUIRE(run_isokern({"smooth", folder / "in.npy", folder / "out.npy", "--counts", "1",
                       "--max-radius", "1"})
              .status == 0);
  CHECK(read_grid(folder / "out.npy")(0, 0) == 16777217);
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
  CHECK_THAT(refusal("good.npy", "out.npy", "0"), has("--counts is 0"));
  CHECK_THAT(refusal("cube.npy", "out.npy", "5"), has("cube.npy: holds a cube of shape 2 x 2 x 2"));
  CHECK_THAT(refusal("inf.npy", "out.npy", "5"), has("inf.npy: pixel (1, 0) is infinite"));
  CHECK_THAT(refusal("missing.npy", "out.npy", "5"), has("missing.npy: cannot be read"));
  CHECK_THAT(refusal("good.npy", "./good.npy", "5"), has("is also an input"));
  CHECK_THAT(refusal("good.npy", "out.npy", "5", "out.npy"), has("is also another output"));
  CHECK_THAT(refusal("good.npy", "out.npy", "5", "no/map.npy"), has("its folder does not exist"));
  CHECK_THAT(refusal("good.npy", "out.txt", "5"), has("unknown extension"));
  write_npy(folder / "minus.npy", {std::vector<float>(6, -1), {2, 3}});
  const auto refusal_with = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"smooth", folder / "good.npy", folder / "out.npy"});
    return refusal_of(flags);
  };
  const auto refusal_adding = [&](const std::string& flag, const std::string& value) {
    return refusal_with({"--counts", "5", "--max-radius", "2", flag, value});
  };
  CHECK_THAT(refusal_with({"--counts", "5", "--kernel", "box"}), has("--max-radius is required"));
  CHECK_THAT(refusal_with({"--use-radius-map", folder / "minus.npy"}),
             has("minus.npy: pixel (0, 0) is -1"));
  CHECK_THAT(refusal_adding("--use-radius-map", folder / "good.npy"), has("excludes"));
  CHECK_THAT(refusal_adding("--min-radius", "3"),
             has("--max-radius is 2; expected the least radius (3)"));
  CHECK_THAT(refusal_adding("--mask", folder / "inf.npy"),
             has("inf.npy: has shape 2 x 2; expected the image's, 2 x 3"));
  CHECK_THAT(refusal_adding("--exposure", folder / "minus.npy"),
             has("minus.npy: pixel (0, 0) is -1"));
  CHECK_THAT(refusal_adding("--spacing", "log"), has("requires --radii"));
  CHECK_THAT(refusal_adding("--kernel", "disc"), has("disc not in"));
  CHECK_THAT(refusal_adding("--preview", folder / "p.jpg"), has("expected .png"));
  CHECK(folder.file_count() == 4);
}

TEST_CASE("smooth takes a mask and an exposure map, and its own radius map back", "[cli]") {
  const ScratchFolder folder;
  write_npy(folder / "in.npy", {std::vector<float>{2, 4, 7, 6, 50, 8}, {2, 3}});
  write_npy(folder / "time.npy", {std::vector<std::int32_t>{1, 3, 2, 1, 0, 4}, {2, 3}, true});
  write_npy(folder / "mask.npy", {std::vector<std::uint8_t>{1, 1, 1, 1, 0, 1}, {2, 3}});
  const auto summary_with = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"smooth", folder / "in.npy", "--json", "--kernel", "quad",
                                 "--mask", folder / "mask.npy"});
    return nlohmann::json::parse(run_isokern(flags).out);
  };
  const auto rate =
      summary_with({folder / "rate.npy", "--counts", "1e9", "--max-radius", "4", "--radii", "3",
                    "--spacing", "log", "--exposure", folder / "time.npy"});
  CHECK(rate["unexposed_counts"] == 7);
  CHECK(rate["flux_in"] == 20);
  CHECK(rate["flux_out"] == 8);
  CHECK(rate["radii"][1]["radius"] == 2);
  CHECK(rate["pixels_at_max_radius"] == 4);

  summary_with({folder / "a.npy", "--counts", "12", "--max-radius", "3", "--radius-map",
                folder / "radius.npy", "--sum-map", folder / "sum.npy"});
  summary_with({folder / "b.npy", "--use-radius-map", folder / "radius.npy"});
  summary_with({folder / "c.npy", "--use-radius-map", folder / "radius.npy", "--no-norm"});
  CHECK(read_bytes(folder / "a.npy") == read_bytes(folder / "b.npy"));
  CHECK(read_bytes(folder / "a.npy") != read_bytes(folder / "c.npy"));
  CHECK(read_grid(folder / "sum.npy")(0, 2) == 7 + 0.75 * (4 + 8));
}

#if ISOKERN_HAS_FITS && ISOKERN_HAS_PNG
TEST_CASE("smooth writes FITS with its parameters, and a preview of three panels", "[cli]") {
  const ScratchFolder folder;
  write_npy(folder / "in.npy", {std::vector<float>(32UL * 64, 1), {32, 64}});
  const Outcome outcome =
      run_isokern({"smooth", folder / "in.npy", folder / "out.fits", "--counts", "1000",
                   "--max-radius", "3", "--kernel", "box", "--preview", folder / "p.png"});
  CHECK_THAT(outcome.out,
             has("flux in 2048, out 2048") && has("2048 pixels took the greatest radius, 3"));
  CHECK(outcome.error.empty());
  CHECK_THAT(read_bytes(folder / "out.fits"),
             has(" smooth in.npy ") && has("--counts 1000") && has("--kernel box"));
  // Three panels of 256 x 128 and two gaps of 8.
  CHECK(read_bytes(folder / "p.png").substr(12, 12) == std::string("IHDR\0\0\3\x10\0\0\0\x80", 12));
}

TEST_CASE("smooth names the flag that overrules a checksum or a WCS", "[cli]") {
  const ScratchFolder folder;
  const auto write = [&](const std::string& name, const std::string& card) {
    write_bytes(
        folder / name,
        fits_bytes({"BITPIX=8", "NAXIS=2", "NAXIS1=2", "NAXIS2=1", card, "CRVAL1=83"}, "ab"));
  };
  write("in.fits", "OBJECT='Crab'");
  write("same.fits", "OBJECT='time'");
  write("far.fits", "CRVAL1=93");
  write("edited.fits", "DATASUM='7'");
  for (const char* map : {"--exposure", "--mask"}) {
    const auto call = [&](const std::string& file, const std::string& flag = "--json") {
      return std::vector<std::string>{"smooth",
                                      folder / "in.fits",
                                      folder / "out.fits",
                                      "--overwrite",
                                      "--counts",
                                      "1",
                                      "--max-radius",
                                      "1",
                                      map,
                                      folder / file,
                                      flag};
    };
    CHECK(run_isokern(call("same.fits")).status == 0);
    for (const auto& [file, flag] :
         {std::pair("far.fits", "--ignore-wcs"), std::pair("edited.fits", "--ignore-checksum")}) {
      CHECK_THAT(refusal_of(call(file)), has(file) && has(flag));
      CHECK(run_isokern(call(file, flag)).status == 0);
    }
  }
}
#endif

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
