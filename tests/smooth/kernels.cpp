#include <cmath>
#include <limits>

#include "tests/smooth/runs.hpp"

namespace test {
namespace {

bool has_tail(SmoothKernel kernel) { return reference::cut_off(name_of(kernel)) > 1; }

/// No sum of whole numbers times simple fractions comes close to this threshold.
SmoothOptions options_for(SmoothKernel kernel, Sampling sampling, double max_radius) {
  return {30.0137, has_tail(kernel) ? max_radius / 4 : max_radius, 0.625, Edges::clip, kernel,
          sampling};
}

TEMPLATE_TEST_CASE("every kernel and sampling matches the oracle and keeps the flux", "[smooth]",
                   float, double) {
  Random random(41);
  const Extents sides{1, 5, 31, 33, 47, 65, 70};
  for (const SmoothKernel kernel : all_kernels()) {
    for (const Sampling sampling : {Sampling::centred, Sampling::ciao}) {
      for (int flavour = 0; flavour < 3; ++flavour) {
        SmoothProblem problem{random_counts(random, random.pick(sides), random.pick(sides)),
                              options_for(kernel, sampling, 12.5), random.pick(placements),
                              random.pick(placements), true};
        problem.options.radius_count = flavour == 0 ? 0 : 9;
        problem.options.spacing = flavour == 1 ? isokern::Spacing::log : isokern::Spacing::linear;
        double flux = 0;
        double magnitude = 0;
        for (double& pixel : problem.image.values) {
          if (flavour == 1) pixel = random.below(5) == 0 ? NAN : static_cast<float>(pixel * 0.37);
          if (flavour == 2) pixel -= static_cast<double>(random.below(4));
          flux += std::isnan(pixel) ? 0 : pixel;
          magnitude += std::isnan(pixel) ? 0 : std::abs(pixel);
        }
        check_smoothing<TestType>(problem);
        CHECK_THAT(run_smoothing<TestType>(problem).flux(),
                   WithinAbs(flux, magnitude * by_type<TestType>(1e-6, 1e-12)));
      }
    }
  }
}

TEST_CASE("kernels match the oracle far from every edge, and where levels are skipped",
          "[smooth]") {
  Random random(42);
  Grid image(230, 270);
  for (int source = 0; source < 40; ++source) image(random.below(230), random.below(270)) = 50;
  for (const SmoothKernel kernel :
       {SmoothKernel::tophat, SmoothKernel::cone, SmoothKernel::gaussian}) {
    SmoothOptions options = options_for(kernel, Sampling::centred, 5);
    options.radius_count = 7;
    check_smoothing<float>({image, options});
  }
}

TEST_CASE("kernels wider than a block of taps match the oracle", "[smooth]") {
  Random random(43);
  for (const SmoothKernel kernel :
       {SmoothKernel::tophat, SmoothKernel::quad, SmoothKernel::gaussian, SmoothKernel::exp}) {
    for (const auto& [rows, columns] : {std::pair(6, 210), std::pair(150, 9)}) {
      // From radius 10 on these are off centre, so the norm must mirror them.
      SmoothOptions options{
          900.0137, has_tail(kernel) ? 17.3 : 70.7, 10, Edges::clip, kernel, Sampling::ciao, 4};
      check_smoothing<double>({random_counts(random, rows, columns), options});
    }
  }
}

TEST_CASE("degenerate images smooth as defined under every kernel", "[smooth]") {
  for (const SmoothKernel kernel : all_kernels()) {
    for (const Grid& image :
         {Grid(9, 70, 0), Grid(9, 70, NAN), Grid(1, 1, 5), Grid(1, 200, 5), Grid(0, 3)}) {
      check_smoothing<float>({image, {20.0137, 4, 3, Edges::clip, kernel}, right, right, true});
    }
  }
}

TEMPLATE_TEST_CASE("a very bright pixel disturbs only the kernels that hold it", "[smooth]", float,
                   double) {
  constexpr double huge = std::numeric_limits<TestType>::max() / 1024;
  for (const double bright : {double{1e12F}, huge}) {
    for (const double other : {bright, -bright / 4}) {
      Grid image = Random(15).grid(50, 70, 0, 0.125);
      image(30, 40) = bright;
      image(31, 41) = other;
      image(2, 3) = 0x1p-100;
      for (const Edges edges : {Edges::clip, Edges::drop})
        check_smoothing<TestType>({image, {3, 11, 1, edges}});
      check_smoothing<TestType>({image, {3, 8}});
      check_smoothing<TestType>({image, {3, 6, 1, Edges::clip, SmoothKernel::tophat}});
      check_smoothing<TestType>({image, {3, 2, 1, Edges::clip, SmoothKernel::gaussian}});
    }
  }
}

TEMPLATE_TEST_CASE("whole counts meet the threshold exactly, however large", "[smooth]", float,
                   double) {
  for (const double pixel : {1.0, 0x1p23 + 1, 0x1p70}) {
    for (const auto& [kernel, cells] :
         {std::pair(SmoothKernel::box, 441), std::pair(SmoothKernel::tophat, 317)}) {
      const auto centre_radius = [&, shape = kernel](double counts) {
        return run_smoothing<TestType>({Grid(31, 31, pixel), {counts, 15, 1, Edges::clip, shape}})
            .radius[15 * 31 + 15];
      };
      CHECK(centre_radius(pixel * cells) == 10);
      CHECK(centre_radius(std::nextafter(pixel * cells, HUGE_VAL)) == 11);
    }
  }
}

}  // namespace
}  // namespace test
