#pragma once

#include <vector>

#include "isokern/workspace.hpp"
#include "tests/support/placed.hpp"

namespace test {

/// Holds all but a few megabytes of the device's free memory.
inline std::vector<isokern::Workspace<>> all_free_memory() {
  std::vector<isokern::Workspace<>> held;
  for (std::size_t bytes = std::size_t{1} << 37; bytes >= 1 << 22;) {
    if (error_of([&] { held.emplace_back().reserve(ExecutionSpace(), bytes); }) != "(no error)")
      bytes /= 2;
  }
  return held;
}

}  // namespace test
