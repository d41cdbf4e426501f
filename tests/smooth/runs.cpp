#include "tests/smooth/runs.hpp"

#include <cmath>

#include "isokern/smooth.hpp"

namespace test {
namespace {

std::vector<double> radii_of(const SmoothOptions& options) {
  const double least = options.min_radius;
  const double greatest = options.max_radius;
  std::vector<double> radii;
  for (int n = 0; options.radius_count == 0 && least + n < greatest; ++n)
    radii.push_back(least + n);
  for (int n = 0; n < options.radius_count - 1; ++n) {
    const double along = n / (options.radius_count - 1.0);
    radii.push_back(options.spacing == isokern::Spacing::log
                        ? std::exp(std::log(least) * (1 - along) + std::log(greatest) * along)
                        : least * (1 - along) + greatest * along);
  }
  radii.push_back(greatest);
  for (double& radius : radii) radius = static_cast<float>(radius);
  return radii;
}

/// How many values are further than bound * scale from the exact ones, or NaN when those are not.
int64_t count_wrong(const std::vector<double>& found, const Grid& exact, const Grid& scale,
                    double bound) {
  int64_t wrong = 0;
  for (std::size_t i = 0; i < exact.values.size(); ++i) {
    const double error = std::abs(found[i] - exact.values[i]);
    const bool is_right =
        std::isnan(exact.values[i]) ? std::isnan(found[i]) : error <= bound * scale.values[i];
    if (!is_right && wrong++ == 0)
      UNSCOPED_INFO("pixel " << i << " is " << found[i] << ", not " << exact.values[i]);
  }
  return wrong;
}

}  // namespace

double SmoothResults::flux() const {
  double total = 0;
  for (const double pixel : out) total += std::isnan(pixel) ? 0 : pixel;
  return total;
}

template <class T, class Space>
SmoothResults run_smoothing(const SmoothProblem& problem) {
  using Map = Placed<T, Space>;
  const Grid spoiled(problem.image.rows, problem.image.columns, -7);
  const Map image(problem.image, problem.of_image);
  const Placed<std::uint8_t, Space> mask(problem.mask, problem.of_others);
  const Map exposure(problem.exposure, problem.of_others);
  const Map given(problem.radius, problem.of_others);
  const Map out(spoiled, problem.of_image);
  const Map radius(spoiled, problem.of_image);
  const Map norm(spoiled, problem.of_others);
  const Map sum(problem.wants_sum ? spoiled : Grid(), problem.of_others);

  isokern::SmoothInputs<T, Space> inputs;
  if (problem.mask.rows > 0) inputs.mask = mask.matrix();
  if (problem.exposure.rows > 0) inputs.exposure = exposure.matrix();
  if (problem.radius.rows > 0) inputs.radius = given.matrix();
  isokern::SmoothMaps<T, Space> maps{radius.matrix(), norm.matrix()};
  if (problem.wants_sum) maps.sum = sum.matrix();
  const auto report =
      isokern::smooth(Space(), image.matrix(), inputs, out.matrix(), maps, problem.options);

  const auto widened = [](const Map& map) {
    const std::vector<T> values = map.values();
    return std::vector<double>(values.begin(), values.end());
  };
  return {widened(out), widened(radius), widened(norm), widened(sum), report};
}

reference::Smoothed smoothed_exactly(const SmoothProblem& problem) {
  const SmoothOptions& options = problem.options;
  const bool has_exposure = problem.exposure.rows > 0;
  const reference::SmoothRule rule{
      options.kernel == SmoothKernel::not_set ? "box" : name_of(options.kernel),
      options.sampling == Sampling::ciao, options.edges == Edges::drop,
      options.normalize && !has_exposure};
  Grid image = problem.image;
  Grid exposure = problem.exposure;
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    if (problem.mask.rows > 0 && problem.mask.values[i] == 0) image.values[i] = NAN;
    if (has_exposure && (std::isnan(image.values[i]) || !(exposure.values[i] > 0)))
      image.values[i] = exposure.values[i] = NAN;
  }
  reference::Smoothing counts(image, rule);
  const Grid radius =
      problem.radius.rows > 0 ? problem.radius : counts.choose(options.counts, radii_of(options));
  reference::Smoothed exact = counts.with(radius);
  if (has_exposure) {
    const Grid mean = reference::Smoothing(exposure, rule).with(radius).out;
    for (std::size_t i = 0; i < mean.values.size(); ++i) {
      if (mean.values[i] == 0) continue;
      exact.out.values[i] /= mean.values[i];
      exact.largest_share.values[i] /= mean.values[i];
    }
  }
  return exact;
}

void check_results(const SmoothResults& found, const reference::Smoothed& exact, double bound) {
  CHECK(count_wrong(found.radius, exact.radius, exact.radius, 0) == 0);
  CHECK(count_wrong(found.norm, exact.norm, exact.norm, bound) == 0);
  CHECK(count_wrong(found.out, exact.out, exact.largest_share, bound) == 0);
  if (!found.sum.empty()) CHECK(count_wrong(found.sum, exact.sum, exact.magnitude, bound) == 0);
}

template <class T>
void check_smoothing(const SmoothProblem& problem) {
  const SmoothOptions& options = problem.options;
  CAPTURE(problem.image.rows, problem.image.columns, options.counts, options.min_radius,
          options.max_radius, options.radius_count, options.edges, options.kernel, options.sampling,
          problem.of_image.name);
  const reference::Smoothed exact = smoothed_exactly(problem);
  const SmoothResults found = run_smoothing<T>(problem);
  const SmoothResults serial = run_smoothing<T, ReferenceSpace>(problem);
  check_results(found, exact, by_type<T>(1e-5, 1e-12));
  check_results(serial, exact, by_type<T>(1e-5, 1e-12));
  CHECK(identical(found.out, serial.out));
}

Grid random_counts(Random& random, int64_t rows, int64_t columns) {
  Grid image(rows, columns);
  for (int64_t y = 0; y < rows; ++y) {
    for (int64_t x = 0; x < columns; ++x)
      image(y, x) =
          std::floor(random.real(0, 1.1 + std::pow(static_cast<double>((x + y) % 90) / 25, 3)));
  }
  return image;
}

template SmoothResults run_smoothing<float>(const SmoothProblem&);
template SmoothResults run_smoothing<double>(const SmoothProblem&);
template void check_smoothing<float>(const SmoothProblem&);
template void check_smoothing<double>(const SmoothProblem&);

}  // namespace test
