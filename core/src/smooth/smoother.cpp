// Checks a frame, picks its algorithm and runs the steps.
#include <algorithm>
#include <limits>
#include <string>

#include "core/src/common/call.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/smooth/planes/pixels.hpp"
#include "core/src/smooth/radii.hpp"
#include "core/src/smooth/schedules.hpp"
#include "core/src/smooth/small_boxes/small_boxes.hpp"
#include "isokern/smooth.hpp"

namespace isokern {
namespace detail::smooth {
namespace {

template <class T, class Space>
Frame<T> checked_frame(const Call& call, const Matrix<const T>& image,
                       const SmoothInputs<T, Space>& inputs, const Matrix<T>& out,
                       const SmoothMaps<T, Space>& maps) {
  const auto checked = [&](const char* name, const auto& map) {
    const Argument argument(name, map);
    if (map) call.check_extents(argument, image.rows, image.columns, "the image's");
    return argument;
  };
  const Arguments read{Argument("image", image), checked("inputs.mask", matrix_of(inputs.mask)),
                       checked("inputs.exposure", matrix_of(inputs.exposure)),
                       checked("inputs.radius", matrix_of(inputs.radius))};
  const Arguments written{
      checked("out", std::optional(out)), checked("maps.radius", matrix_of(maps.radius)),
      checked("maps.norm", matrix_of(maps.norm)), checked("maps.sum", matrix_of(maps.sum))};
  call.check_separate(written, read);
  const auto given = [](const auto& map) {
    return map ? *matrix_of(map) : std::decay_t<decltype(*matrix_of(map))>{};
  };
  return {image, given(inputs.mask), given(inputs.exposure), given(inputs.radius),
          out,   given(maps.radius), given(maps.norm),       given(maps.sum)};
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
}  // namespace detail::smooth

template <class T, class Space>
struct Smoother<T, Space>::State {
  Space exec;
  SmoothOptions options;
  std::vector<float> radii;
  detail::smooth::Scales<Space> searched{options.kernel, options.sampling};
  detail::smooth::Scales<Space> given{options.kernel, options.sampling};
  Workspace<Space> workspace;
  ProgressListener listener;

  State(const Space& instance, const SmoothOptions& chosen)
      : exec(instance), options(chosen), radii(detail::smooth::checked_radii(chosen)) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (workspace.bytes() > 0) backend::fence(exec, "isokern::smooth::release");
  }

  SmoothReport smooth_in_planes(const detail::smooth::Frame<T>& frame,
                                const detail::smooth::Frame<T>& as_given);
};

template <class T, class Space>
SmoothReport Smoother<T, Space>::State::smooth_in_planes(const detail::smooth::Frame<T>& frame,
                                                         const detail::smooth::Frame<T>& as_given) {
  const detail::smooth::Planes planes =
      detail::smooth::reserve_planes(exec, workspace, frame.image.rows, frame.image.columns);
  const detail::smooth::Pixels<Space, T> pixels{exec, frame, planes};
  const detail::smooth::LoadedImage loaded = pixels.load_image();
  if (loaded.has_fault != 0)
    detail::smooth::Pixels<Space, T>{exec, as_given, planes}.fail_at_first_fault();
  const double scale = detail::smooth::scale_for(loaded.range);
  const detail::smooth::ValueRange range =
      scale == 1 ? loaded.range : pixels.load(frame.image, scale);

  const bool has_radii = frame.given_radius.data != nullptr;
  const bool has_exposure = frame.exposure.data != nullptr;
  const bool wants_sum = frame.sum.data != nullptr;
  const bool normalizes = options.normalize && !has_exposure;
  detail::Progress<Space> progress(exec, listener,
                                   3 + int{wants_sum} + int{normalizes} + 2 * int{has_exposure});
  constexpr int precision = std::is_same_v<T, float> ? 22 : 48;
  const detail::smooth::SmoothJob<Space> job{
      exec,     options, planes, has_radii ? given : searched, progress, loaded.has_invalid != 0,
      precision};
  const auto sums =
      has_radii ? detail::smooth::take_radii(job, frame.given_radius, loaded.greatest_radius)
                : detail::smooth::search_radii(
                      job, radii,
                      std::max(options.counts * scale, backend::least_subnormal<double>), range);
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
    const detail::smooth::ValueRange exposures = pixels.load(frame.exposure, 1);
    const double exposure_scale = detail::smooth::scale_for(exposures);
    sums->mean(exposure_scale == 1 ? exposures : pixels.load(frame.exposure, exposure_scale));
    pixels.divide_out(exposure_scale);
    progress.finish_step();
  }
  return {loaded.has_unexposed_counts != 0 ? pixels.unexposed_counts() : 0};
}

template <class T, class Space>
Smoother<T, Space>::Smoother(const Space& exec, const SmoothOptions& options)
    : state_(std::make_unique<State>(exec, options)) {}

template <class T, class Space>
Smoother<T, Space>::Smoother(Smoother&&) noexcept = default;

template <class T, class Space>
Smoother<T, Space>& Smoother<T, Space>::operator=(Smoother&&) noexcept = default;

template <class T, class Space>
Smoother<T, Space>::~Smoother() = default;

template <class T, class Space>
void Smoother<T, Space>::on_progress(const ProgressListener& listener) {
  state_->listener = listener;
}

template <class T, class Space>
const std::vector<float>& Smoother<T, Space>::radii() const {
  return state_->radii;
}

template <class T, class Space>
std::size_t Smoother<T, Space>::workspace_bytes() const {
  return state_->workspace.bytes() + state_->searched.bytes() + state_->given.bytes();
}

template <class T, class Space>
SmoothReport Smoother<T, Space>::run(const detail::Matrix<const T>& image,
                                     const SmoothInputs<T, Space>& inputs,
                                     const detail::Matrix<T>& out,
                                     const SmoothMaps<T, Space>& maps) {
  State& state = *state_;
  const detail::Call call("smooth");
  if (state.radii.empty() && !inputs.radius) {
    call.fail("options.counts", "is 0", "a finite value above 0, or a radius map");
  }
  const detail::smooth::Frame<T> as_given =
      detail::smooth::checked_frame(call, image, inputs, out, maps);
  if (image.rows == 0 || image.columns == 0) return {};
  const detail::smooth::Frame<T> frame = image.is_column_major() ? as_given.transposed() : as_given;
  if (detail::smooth::try_small_boxes(state.exec, frame, state.options, state.radii, state.listener,
                                      state.workspace))
    return {};
  return state.smooth_in_planes(frame, as_given);
}

#define ISOKERN_INSTANTIATE(Space, T) template class Smoother<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
