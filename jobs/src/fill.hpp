#pragma once

#include <cstdint>
#include <vector>

namespace isokern::jobs {

/// Gives each hole the smoothest values that join its surroundings, and returns how many pixels it
/// filled. A hole is a patch of NaN that does not reach the edge. So are the `masked` pixels, if
/// any are given, that lie between two known ones in their row or column. The arrays are row-major.
template <class T>
std::int64_t fill_holes(std::vector<T>& pixels, std::int64_t columns,
                        const std::vector<std::uint8_t>& masked);

}  // namespace isokern::jobs
