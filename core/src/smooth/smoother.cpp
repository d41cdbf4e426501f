// Checks the arguments, and picks the method.
#include <optional>

#include "core/src/smooth/cascade/cascade.hpp"
#include "core/src/smooth/choose_method.hpp"
#include "core/src/smooth/kernel_method.hpp"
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
                       checked("inputs.radius", matrix_of(inputs.radius)),
                       checked("inputs.background", matrix_of(inputs.background))};
  const Arguments written{
      checked("out", std::optional(out)), checked("maps.radius", matrix_of(maps.radius)),
      checked("maps.norm", matrix_of(maps.norm)), checked("maps.sum", matrix_of(maps.sum)),
      checked("maps.error", matrix_of(maps.error))};
  call.check_separate(written, read);
  const auto given = [](const auto& map) {
    return map ? *matrix_of(map) : std::decay_t<decltype(*matrix_of(map))>{};
  };
  return {image,
          given(inputs.mask),
          given(inputs.exposure),
          given(inputs.radius),
          given(inputs.background),
          out,
          given(maps.radius),
          given(maps.norm),
          given(maps.sum),
          given(maps.error)};
}

}  // namespace
}  // namespace detail::smooth

template <class T, class Space>
struct Smoother<T, Space>::State {
  Space exec;
  SmoothOptions options;
  std::optional<detail::smooth::KernelMethod<Space, T>> kernels;
  Workspace<Space> workspace;
  ProgressListener listener;

  State(const Space& instance, const SmoothOptions& chosen) : exec(instance), options(chosen) {
    choose_method(detail::Call("smooth"), {});
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (workspace.bytes() > 0) backend::fence(exec, "isokern::smooth::release");
  }

  SmoothMethod choose_method(const detail::Call& call, const detail::smooth::MapsGiven& given) {
    const SmoothMethod method = detail::smooth::checked_method(call, options, given);
    if (method == SmoothMethod::kernel && !kernels) kernels.emplace(options);
    return method;
  }
};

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
  static const std::vector<float> none;
  return state_->kernels ? state_->kernels->radii() : none;
}

template <class T, class Space>
std::size_t Smoother<T, Space>::workspace_bytes() const {
  return state_->workspace.bytes() + (state_->kernels ? state_->kernels->bytes() : 0);
}

template <class T, class Space>
SmoothReport Smoother<T, Space>::run(const detail::Matrix<const T>& image,
                                     const SmoothInputs<T, Space>& inputs,
                                     const detail::Matrix<T>& out,
                                     const SmoothMaps<T, Space>& maps) {
  State& state = *state_;
  const detail::Call call("smooth");
  const SmoothMethod method = state.choose_method(
      call, {bool{inputs.background}, bool{maps.error}, bool{maps.norm}, bool{maps.sum}});
  if (method == SmoothMethod::kernel && state.kernels->radii().empty() && !inputs.radius)
    call.fail("options.counts", "is 0", "a finite value above 0, or a radius map");
  const auto frame = detail::smooth::checked_frame(call, image, inputs, out, maps);
  if (image.rows == 0 || image.columns == 0) return {0, method};
  if (method == SmoothMethod::kernel)
    return {state.kernels->run(state.exec, frame, state.listener, state.workspace), method};
  return detail::smooth::cascade::run(state.exec, frame, state.options, state.listener,
                                      state.workspace);
}

#define ISOKERN_INSTANTIATE(Space, T) template class Smoother<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
