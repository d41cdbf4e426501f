#include <numeric>

#include "isokern/smooth.hpp"
#include "tests/reference/smooth.hpp"
#include "tests/support/files.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

using isokern::Edges;
using isokern::SmoothOptions;
using reference::Grid;

template <class T, class Space = ExecutionSpace>
struct Smoothing {
  Placed<T, Space> out;
  Placed<T, Space> radius;
  Placed<T, Space> norm;

  Smoothing(const Grid& image, const SmoothOptions& options, const Placement& of_image = right,
            const Placement& of_norm = right)
      : out(Grid(image.rows, image.columns, -7), of_image),
        radius(image, of_image),
        norm(image, of_norm) {
    isokern::SmoothMaps<T, Space> maps;
    maps.radius = radius.matrix();
    maps.norm = norm.matrix();
    isokern::smooth(Space(), Placed<T, Space>(image, of_image).matrix(), out.matrix(), maps,
                    options);
  }

  void check(const reference::Smoothed& exact, double bound = by_type<T>(1e-5, 1e-12)) const {
    CHECK_THAT(radius.matrix(),
               IsCloseTo(Placed<T>(exact.radius).matrix(), Tolerance::exact().with_equal_nan()));
    CHECK_THAT(norm.matrix(), IsCloseTo(Placed<T>(exact.norm).matrix(),
                                        Tolerance::relative(bound).with_equal_nan()));
    const std::vector<T> found = out.values();
    int64_t wrong = 0;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const double error = std::abs(found[i] - exact.out.values[i]);
      wrong += (std::isnan(exact.out.values[i]) ? std::isnan(found[i])
                                                : error <= bound * exact.largest_share.values[i])
                   ? 0
                   : 1;
    }
    CHECK(wrong == 0);
  }

  double flux() const {
    const std::vector<T> found = out.values();
    return std::accumulate(found.begin(), found.end(), 0.0);
  }
};

reference::Smoothed exactly(const Grid& image, const SmoothOptions& options) {
  std::vector<double> radii;
  for (int step = 0; options.min_radius + step < options.max_radius; ++step)
    radii.push_back(options.min_radius + step);
  radii.push_back(options.max_radius);
  return reference::smooth(image, options.counts, radii, options.edges == Edges::drop);
}

template <class T>
void check_smoothing(const Grid& image, const SmoothOptions& options,
                     const Placement& of_image = right, const Placement& of_norm = right) {
  CAPTURE(image.rows, image.columns, options.counts, options.min_radius, options.max_radius,
          options.edges, of_image.name);
  const reference::Smoothed exact = exactly(image, options);
  const Smoothing<T> run(image, options, of_image, of_norm);
  const Smoothing<T, ReferenceSpace> serial(image, options, of_image, of_norm);
  run.check(exact);
  serial.check(exact);
  CHECK(identical(run.out.values(), is_host_backend
                                        ? serial.out.values()
                                        : Smoothing<T>(image, options, of_image).out.values()));
}

/// Counts that rise from almost none to many across the image, so that every radius is taken.
Grid random_counts(Random& random, int64_t rows, int64_t columns) {
  Grid image(rows, columns);
  for (int64_t y = 0; y < rows; ++y) {
    for (int64_t x = 0; x < columns; ++x)
      image(y, x) =
          std::floor(random.real(0, 1.1 + std::pow(static_cast<double>((x + y) % 90) / 25, 3)));
  }
  return image;
}

TEMPLATE_TEST_CASE("five by five ones smooth as the specification says", "[smooth]", float,
                   double) {
  const Smoothing<TestType> run(Grid(5, 5, 1), {9, 2, 1, Edges::drop});
  const auto out = run.out.values();
  const double v[] = {1, 2, 3, 2, 1};
  for (int i = 0; i < 25; ++i) {
    const bool on_ring = i / 5 % 4 == 0 || i % 5 % 4 == 0;
    CHECK(run.radius.values()[i] == (on_ring ? 2 : 1));
    CHECK_THAT(run.norm.values()[i], WithinRel(v[i / 5] * v[i % 5] / 9, 1e-6));
    if (on_ring) CHECK(out[i] == 0);
  }
  CHECK_THAT(out[6], WithinAbs(3.3611, 1e-4));
  CHECK_THAT(out[7], WithinAbs(2.4444, 1e-4));
  CHECK_THAT(out[12], WithinAbs(1.7778, 1e-4));
  CHECK_THAT(run.flux(), WithinRel(25, 1e-6));
}

TEMPLATE_TEST_CASE("a source on the edge keeps its flux and does not wrap around", "[smooth]",
                   float, double) {
  Grid image(16, 16);
  image(0, 8) = 100;
  const Smoothing<TestType> run(image, {50, 3});
  CHECK_THAT(run.flux(), WithinRel(100, 1e-6));
  const auto out = run.out.values();
  CHECK(std::count(out.begin() + 4 * 16, out.end(), 0) == 12 * 16);
}

