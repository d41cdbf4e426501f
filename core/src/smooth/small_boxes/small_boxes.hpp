#pragma once

#include <vector>

#include "core/src/smooth/frame.hpp"
#include "isokern/progress.hpp"
#include "isokern/smooth_options.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::smooth {

/// The fastest schedule. It accepts small centred boxes, with at most a radius and a norm map.
/// Returns false, with nothing written, for any other call and for pixels too large to sum in T.
template <class Space, class T>
bool try_small_boxes(const Space& exec, const Frame<T>& given, const SmoothOptions& options,
                     const std::vector<float>& radii, const ProgressListener& listener,
                     Workspace<Space>& workspace);

}  // namespace isokern::detail::smooth
