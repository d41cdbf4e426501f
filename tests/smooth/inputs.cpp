#include <algorithm>
#include <cmath>

#include "isokern/smooth.hpp"
#include "tests/smooth/runs.hpp"

namespace test {
namespace {

constexpr SmoothKernel one_of_each_kind[] = {SmoothKernel::box, SmoothKernel::tophat,
                                             SmoothKernel::cone, SmoothKernel::gaussian};

Grid with_holes(Random& random, Grid grid, double hole) {
  for (double& value : grid.values) value = random.below(4) == 0 ? hole : value;
  return grid;
}

TEMPLATE_TEST_CASE("a mask, an exposure map and a norm of 1 match the oracle", "[smooth]", float,
                   double) {
  Random random(44);
  for (const SmoothKernel kernel : one_of_each_kind) {
    for (int inputs = 1; inputs < 5; ++inputs) {
      SmoothProblem problem{random_counts(random, 37, 67),
                            {25.0137, 3, 1, Edges::clip, kernel},
                            random.pick(placements),
                            random.pick(placements),
                            inputs == 3};
      if (inputs % 2 == 1) problem.mask = with_holes(random, Grid(37, 67, 200), 0);
      if (inputs / 2 == 1)
        problem.exposure = with_holes(random, random.grid(37, 67, 1, 900), inputs == 2 ? 0 : NAN);
      if (kernel == SmoothKernel::box && inputs > 2) problem.options.edges = Edges::drop;
      problem.options.normalize = inputs != 4;
      check_smoothing<TestType>(problem);
    }
  }
}

TEST_CASE("counts without exposure are reported, and a mask can hide an infinite pixel",
          "[smooth]") {
  SmoothProblem problem{Grid(4, 5, 3), {5, 2}};
  problem.exposure = Grid(4, 5, 2);
  problem.mask = Grid(4, 5, 1);
  problem.exposure(0, 0) = problem.exposure(1, 1) = problem.exposure(2, 2) = problem.mask(2, 2) = 0;
  problem.image(2, 2) = HUGE_VAL;
  const SmoothResults run = run_smoothing<float>(problem);
  CHECK(run.report.unexposed_counts == 6);
  CHECK(std::count(run.out.begin(), run.out.end(), 1.5) == 17);
}

TEMPLATE_TEST_CASE("a given radius map matches the oracle, with few radii or all different",
                   "[smooth]", float, double) {
  Random random(45);
  for (const SmoothKernel kernel : one_of_each_kind) {
    for (const bool is_continuous : {false, true}) {
      SmoothProblem problem{with_holes(random, random_counts(random, 21, 45), NAN),
                            {},
                            random.pick(placements),
                            random.pick(placements),
                            true};
      problem.options.kernel = kernel;
      problem.options.sampling = kernel == SmoothKernel::cone ? Sampling::ciao : Sampling::centred;
      problem.radius = random.grid(21, 45, 0.25, kernel == SmoothKernel::gaussian ? 2 : 4);
      for (double& radius : problem.radius.values)
        radius = is_continuous ? radius : std::ceil(radius * 2) / 2;
      problem.radius(3, 3) = 11.5;
      check_smoothing<TestType>(problem);
    }
  }
}

TEST_CASE("a Smoother keeps its workspace, within 32 bytes a pixel, and reports progress",
          "[smooth]") {
  Random random(46);
  for (const SmoothKernel kernel : one_of_each_kind) {
    SmoothOptions options{60, kernel == SmoothKernel::gaussian ? 3.0 : 12.0, 1, Edges::clip,
                          kernel};
    std::vector<double> fractions;
    isokern::Smoother<float> smoother(ExecutionSpace(), options);
    smoother.on_progress([&](double fraction) { fractions.push_back(fraction); });
    std::size_t bytes = 0;
    for (const int64_t rows : {140, 140, 33}) {
      const Grid image = random_counts(random, rows, 100);
      const Placed<float> out(image);
      fractions.clear();
      smoother(Placed<float>(image).matrix(), out.matrix());
      const std::vector<float> found = out.values();
      CHECK(std::vector<double>(found.begin(), found.end()) ==
            run_smoothing<float>({image, options}).out);
      CHECK(std::is_sorted(fractions.begin(), fractions.end()));
      REQUIRE(fractions.size() >= 4);
      CHECK(fractions.back() == 1);
      if (bytes == 0) bytes = smoother.workspace_bytes();
      CHECK(smoother.workspace_bytes() == bytes);
    }
    CHECK(bytes <= 32UL * 140 * 100);
  }
}

TEST_CASE("radii run from the least to the greatest inclusive", "[smooth]") {
  const auto radii = [](double least, double greatest, int count, isokern::Spacing spacing) {
    return isokern::Smoother<float>(ExecutionSpace(),
                                    {1, greatest, least, {}, {}, {}, count, spacing})
        .radii();
  };
  using Radii = std::vector<float>;
  CHECK(radii(1, 3.5, 0, {}) == Radii{1, 2, 3, 3.5});
  CHECK(radii(1, 2, 3, {}) == Radii{1, 1.5, 2});
  CHECK(radii(1, 100, 3, isokern::Spacing::log) == Radii{1, 10, 100});
  CHECK(radii(2, 2, 5, {}) == Radii{2});
  CHECK(radii(2, 2, 1, isokern::Spacing::log) == Radii{2});
}

TEST_CASE("smoothing refuses bad options and pixels, and writes nothing", "[smooth]") {
  const ExecutionSpace exec;
  const auto spoiled = [](double value) {
    Grid pixels(40, 50, 1);
    pixels(39, 0) = pixels(17, 33) = value;
    return Placed<float>(pixels, left);
  };
  const Placed<float> image = spoiled(-HUGE_VAL);
  const Placed<float> out(Grid(40, 50, 9));
  const auto error_with = [&](SmoothOptions options) {
    options.method = isokern::SmoothMethod::kernel;
    return error_of([&] { isokern::smooth(exec, image.matrix(), out.matrix(), options); });
  };
  CHECK(error_with({5, 3}) ==
        "isokern::smooth: image(17, 33) is infinite; expected a finite value, or NaN to leave the "
        "pixel out");
  CHECK_THAT(error_with({5, 30}), has("image(17, 33) is infinite"));
  CHECK_THAT(error_with({}), has("counts is 0"));
  CHECK_THAT(error_with({0, 3}), has("counts is 0"));
  CHECK_THAT(error_with({NAN, 3}), has("counts is nan"));
  CHECK_THAT(error_with({5, 2, 3}), has("max_radius is 2; expected the least radius (3) to 4096"));
  CHECK_THAT(error_with({5, 1e9}), has("max_radius is 1e+09"));
  CHECK_THAT(error_with({5, 2, 0}), has("min_radius is 0"));
  CHECK_THAT(error_with({5, 2, 1, Edges::drop, SmoothKernel::cone}), has("edges is drop"));
  CHECK_THAT(error_with({5, 2, 1, {}, {}, {}, 1}), has("radius_count is 1"));
  CHECK_THAT(error_with({5, 2, 1, {}, {}, {}, -3}), has("radius_count is -3"));
  CHECK_THAT(error_with({5, 2, 1, {}, {}, {}, 0, isokern::Spacing::log}), has("with log spacing"));

  const auto error_given = [&](const isokern::SmoothInputs<float>& inputs) {
    return error_of([&] {
      isokern::smooth(exec, spoiled(1).matrix(), inputs, out.matrix(), {},
                      {5, 3, 1, Edges::clip, SmoothKernel::box});
    });
  };
  CHECK_THAT(error_given({{}, spoiled(-2).matrix()}), has("inputs.exposure(17, 33) is -2"));
  CHECK_THAT(error_given({{}, spoiled(HUGE_VAL).matrix()}), has("inputs.exposure(17, 33) is inf"));
  CHECK_THAT(error_given({{}, {}, spoiled(NAN).matrix()}), has("inputs.radius(17, 33) is nan"));
  CHECK_THAT(error_given({{}, {}, spoiled(0).matrix()}), has("inputs.radius(17, 33) is 0"));
  CHECK_THAT(error_given({{}, {}, spoiled(5000).matrix()}), has("at most 4096"));
  CHECK_THAT(error_given({Placed<std::int8_t>(Grid(4, 5)).matrix()}),
             has("inputs.mask has shape 4 x 5; expected 40 x 50"));
  CHECK_THAT(error_given({{}, out.matrix()}), has("out overlaps inputs.exposure"));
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

}  // namespace
}  // namespace test
