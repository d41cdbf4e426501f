#pragma once

#include <optional>
#include <string>

namespace isokern {

/// What this build runs on.
struct Machine {
  std::string backend;
  std::string device;
  int threads = 0;
  std::string kokkos;
  std::string blas;
};

/// Needs Kokkos to be initialised.
Machine machine();

/// Why the backend cannot run here, if it cannot. Ask before initialising Kokkos, which aborts
/// when it finds no GPU.
std::optional<std::string> why_unavailable();

}  // namespace isokern
