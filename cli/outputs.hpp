#pragma once

#include <string>
#include <vector>

namespace isokern::cli {

/// Finds faults in the outputs' names before the work starts, so that a bad call writes no file.
/// An empty name stands for a file that was not asked for.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

}  // namespace isokern::cli
