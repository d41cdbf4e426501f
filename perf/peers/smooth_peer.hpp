#pragma once

#include <cstdint>
#include <vector>

namespace isokern::perf {

/// The definition's nested loops on one thread: boxes of radius 1, 2, ..., dropped at the edges.
/// Returns a result near the centre.
double smooth_by_definition(const std::vector<float>& image, std::int64_t side, float counts,
                            int max_radius);

}  // namespace isokern::perf
