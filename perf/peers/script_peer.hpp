#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace isokern::perf {

/// Runs a script of perf/peers with python3, and returns the time that it prints, or 0 if it fails,
/// as it does where its library is not installed.
double time_script(const std::string& name, const std::vector<std::int64_t>& arguments);
double time_script_on(const std::string& name, const std::string& file);

}  // namespace isokern::perf
