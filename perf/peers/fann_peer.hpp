#pragma once

#include <functional>
#include <vector>

namespace isokern::perf {

/// One epoch of FANN's batch training on row-major data. Empty if the build has no FANN.
std::function<void()> fann_epoch(const std::vector<int>& widths, const std::vector<float>& inputs,
                                 const std::vector<float>& targets);

}  // namespace isokern::perf
