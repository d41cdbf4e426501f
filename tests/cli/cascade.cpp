#include <cmath>

#include <nlohmann/json.hpp>

#include "isokern/config.hpp"
#include "isokern/io.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/files.hpp"
#include "tests/support/program.hpp"

namespace test {
namespace {

/// Runs `smooth` in a folder of its own. A word with an extension of letters names a file there.
struct SmoothingFolder : ScratchFolder {
  using Flags = std::vector<std::string>;

  Flags call(Flags flags) const {
    for (std::string& word : flags) {
      if (word.find('.') != std::string::npos && std::isalpha(word[0]) != 0) word = *this / word;
    }
    flags.insert(flags.begin(), {"smooth", "--overwrite"});
    return flags;
  }
  std::string refusal(const Flags& flags) const { return refusal_of(call(flags)); }
  nlohmann::json summary(Flags flags) const {
    flags.emplace_back("--json");
    const Outcome outcome = run_isokern(call(flags));
    CAPTURE(outcome.error);
    REQUIRE(outcome.status == 0);
    return nlohmann::json::parse(outcome.out);
  }

  /// 48 rows and 64 columns.
  template <class Value>
  void write(const std::string& name, const Value& value, const Flags& cards = {}) const {
    std::vector<float> pixels;
    for (int y = 0; y < 48; ++y) {
      for (int x = 0; x < 64; ++x) pixels.push_back(static_cast<float>(value(y, x)));
    }
    isokern::io::write_image(*this / name, {{pixels, {48, 64}}, {cards}});
  }
};

double speckles(int y, int x) { return (y * 7 + x * x) % 5; }

TEST_CASE("smooth needs no flag, and tells what it chose and kept", "[cli]") {
  const SmoothingFolder folder;
  folder.write("in.npy", [](int, int) { return 3; });
  const Outcome outcome = run_isokern(folder.call({"in.npy", "out.npy"}));
  CHECK_THAT(outcome.out,
             has("cascade: S/N 5, greatest radius 7 pixels") && has("net counts in 9216, out 921"));
  CHECK(outcome.error.empty());

  folder.write("time.npy", [](int, int) { return 8; });
  folder.write("sky.npy", [](int, int) { return 1; });
  const auto summary = folder.summary({"in.npy", "out.npy", "--snr", "4", "--exposure", "time.npy",
                                       "--background", "sky.npy", "--error-map", "error.npy"});
  CHECK(summary["method"] == "cascade");
  CHECK(summary["net_counts_in"] == 6144);
  CHECK_THAT(summary["net_counts_out"].get<double>(), WithinRel(6144, 1e-5));
  CHECK_THAT(read_grid(folder / "out.npy")(20, 30), WithinRel(0.25, 1e-5));
  CHECK_THAT(read_grid(folder / "error.npy")(20, 30), WithinRel(0.25 / 5, 1e-4));

  folder.write("flux.npy", [](int, int) { return 1e-7; });
  CHECK_THAT(run_isokern(folder.call({"flux.npy", "out.npy"})).error,
             has("far below the 25") && has("flux units"));
}

TEST_CASE("smooth gives each flag to the method that has it", "[cli]") {
  const SmoothingFolder folder;
  folder.write("in.npy", speckles);
  const auto with = [](SmoothingFolder::Flags flags) {
    flags.insert(flags.begin(), {"in.npy", "out.npy", "--counts", "9", "--max-radius", "3"});
    return flags;
  };
  CHECK(folder.summary(with({}))["snr"] == 3);
  for (const auto& [flag, value] :
       {std::pair("--kernel", "box"), std::pair("--edges", "clip"), std::pair("--min-radius", "1"),
        std::pair("--norm-map", "norm.npy")}) {
    CHECK(folder.summary(with({flag, value}))["method"] == "kernel");
    CHECK_THAT(folder.refusal(with({flag, value, "--method", "cascade"})),
               has(std::string(flag) + " is for the kernel method"));
    CHECK_THAT(folder.refusal(with({flag, value, "--background", "in.npy"})),
               has("--background is for the cascade"));
  }
  CHECK_THAT(folder.refusal(with({"--snr", "3"})), has("excludes"));
  CHECK_THAT(folder.refusal({"in.npy", "out.npy", "--max-radius", "0"}), has("--max-radius is 0"));
  CHECK_THAT(folder.refusal({"in.npy", "out.npy", "--max-radius", "9arcsec"}),
             has("in.npy: has no sky coordinates"));
}

TEST_CASE("a filled hole joins its surroundings, and no other pixel changes", "[cli]") {
  const SmoothingFolder folder;
  folder.write("in.npy", [](int y, int x) {
    return x == 32 && y == 24 ? 1e6 : x == 5 && y == 5 ? NAN : 100.0 + 3 * x + y;
  });
  write_bytes(folder / "star.reg", "image\nbox(32,24,60,44)\n-circle(33,25,14)\n-box(51,24,1,99)");
  const auto summary = folder.summary({"in.npy", "filled.npy", "--region", "star.reg", "--fill"});
  folder.summary({"in.npy", "holed.npy", "--region", "star.reg"});
  const reference::Grid filled = read_grid(folder / "filled.npy");
  const reference::Grid holed = read_grid(folder / "holed.npy");
  int in_hole = 0;
  int wrong = 0;
  for (int y = 0; y < 48; ++y) {
    for (int x = 0; x < 64; ++x) {
      const bool is_hole = std::hypot(x - 32, y - 24) <= 14 || (x == 5 && y == 5) ||
                           (x == 50 && !std::isnan(holed(y, 49)));
      const bool is_same =
          std::isnan(holed(y, x)) ? std::isnan(filled(y, x)) : filled(y, x) == holed(y, x);
      in_hole += is_hole && std::isnan(holed(y, x)) ? 1 : 0;
      wrong += (is_hole ? std::abs(filled(y, x) - (100 + 3 * x + y)) < 0.5 : is_same) ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
  CHECK(in_hole == 613 + 1 + 45);
  CHECK(summary["filled_pixels"] == in_hole);
}

TEST_CASE("no sky is filled in that was not observed, or not asked for", "[cli]") {
  const SmoothingFolder folder;
  folder.write("in.npy", speckles);
  folder.write("time.npy", [](int, int x) { return x < 20 || x >= 40; });
  write_bytes(folder / "two.reg", "circle(10,24,8);circle(50,24,8)");
  write_bytes(folder / "rim.reg", "-box(20.5,24,8,3)");
  CHECK(folder.summary({"in.npy", "out.npy", "--fill", "--region", "two.reg"})["filled_pixels"] ==
        0);
  const auto summary = folder.summary(
      {"in.npy", "out.npy", "--fill", "--region", "rim.reg", "--exposure", "time.npy"});
  CHECK(summary["masked_pixels"] == 24);
  CHECK(summary["filled_pixels"] == 12);
}

TEST_CASE("smooth warns of a region that leaves nothing out", "[cli]") {
  const SmoothingFolder folder;
  folder.write("in.npy", speckles);
  write_bytes(folder / "far.reg", "-circle(198.85,-16.385,0.005)");
  CHECK_THAT(run_isokern(folder.call({"in.npy", "out.npy", "--region", "far.reg"})).error,
             has("far.reg leaves out no pixel"));
}

#if ISOKERN_HAS_FITS
TEST_CASE("smooth follows a header's scale, units and field of view", "[cli]") {
  const SmoothingFolder folder;
  folder.write(
      "in.fits", [](int, int x) { return x < 32 ? 2 : 0; },
      {"CTYPE1  = 'RA---TAN'", "CTYPE2  = 'DEC--TAN'", "CDELT1  = -0.001", "CDELT2  = 0.001",
       "DSTYP1  = 'sky(x,y)'", "DSVAL1  = 'Rectangle(0.5,0.5,32.5,48.5)'"});
  folder.write("area.fits", [](int, int) { return 4; }, {"BUNIT   = 'cm**2 s'"});
  const auto summary =
      folder.summary({"in.fits", "out.fits", "--max-radius", "0.6arcmin", "--exposure", "area.fits",
                      "--radius-map", "radius.fits", "--error-map", "error.fits", "--fill"});
  CHECK(summary["max_radius"] == 10);
  CHECK(summary["pixels_outside_field"] == 32 * 48);
  CHECK_THAT(read_grid(folder / "out.fits")(9, 31), WithinRel(0.5, 1e-5));
  CHECK(std::isnan(read_grid(folder / "out.fits")(9, 32)));
  const auto unit_of = [&](const char* name) {
    return isokern::io::read_image(folder / name).header.text("BUNIT");
  };
  CHECK(unit_of("out.fits") == "count/(cm**2 s)");
  CHECK(unit_of("error.fits") == "count/(cm**2 s)");
  CHECK(unit_of("radius.fits") == "pixel");
  CHECK(folder.summary({"in.fits", "out.fits", "--ignore-field-of-view"})["valid_pixels"] ==
        64 * 48);
}

TEST_CASE("a radius map is used by the method that made it", "[cli]") {
  const SmoothingFolder folder;
  folder.write("in.npy", speckles);
  folder.summary({"in.npy", "first.fits", "--kernel", "cone", "--sampling", "ciao", "--counts",
                  "20", "--max-radius", "4", "--radius-map", "cone.fits"});
  folder.summary({"in.npy", "again.fits", "--use-radius-map", "cone.fits"});
  CHECK(read_grid(folder / "again.fits").values == read_grid(folder / "first.fits").values);
  const auto method_with = [&](const char* map) {
    return folder.summary({"in.npy", "out.npy", "--use-radius-map", map})["method"];
  };
  CHECK_THAT(folder.refusal(
                 {"in.npy", "out.npy", "--use-radius-map", "cone.fits", "--error-map", "e.npy"}),
             has("cone.fits: was made by the kernel method"));
  CHECK(folder.summary({"in.npy", "out.npy", "--use-radius-map", "cone.fits", "--method",
                        "cascade"})["method"] == "cascade");
  // This map's history starts with that of the kernel method's result.
  folder.summary({"first.fits", "out.npy", "--radius-map", "cascade.fits"});
  CHECK(method_with("cascade.fits") == "cascade");
  const auto two = [](int, int) { return 2; };
  folder.write("plain.fits", two);
  CHECK(method_with("plain.fits") == "cascade");
  folder.write("old.fits", two,
               {"HISTORY isokern 1.0.0 smooth a.fits --counts 50 --min-radius 1 --max-radius 8",
                "HISTORY --kernel tophat --sampling centred --edges clip",
                "HISTORY This is the radius map, in pixels."});
  CHECK(method_with("old.fits") == "kernel");
}

TEST_CASE("the space beyond Chandra's chip is left out", "[.][data]") {
  const SmoothingFolder folder;
  const auto summary = folder.summary({data_file("images/ngc5044_chandra_fov.fits"), "out.fits"});
  CHECK_THAT(summary["pixels_outside_field"].get<double>() / (364 * 366), WithinAbs(0.45, 0.01));
  CHECK_THAT(summary["net_counts_out"].get<double>(), WithinRel(486119, 1e-4));
}
#endif

}  // namespace
}  // namespace test
