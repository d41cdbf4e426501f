#pragma once

#include <vector>

#include "isokern/smooth_options.hpp"

namespace isokern::detail::smooth {

inline constexpr int radius_count_limit = 1 << 14;

/// Checks the options, and returns the radii to try, rising. There are none if the options leave
/// out both counts and max_radius, as they may when every frame brings its radii.
std::vector<float> checked_radii(const SmoothOptions& options);

}  // namespace isokern::detail::smooth
