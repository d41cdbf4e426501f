#pragma once

#include <vector>

#include "isokern/jobs/image.hpp"

namespace isokern::jobs {

/// Row-major. A map that was not given is empty.
template <class T>
struct SmoothedPixels {
  std::vector<T> counts;
  std::vector<T> exposure;
  std::vector<T> background;
  const std::vector<T>& out;
  const std::vector<T>& radius;
};

/// Fills in the sums, the radii and the warnings.
/// @param tried  the kernel method's radii
template <class T>
void summarise(const SmoothedPixels<T>& pixels, const SmoothRequest& request,
               const std::vector<float>& tried, SmoothSummary& summary);

}  // namespace isokern::jobs
