// Small boxes in three passes over tiles: choose radii, sum the norm, average.
#include "core/src/smooth/small_boxes/small_boxes.hpp"

#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/common/progress.hpp"
#include "core/src/smooth/small_boxes/choice.hpp"
#include "core/src/smooth/small_boxes/norm.hpp"
#include "core/src/smooth/small_boxes/sums.hpp"
#include "core/src/smooth/small_boxes/survey.hpp"

namespace isokern::detail::smooth {

template <class Space, class T>
bool try_small_boxes(const Space& exec, const Frame<T>& given, const SmoothOptions& options,
                     const std::vector<float>& radii, const ProgressListener& listener,
                     Workspace<Space>& workspace) {
  const bool is_accepted =
      options.kernel == SmoothKernel::box && options.sampling == Sampling::centred &&
      options.normalize &&
      given.count() == count_given(given.image, given.out, given.radius, given.norm) &&
      radii.back() < max_tiled_radius + 1;
  if (!is_accepted) return false;
  constexpr T headroom = 0x1p-32;
  const ImageSurvey<T> found = survey(exec, given.image);
  if (found.largest_magnitude > backend::largest<T> * headroom) return false;

  const BoxFrame<T> frame{given.image, given.out,      given.radius,
                          given.norm,  options.counts, options.edges};
  auto boxes = unplaced<Box>(frame.image.rows, frame.image.columns);
  auto shares = unplaced<T>(frame.image.rows, frame.image.columns);
  divide_workspace(exec, workspace, boxes, shares);

  const std::int64_t tiles = Tile<Space>::count(frame.image.rows, frame.image.columns);
  Progress<Space> progress(exec, listener, 3);
  backend::for_each_team(exec, "isokern::smooth::choose_boxes", tiles,
                         ChooseBoxes<Space, T>{frame, BoxRadii(radii), boxes});
  if (found.has_nan != 0) {
    backend::for_each_team(exec, "isokern::smooth::count_valid", tiles,
                           CountValid<Space, T>{frame, boxes});
  }
  progress.finish_step();
  backend::for_each_team(exec, "isokern::smooth::sum_norm", tiles,
                         SumNorm<Space, T>{frame, boxes, shares});
  progress.finish_step();
  backend::for_each_team(exec, "isokern::smooth::average", tiles,
                         Average<Space, T>{frame, boxes, shares});
  progress.finish_step();
  return true;
}

#define ISOKERN_INSTANTIATE(Space, T)                                                \
  template bool try_small_boxes(const Space&, const Frame<T>&, const SmoothOptions&, \
                                const std::vector<float>&, const ProgressListener&,  \
                                Workspace<Space>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth
