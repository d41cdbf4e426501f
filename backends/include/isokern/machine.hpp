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

/// Why the backend cannot run here, if it cannot: "no GPU", or what is wrong with the one there is,
/// such as another architecture than the build's. Ask before initialising Kokkos, which aborts.
std::optional<std::string> why_unavailable();

/// Keeps Kokkos running, for a program that does not start it itself. Each MPI rank of a node gets
/// a GPU of its own, in turn. Where Kokkos would abort, this throws an Error.
class Runtime {
 public:
  Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();
};

}  // namespace isokern
