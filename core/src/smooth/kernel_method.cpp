// Picks the kernel method's schedule for a frame, and runs its steps.
#include "core/src/smooth/kernel_method.hpp"

#include <algorithm>

#include "core/src/common/divide_workspace.hpp"
#include "core/src/smooth/planes/pixels.hpp"
#include "core/src/smooth/radii.hpp"
#include "core/src/smooth/schedules.hpp"
#include "core/src/smooth/small_boxes/small_boxes.hpp"

namespace isokern::detail::smooth {
namespace {

SmoothOptions with_kernel(SmoothOptions options) {
  if (options.kernel == SmoothKernel::not_set) options.kernel = SmoothKernel::box;
  return options;
}

template <class Space>
Planes reserve_planes(const Space& exec, Workspace<Space>& workspace, std::int64_t rows,
                      std::int64_t columns) {
  auto values = unplaced<double>(rows, columns);
  auto results = values;
  auto spare = values;
  auto levels = unplaced<std::int16_t>(rows, columns);
  auto weights = unplaced<std::uint32_t>(rows, columns);
  auto margin = unplaced<char>(1, std::max(FlatKernels<Space>::margin_bytes(rows, columns),
                                           ConvolvedKernels<Space>::margin_bytes(rows, columns)));
  divide_workspace(exec, workspace, values, results, spare, levels, weights, margin);
  return {rows,        columns,    values.data,  results.data,
          levels.data, spare.data, weights.data, margin.data};
}

/// A power of two that keeps every sum finite. It is 1 unless a double is near its limit.
double scale_for(const ValueRange& range) {
  constexpr double headroom = 0x1p-80;
  return range.largest() > backend::largest<double> * headroom ? headroom : 1;
}

template <class Space>
std::unique_ptr<KernelSums> sums_by_level(const SmoothJob<Space>& job) {
  return is_flat(job.options.kernel) ? FlatKernels<Space>::sums(job)
                                     : ConvolvedKernels<Space>::sums(job);
}

template <class Space>
std::unique_ptr<KernelSums> search_radii(const SmoothJob<Space>& job,
                                         const std::vector<float>& radii, double counts,
                                         const ValueRange& range) {
  job.scales.assign(job.exec, radii);
  if (!is_flat(job.options.kernel) || !FlatKernels<Space>::choose_levels(job, counts, range)) {
    ConvolvedKernels<Space>::choose_levels(job, counts);
  }
  return sums_by_level(job);
}

template <class Space, class T>
std::unique_ptr<KernelSums> take_radii(const SmoothJob<Space>& job, const Matrix<const T>& map,
                                       float greatest) {
  // Each level costs a convolution, so beyond this many it is quicker to go pixel by pixel.
  constexpr int convolved_limit = 512;
  const GivenRadii<Space, T> given{job.exec, map, job.planes, job.options.kernel,
                                   job.options.sampling};
  const auto radii =
      given.distinct(is_flat(job.options.kernel) ? radius_count_limit : convolved_limit);
  if (!radii || radii->empty()) {
    given.copy_to_spare();
    return direct_sums(job, greatest);
  }
  job.scales.assign(job.exec, *radii);
  given.assign_levels(job.scales.tables());
  return sums_by_level(job);
}

}  // namespace

template <class Space, class T>
KernelMethod<Space, T>::KernelMethod(const SmoothOptions& options)
    : options_(with_kernel(options)), radii_(checked_radii(options_)) {}

template <class Space, class T>
double KernelMethod<Space, T>::run(const Space& exec, const Frame<T>& as_given,
                                   const ProgressListener& listener, Workspace<Space>& workspace) {
  // Kernels are symmetric about the diagonal, so smoothing commutes with this.
  const Frame<T> frame = as_given.image.is_column_major() ? as_given.transposed() : as_given;
  if (try_small_boxes(exec, frame, options_, radii_, listener, workspace)) return 0;
  const Planes planes = reserve_planes(exec, workspace, frame.image.rows, frame.image.columns);
  const Pixels<Space, T> pixels{exec, frame, planes};
  const LoadedImage loaded = pixels.load_image();
  const InputChecks<Space, T> checks{exec, as_given, SmoothMethod::kernel};
  if (loaded.inputs.has(InputSurvey::fault)) checks.fail_at_first_fault();
  const double scale = scale_for(loaded.range);
  const ValueRange range = scale == 1 ? loaded.range : pixels.load(frame.image, scale);

  const bool has_radii = frame.given_radius.data != nullptr;
  const bool has_exposure = frame.exposure.data != nullptr;
  const bool wants_sum = frame.sum.data != nullptr;
  const bool normalizes = options_.normalize && !has_exposure;
  Progress<Space> progress(exec, listener,
                           3 + int{wants_sum} + int{normalizes} + 2 * int{has_exposure});
  constexpr int precision = std::is_same_v<T, float> ? 22 : 48;
  const SmoothJob<Space> job{exec,     options_,
                             planes,   has_radii ? given_ : searched_,
                             progress, loaded.inputs.has(InputSurvey::invalid),
                             precision};
  const auto sums =
      has_radii ? take_radii(job, frame.given_radius, loaded.inputs.greatest_radius())
                : search_radii(job, radii_,
                               std::max(options_.counts * scale, backend::least_subnormal<double>),
                               range);
  pixels.store_maps(job.scales.tables(), !normalizes);
  progress.finish_step();

  if (wants_sum) {
    sums->sum(range);
    pixels.store(frame.sum, scale);
    progress.finish_step();
  }
  sums->weigh();
  progress.finish_step();
  if (normalizes) {
    sums->spread();
    progress.finish_step();
  }
  sums->mean(normalizes ? pixels.divide_by_norm(scale) : range);
  pixels.store(frame.out, scale);
  progress.finish_step();

  if (has_exposure) {
    sums->weigh();
    progress.finish_step();
    const ValueRange exposures = pixels.load(frame.exposure, 1);
    const double exposure_scale = scale_for(exposures);
    sums->mean(exposure_scale == 1 ? exposures : pixels.load(frame.exposure, exposure_scale));
    pixels.divide_out(exposure_scale);
    progress.finish_step();
  }
  return loaded.inputs.has(InputSurvey::unexposed_counts) ? checks.unexposed_counts() : 0;
}

#define ISOKERN_INSTANTIATE(Space, T) template class KernelMethod<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth
