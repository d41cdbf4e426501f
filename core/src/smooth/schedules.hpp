// The schedules that choose levels and sum under kernels. The convolved one serves every profile.
#pragma once

#include <memory>

#include "core/src/smooth/planes/planes.hpp"

namespace isokern::detail::smooth {

/// Box and tophat, through summed-area tables. The cost goes with the number of rectangles.
template <class Space>
struct FlatKernels {
  static std::int64_t margin_bytes(std::int64_t rows, std::int64_t columns);
  /// Does nothing, and returns false, if the tables cannot resolve `counts` among such values.
  static bool choose_levels(const SmoothJob<Space>& job, double counts, const ValueRange& range);
  static std::unique_ptr<KernelSums> sums(const SmoothJob<Space>& job);
};

/// Any kernel, by one convolution for each level, over the tiles that need it.
template <class Space>
struct ConvolvedKernels {
  static std::int64_t margin_bytes(std::int64_t rows, std::int64_t columns);
  static void choose_levels(const SmoothJob<Space>& job, double counts);
  static std::unique_ptr<KernelSums> sums(const SmoothJob<Space>& job);
};

/// Any kernel, pixel by pixel, for given radii that are too many to list. Planes::spare holds
/// them.
template <class Space>
std::unique_ptr<KernelSums> direct_sums(const SmoothJob<Space>& job, float greatest_radius);

}  // namespace isokern::detail::smooth