TEMPLATE_TEST_CASE("box smoothing matches the oracle for awkward shapes and layouts", "[smooth]",
                   float, double) {
  Random random(14);
  const Extents sides{0, 1, 2, 7, 8, 9, 15, 17, 31, 32, 33, 63, 64, 65, 73, 137};
  for (const int64_t rows : sides) {
    for (const Edges edges : {Edges::clip, Edges::drop}) {
      for (const bool is_wide : {false, true}) {
        Grid image = random_counts(random, rows, random.pick(sides));
        const int64_t flavour = random.below(4);
        for (double& pixel : image.values) {
          if (flavour == 1 && random.below(3) == 0) pixel = NAN;
          if (flavour == 2) pixel -= static_cast<double>(random.below(4));
        }
        const auto max_radius =
            static_cast<double>(is_wide ? 9 + random.below(4) : 2 + random.below(7));
        const double least[] = {1, 1, 2, 0.5, max_radius};
        check_smoothing<TestType>(image, {40, max_radius, random.pick(least), edges},
                                  random.pick(placements), random.pick(placements));
      }
    }
  }
  // Large enough for tiles that touch no edge.
  for (const Placement& placement : {right, left, placements[6]}) {
    check_smoothing<TestType>(random_counts(random, 150, 210), {40, 8, 1, Edges::drop}, placement);
  }
}

TEMPLATE_TEST_CASE("degenerate images smooth as defined", "[smooth]", float, double) {
  for (const double max_radius : {3.0, 12.0}) {
    for (const Edges edges : {Edges::clip, Edges::drop}) {
      for (const Grid& image :
           {Grid(40, 70, 0), Grid(40, 70, NAN), Grid(1, 1, 5), Grid(1, 200, 5), Grid(2, 2, 5)}) {
        check_smoothing<TestType>(image, {20, max_radius, 2, edges});
        check_smoothing<TestType>(image, {1e9, max_radius, 1, edges});
      }
    }
  }
}

TEMPLATE_TEST_CASE("a very bright pixel disturbs only the boxes that hold it", "[smooth]", float,
                   double) {
  for (const double bright : {1e12, double{std::numeric_limits<float>::max() / 4}}) {
    Grid image = Random(15).grid(70, 90, 0, 0.125);
    image(30, 40) = image(31, 41) = static_cast<float>(bright);
    for (const double max_radius : {8.0, 11.0}) check_smoothing<TestType>(image, {3, max_radius});
  }
}

TEST_CASE("smoothing refuses bad options and pixels, and writes nothing", "[smooth]") {
  const ExecutionSpace exec;
  Grid pixels(40, 50, 1);
  pixels(39, 0) = HUGE_VAL;
  pixels(17, 33) = -HUGE_VAL;
  const Placed<float> image(pixels, left);
  const Placed<float> out(Grid(40, 50, 9));
  const auto error_with = [&](const SmoothOptions& options) {
    return error_of([&] { isokern::smooth(exec, image.matrix(), out.matrix(), options); });
  };
  CHECK(error_with({5, 3}) ==
        "isokern::smooth: image(17, 33) is infinite; expected a finite value, or NaN to leave the "
        "pixel out");
  CHECK_THAT(error_with({0, 3}), has("counts is 0"));
  CHECK_THAT(error_with({NAN, 3}), has("counts is nan"));
  CHECK_THAT(error_with({5, 2, 3}), has("max_radius is 2; expected min_radius (3) to 4096"));
  CHECK_THAT(error_with({5, 1e9}), has("max_radius is 1e+09"));
  CHECK_THAT(error_with({5, 2, 0}), has("min_radius is 0"));
  CHECK_THAT(error_of([&] {
               isokern::smooth(exec, out.matrix(), out.matrix(), {5, 3});
             }),
             has("out overlaps image"));
  CHECK_THAT(error_of([&] {
               isokern::smooth(exec, Placed<float>(Grid(50, 40)).matrix(), out.matrix(), {5, 3});
             }),
             has("out has shape 40 x 50; expected 50 x 40"));
  CHECK(out.values() == std::vector<float>(2000, 9));
}

TEMPLATE_TEST_CASE("a Chandra image gives HeCBench's maps", "[.][data]", float, double) {
  const Grid image = golden("smooth_image");
  const SmoothOptions options{50, 8, 1, Edges::drop};
  const reference::Smoothed expected{golden("smooth_drop_out"), golden("smooth_drop_radius"),
                                     golden("smooth_drop_norm"),
                                     exactly(image, options).largest_share};
  // The expected maps are stored as floats, which bounds how close a double can come.
  for (const Placement& placement : {right, left})
    Smoothing<TestType>(image, options, placement).check(expected, by_type<TestType>(1e-5, 1e-7));
  check_smoothing<TestType>(image, options);
}

}  // namespace
}  // namespace test
