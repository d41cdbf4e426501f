#include <algorithm>
#include <cmath>

#include "isokern/smooth.hpp"
#include "tests/smooth/cascade_runs.hpp"
#include "tests/support/data.hpp"

namespace test {
namespace {

using isokern::SmoothMethod;

TEMPLATE_TEST_CASE("the cascade matches its oracle on any shape, layout and inputs", "[smooth]",
                   float, double) {
  Random random(91);
  const Extents sides{1, 2, 3, 7, 16, 31, 33, 64, 65, 97, 130};
  for (int trial = 0; trial < 40; ++trial) {
    const int64_t rows = random.pick(sides);
    CascadeProblem problem = busy_sky(random, rows, trial % 8 == 0 ? 300 : random.pick(sides));
    problem.options.snr = random.real(0.5, 12);
    problem.options.max_radius = std::exp(random.real(-1, 5));
    for (Grid* optional : {&problem.exposure, &problem.background, &problem.mask}) {
      if (random.below(2) == 0) *optional = {};
    }
    if (trial % 5 == 1)
      problem.radius = random.grid(rows, problem.counts.columns, 0.1, random.real(0.5, 40));
    if (trial % 4 == 2) problem.counts.values.back() = NAN;
    if (trial % 7 == 3) problem.counts.values.front() = -30;
    problem.wants_error = random.below(2) == 0;
    problem.of_image = random.pick(placements);
    problem.of_others = random.pick(placements);
    CAPTURE(trial);
    check_cascade<TestType>(problem);
  }
}

TEST_CASE("the cascade matches its oracle on a large image, and out to the greatest radius",
          "[smooth][long]") {
  Random random(92);
  CascadeProblem large = busy_sky(random, 731, 769);
  large.options = {400, 100};
  check_cascade<float>(large);
  CascadeProblem wide = busy_sky(random, 40, 2100);
  wide.options = {1e6, 4096};
  check_cascade<float>(wide);
}

TEST_CASE("the cascade matches its oracle on real images", "[.][data]") {
  check_cascade<float>({golden("smooth_image")});
  if (ISOKERN_HAS_FITS == 0) return;
  check_cascade<float>({read_grid(data_file("images/rosat_pspc_counts.fits.gz")),
                        {},
                        read_grid(data_file("images/rosat_pspc_exposure.fits.gz"))});
}

TEMPLATE_TEST_CASE("a very bright pixel disturbs no faint region", "[smooth]", float, double) {
  Random random(93);
  CascadeProblem problem{poisson_counts(random, Grid(70, 90, 0.05))};
  problem.counts(30, 40) = 1e4;
  CascadeResults usual = run_cascade<TestType>(problem);
  problem.counts(30, 40) = usual.rate(30, 40) = 0x1p100;
  CHECK(identical(run_cascade<TestType>(problem).rate.values, usual.rate.values));
  CHECK(*std::min_element(usual.rate.values.begin(), usual.rate.values.end()) >= 0);

  // Nor does it leak through a radius map that has been stored as float.
  problem.radius = usual.radius;
  for (double& radius : problem.radius.values) radius = static_cast<float>(radius);
  const Grid again = run_cascade<TestType>(problem).rate;
  for (const int column : {39, 40, 41, 60})
    CHECK_THAT(again(30, column), WithinRel(usual.rate(30, column), 1e-4));
}

TEST_CASE("bands that share a radius map add up", "[smooth]") {
  Random random(94);
  CascadeProblem soft = busy_sky(random, 60, 75);
  CascadeProblem hard = soft;
  hard.counts = poisson_counts(random, Grid(60, 75, 0.7));
  CascadeProblem both = soft;
  const auto plus = [](double a, double b) { return a + b; };
  both.counts = reference::pixelwise(soft.counts, hard.counts, plus);
  both.background = reference::pixelwise(soft.background, hard.background, plus);
  const CascadeResults whole = run_cascade<double>(both);
  soft.radius = hard.radius = whole.radius;
  const Grid added =
      reference::pixelwise(run_cascade<double>(soft).rate, run_cascade<double>(hard).rate, plus);
  double worst = 0;
  for (std::size_t i = 0; i < added.values.size(); ++i) {
    if (std::isnan(whole.rate.values[i])) continue;
    const double apart = std::abs(added.values[i] / whole.rate.values[i] - 1);
    worst = apart <= worst ? worst : apart;
  }
  CHECK(worst < 1e-9);
}

TEST_CASE("the unit of exposure changes only the unit of the rate", "[smooth]") {
  Random random(95);
  CascadeProblem problem = busy_sky(random, 50, 60);
  const CascadeResults usual = run_cascade<float>(problem);
  for (const double unit : {0x1p-60, 0x1p60}) {
    CascadeProblem scaled = problem;
    for (double& exposure : scaled.exposure.values) exposure *= unit;
    CascadeResults found = run_cascade<float>(scaled);
    for (Grid* map : {&found.rate, &found.error}) {
      for (double& value : map->values) value *= unit;
    }
    CHECK(identical(found.rate.values, usual.rate.values));
    CHECK(identical(found.error.values, usual.error.values));
  }
}

TEST_CASE("the cascade chooses its target, and takes empty skies", "[smooth]") {
  const CascadeResults zeros = run_cascade<float>({Grid(128, 200)});
  CHECK(zeros.report.method == SmoothMethod::cascade);
  CHECK(zeros.report.snr == 5);
  CHECK(zeros.report.max_radius == 20);
  CHECK(identical(zeros.rate.values, Grid(128, 200).values));
  CHECK(identical(zeros.radius.values, Grid(128, 200, 20).values));
  CHECK(run_cascade<float>({Grid(3, 3), {49}}).report.snr == 7);
  CHECK(std::isnan(run_cascade<float>({Grid(3, 3, NAN)}).rate(1, 1)));
  CHECK(run_cascade<float>({Grid(0, 3)}).rate.values.empty());
  CHECK(run_cascade<float>({Grid(2, 2, 3), {}, Grid(2, 2, 0)}).report.unexposed_counts == 12);
}

TEST_CASE("a call gets the kernel method by setting what only that has", "[smooth]") {
  const Placed<float> image(Grid(5, 5, 1));
  const Placed<float> out(Grid(5, 5));
  const Placed<float> map(Grid(5, 5));
  using Options = isokern::SmoothOptions;
  const auto method_of = [&](const Options& options, const isokern::SmoothMaps<float>& maps = {}) {
    return isokern::smooth(ExecutionSpace(), image.matrix(), out.matrix(), maps, options).method;
  };
  std::vector<Options> choosers(7, {9, 2});
  CHECK(method_of(choosers[0]) == SmoothMethod::cascade);
  CHECK(method_of(choosers[0], {{}, map.matrix()}) == SmoothMethod::kernel);
  CHECK(method_of(choosers[0], {{}, {}, map.matrix()}) == SmoothMethod::kernel);
  choosers[0].kernel = isokern::SmoothKernel::box;
  choosers[1].sampling = isokern::Sampling::ciao;
  choosers[2].edges = isokern::Edges::drop;
  choosers[3].min_radius = 2;
  choosers[4].radius_count = 2;
  choosers[5].normalize = false;
  choosers[6].method = SmoothMethod::kernel;
  for (Options options : choosers) {
    CHECK(method_of(options) == SmoothMethod::kernel);
    CHECK_THROWS_WITH(method_of(options, {{}, {}, {}, map.matrix()}),
                      has("maps.error is set, which only the cascade has"));
    options.snr = 3;
    CHECK_THROWS_WITH(method_of(options), has("options.snr is set, which only the cascade has"));
  }
  choosers[0].method = SmoothMethod::cascade;
  CHECK_THROWS_WITH(method_of(choosers[0]),
                    has("options.kernel is set, which only the kernel method has"));
}

TEST_CASE("the cascade refuses bad targets and pixels by name", "[smooth]") {
  const auto run = [](const auto& change) {
    CascadeProblem problem{Grid(40, 50, 1), {}, Grid(40, 50, 1), Grid(40, 50, 0), Grid(40, 50, 1)};
    problem.of_image = left;
    problem.mask(3, 4) = 0;
    problem.counts(3, 4) = problem.background(3, 4) = INFINITY;
    change(problem);
    run_cascade<float>(problem);
  };
  using P = CascadeProblem&;
  CHECK_NOTHROW(run([](P) {}));
  CHECK_THROWS_WITH(run([](P p) { p.options.snr = -1; }), has("options.snr is -1"));
  CHECK_THROWS_WITH(run([](P p) { p.options.counts = NAN; }), has("options.counts is nan"));
  CHECK_THROWS_WITH(run([](P p) { p.options.max_radius = 4097; }), has("at most 4096"));
  CHECK_THROWS_WITH(run([](P p) { p.options.snr = p.options.counts = 4; }), has("one target"));
  CHECK_THROWS_WITH(run([](P p) { p.counts(39, 49) = -INFINITY; }),
                    has("image(39, 49) is infinite"));
  CHECK_THROWS_WITH(run([](P p) { p.exposure(0, 33) = -2; }), has("inputs.exposure(0, 33) is -2"));
  CHECK_THROWS_WITH(run([](P p) { p.background(7, 0) = NAN; }),
                    has("inputs.background(7, 0) is nan"));
  CHECK_THROWS_WITH(run([](P p) { p.exposure(9, 9) = 1e-39; }),
                    has("image(9, 9) is 1,") && has("their rate"));
  CHECK_THROWS_WITH(run([](P p) { p.radius = Grid(40, 50, 0); }), has("inputs.radius(0, 0) is 0"));
  CHECK_THROWS_WITH(run([](P p) { p.background = Grid(50, 40); }),
                    has("inputs.background has shape 50 x 40"));
}

TEST_CASE("the cascade's workspace is at most 24 bytes a pixel", "[smooth]") {
  for (const auto& [rows, columns] :
       {std::pair(200, 200), std::pair(225, 257), std::pair(201, 801)}) {
    const Placed<float> image(Grid(rows, columns, 1));
    const Placed<float> out(Grid(rows, columns));
    const Placed<float> error(Grid(rows, columns));
    isokern::Smoother<float> smoother{ExecutionSpace()};
    smoother(image.matrix(), {{}, image.matrix(), {}, image.matrix()}, out.matrix(),
             {{}, {}, {}, error.matrix()});
    CHECK(smoother.workspace_bytes() <= 24UL * rows * columns);
  }
}

}  // namespace
}  // namespace test
