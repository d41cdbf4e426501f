#pragma once

#include <string>
#include <vector>

namespace isokern::cli {

/// Finds faults in the outputs' names before the work starts, so that a bad call writes no file.
/// An empty name stands for a file that was not asked for.
void check_outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs);

/// Refuses to replace a file that is no safetensors file, as when a name was left out by mistake.
void check_is_replaceable(const std::string& output, const std::string& kind);

}  // namespace isokern::cli
