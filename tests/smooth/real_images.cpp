#include <algorithm>
#include <cmath>

#include "isokern/config.hpp"
#include "tests/smooth/runs.hpp"
#include "tests/support/data.hpp"

namespace test {
namespace {

TEMPLATE_TEST_CASE("a Chandra image gives the expected maps under both edge rules", "[.][data]",
                   float, double) {
  const Grid image = golden("smooth_image");
  for (const std::string rule : {"drop", "clip"}) {
    SmoothProblem problem{image, rule == "drop"
                                     ? SmoothOptions{50, 8, 1, Edges::drop}
                                     : SmoothOptions{50, 16, 1, Edges::clip, SmoothKernel::tophat}};
    reference::Smoothed expected = smoothed_exactly(problem);
    check_results(run_smoothing<TestType>(problem), expected, by_type<TestType>(1e-5, 1e-12));
    expected.out = golden("smooth_" + rule + "_out");
    expected.radius = golden("smooth_" + rule + "_radius");
    expected.norm = golden("smooth_" + rule + "_norm");
    // These maps are stored as floats, which bounds how close a double can come.
    for (const Placement& placement : {right, left}) {
      problem.of_image = placement;
      check_results(run_smoothing<TestType>(problem), expected, by_type<TestType>(1e-5, 1e-7));
    }
  }
}

#if ISOKERN_HAS_FITS
TEMPLATE_TEST_CASE("the radius map of CIAO 4.7 is reproduced on every pixel", "[.][data]", float,
                   double) {
  const SmoothOptions options{
      500, 100, 1, Edges::clip, SmoothKernel::tophat, Sampling::ciao, 100, isokern::Spacing::log};
  const Grid expected = read_grid(data_file("images/tophat_500_radius.fits"));
  const auto found =
      run_smoothing<TestType>({read_grid(data_file("images/tophat_input.fits")), options}).radius;
  REQUIRE(found.size() == 133224);
  int64_t equal = 0;
  for (std::size_t i = 0; i < found.size(); ++i)
    equal += found[i] == static_cast<float>(expected.values[i]) ? 1 : 0;
  CHECK(equal == 133224);
}

TEST_CASE("counts in proportion to the ROSAT exposure give one rate everywhere", "[.][data]") {
  SmoothProblem problem{read_grid(data_file("images/rosat_pspc_exposure.fits.gz")), {20, 6}};
  problem.exposure = problem.image;
  const auto exposed = std::count_if(problem.image.values.begin(), problem.image.values.end(),
                                     [](double time) { return time > 0; });
  for (double& pixel : problem.image.values) pixel *= 3e-4;
  for (const SmoothKernel kernel : {SmoothKernel::tophat, SmoothKernel::gaussian}) {
    problem.options.kernel = kernel;
    const auto rate = run_smoothing<float>(problem).out;
    CHECK(std::count_if(rate.begin(), rate.end(),
                        [](double found) { return std::abs(found / 3e-4 - 1) < 1e-6; }) == exposed);
  }
}
#endif

}  // namespace
}  // namespace test
