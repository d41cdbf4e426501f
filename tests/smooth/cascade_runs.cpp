#include "tests/smooth/cascade_runs.hpp"

#include <cmath>

#include "isokern/smooth.hpp"

namespace test {
namespace {

Grid given_or(const Grid& given, const Grid& shaped, double otherwise) {
  return given.rows > 0 ? given : Grid(shaped.rows, shaped.columns, otherwise);
}

/// 0 where a pixel is left out.
Grid exposure_of(const CascadeProblem& problem) {
  Grid exposure = given_or(problem.exposure, problem.counts, 1);
  for (std::size_t i = 0; i < exposure.values.size(); ++i) {
    const bool is_masked = problem.mask.rows > 0 && problem.mask.values[i] == 0;
    if (is_masked || std::isnan(problem.counts.values[i] + exposure.values[i]))
      exposure.values[i] = 0;
  }
  return exposure;
}

int64_t count_apart(const Grid& found, const Grid& exact, const Grid& scale, double bound) {
  int64_t apart = 0;
  for (std::size_t i = 0; i < found.values.size(); ++i) {
    const double allowed = bound * scale.values[i];
    const bool agrees = std::isnan(exact.values[i])
                            ? std::isnan(found.values[i])
                            : std::abs(found.values[i] - exact.values[i]) <= allowed;
    if (!agrees && apart++ == 0)
      UNSCOPED_INFO("pixel " << i << " is " << found.values[i] << ", not " << exact.values[i]);
  }
  return apart;
}

}  // namespace

template <class T, class Space>
CascadeResults run_cascade(const CascadeProblem& problem) {
  using Map = Placed<T, Space>;
  const Grid spoiled(problem.counts.rows, problem.counts.columns, -7);
  const Map counts(problem.counts, problem.of_image);
  const Placed<std::uint8_t, Space> mask(problem.mask, problem.of_others);
  const Map exposure(problem.exposure, problem.of_others);
  const Map background(problem.background, problem.of_image);
  const Map given(problem.radius, problem.of_others);
  const Map out(spoiled, problem.of_image);
  const Map radius(spoiled, problem.of_image);
  const Map error(problem.wants_error ? spoiled : Grid(), problem.of_others);

  isokern::SmoothInputs<T, Space> inputs;
  if (problem.mask.rows > 0) inputs.mask = mask.matrix();
  if (problem.exposure.rows > 0) inputs.exposure = exposure.matrix();
  if (problem.background.rows > 0) inputs.background = background.matrix();
  if (problem.radius.rows > 0) inputs.radius = given.matrix();
  isokern::SmoothMaps<T, Space> maps{radius.matrix()};
  if (problem.wants_error) maps.error = error.matrix();
  const auto report =
      isokern::smooth(Space(), counts.matrix(), inputs, out.matrix(), maps, problem.options);

  const auto widened = [&](const Map& map) {
    const std::vector<T> values = map.values();
    Grid grid = spoiled;
    grid.values.assign(values.begin(), values.end());
    return grid;
  };
  return {widened(out), widened(error), widened(radius), report};
}

reference::Cascaded cascaded_exactly(const CascadeProblem& problem,
                                     const isokern::SmoothReport& report) {
  return reference::cascade(problem.counts, exposure_of(problem),
                            given_or(problem.background, problem.counts, 0), report.snr,
                            report.max_radius, problem.radius);
}

template <class T>
void check_cascade(const CascadeProblem& problem) {
  const CascadeResults found = run_cascade<T>(problem);
  CAPTURE(problem.counts.rows, problem.counts.columns, found.report.snr, found.report.max_radius,
          problem.of_image.name, problem.of_others.name);
  const reference::Cascaded exact = cascaded_exactly(problem, found.report);
  // A net rate is as exact as the rates that it is the difference of. Far from any count, they are
  // too small for float.
  const auto scale_of = [&](double rate, double gross) { return std::abs(rate) + gross + 1e-15; };
  const Grid scale = reference::pixelwise(exact.rate, exact.gross, scale_of);
  const Grid error_scale =
      reference::pixelwise(exact.error, Grid(scale.rows, scale.columns), scale_of);
  const double bound = by_type<T>(1e-4, 1e-10);
  const auto allowed = static_cast<int64_t>(scale.values.size() / 10000);
  CHECK(count_apart(found.rate, exact.rate, scale, bound) <= allowed);
  CHECK(count_apart(found.error, exact.error, error_scale, bound) <= allowed);
  CHECK(count_apart(found.radius, exact.radius, exact.radius, bound) <= allowed);

  const Grid exposure = exposure_of(problem);
  double lost = 0;
  double all = 0;
  for (std::size_t i = 0; i < exposure.values.size(); ++i) {
    if (exposure.values[i] == 0) continue;
    const double background = problem.background.rows > 0 ? problem.background.values[i] : 0;
    lost += problem.counts.values[i] - background - found.rate.values[i] * exposure.values[i];
    all += std::abs(problem.counts.values[i] - background);
  }
  CHECK(std::abs(lost) <= by_type<T>(1e-6, 1e-13) * all);

  CascadeProblem plain = problem;
  plain.of_image = plain.of_others = right;
  plain.wants_error = !problem.wants_error;
  const CascadeResults serial = run_cascade<T, ReferenceSpace>(plain);
  CHECK(identical(found.rate.values, serial.rate.values));
  CHECK(identical(found.radius.values, serial.radius.values));
}

Grid poisson_counts(Random& random, Grid means) {
  for (double& pixel : means.values) {
    double draw = random.real(0, 1);
    int count = 0;
    for (double chance = std::exp(-pixel); draw >= chance && chance > 0; chance *= pixel / ++count)
      draw -= chance;
    pixel = count;
  }
  return means;
}

CascadeProblem busy_sky(Random& random, int64_t rows, int64_t columns) {
  CascadeProblem problem{random.grid(rows, columns, 0, 1)};
  problem.exposure = random.grid(rows, columns, 500, 1000);
  problem.background = random.grid(rows, columns, 0, 0.1);
  problem.mask = Grid(rows, columns, 1);
  for (int64_t y = 0; y < rows; ++y) {
    for (int64_t x = 0; x < columns; ++x) {
      const double draw = problem.counts(y, x);
      const double slope = static_cast<double>((x + 2 * y) % 150) / 75;
      problem.counts(y, x) = draw > 0.998 ? 900 : std::floor(draw * (1.1 + slope * slope * slope));
      if (x % 61 > 56) problem.exposure(y, x) = 0;
      if (x % 47 > 35 && y % 39 > 30) problem.mask(y, x) = 0;
    }
  }
  return problem;
}

template CascadeResults run_cascade<float>(const CascadeProblem&);
template CascadeResults run_cascade<double>(const CascadeProblem&);
template void check_cascade<float>(const CascadeProblem&);
template void check_cascade<double>(const CascadeProblem&);

}  // namespace test
