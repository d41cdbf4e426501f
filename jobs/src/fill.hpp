#pragma once

#include <cstdint>
#include <vector>

namespace isokern::jobs {

/// Gives each hole the smoothest values that join its surroundings, and returns how many pixels it
/// filled. A hole is made of the NaN pixels that `may_fill`, and that lie between two which are not
/// NaN in their row or column. The arrays are row-major.
template <class T>
std::int64_t fill_holes(std::vector<T>& pixels, std::int64_t columns,
                        const std::vector<std::uint8_t>& may_fill);

}  // namespace isokern::jobs
