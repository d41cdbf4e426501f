#pragma once

#include "core/src/smooth/frame.hpp"
#include "isokern/progress.hpp"
#include "isokern/smooth_options.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::smooth::cascade {

/// Checks the pixels, and queues the cascade. The options have been checked.
template <class Space, class T>
SmoothReport run(const Space& exec, const Frame<T>& frame, const SmoothOptions& options,
                 const ProgressListener& listener, Workspace<Space>& workspace);

}  // namespace isokern::detail::smooth::cascade
