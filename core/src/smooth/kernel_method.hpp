#pragma once

#include <vector>

#include "core/src/smooth/frame.hpp"
#include "core/src/smooth/scales.hpp"
#include "isokern/progress.hpp"

namespace isokern::detail::smooth {

/// Keeps the tables of its kernels from frame to frame.
template <class Space, class T>
class KernelMethod {
 public:
  /// Checks the options.
  explicit KernelMethod(const SmoothOptions& options);

  /// Checks the pixels and queues the work. Returns the counts of those without exposure.
  double run(const Space& exec, const Frame<T>& as_given, const ProgressListener& listener,
             Workspace<Space>& workspace);

  const std::vector<float>& radii() const { return radii_; }
  std::size_t bytes() const { return searched_.bytes() + given_.bytes(); }

 private:
  SmoothOptions options_;
  std::vector<float> radii_;
  Scales<Space> searched_{options_.kernel, options_.sampling};
  Scales<Space> given_{options_.kernel, options_.sampling};
};

}  // namespace isokern::detail::smooth
