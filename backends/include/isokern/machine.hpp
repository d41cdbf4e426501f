#pragma once

#include <optional>
#include <string>
#include <vector>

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

/// Why the backend cannot run here, if it cannot: "no GPU", or what is wrong with the one there is,
/// such as another architecture than the build's. Ask before initialising Kokkos, which aborts.
std::optional<std::string> why_unavailable();

namespace detail {

/// The flags with which Kokkos::initialize gives each MPI rank of a node a GPU of its own, in turn.
std::vector<std::string> flags_for_ranks();

}  // namespace detail
}  // namespace isokern
