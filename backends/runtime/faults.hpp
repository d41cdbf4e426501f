// What the library needs of the Kokkos runtime, and how it says that something is lacking.
#pragma once

#include <cstddef>
#include <string>

#include "isokern/error.hpp"
#include "isokern/execution_space.hpp"

namespace isokern::backend {

inline void check_kokkos_runs(const char* function) {
  if (Kokkos::is_initialized()) return;
  throw Error("isokern::" + std::string(function) +
              ": Kokkos is not running; expected a call between Kokkos::initialize and finalize");
}

template <class MemorySpace>
[[noreturn]] void fail_out_of_memory(std::size_t bytes) {
  const char* kind = std::is_same_v<MemorySpace, Kokkos::HostSpace> ? "host" : "device";
  throw Error(ErrorKind::memory, "isokern: out of " + std::string(kind) +
                                     " memory: could not allocate " + std::to_string(bytes) +
                                     " bytes");
}

/// Calls Kokkos, which reports a failed call to the device over several lines of a runtime_error.
template <class Action>
void with_device_errors(const Action& action) {
  try {
    action();
  } catch (const Error&) {
    throw;
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    if (message.find("cudaErrorMemoryAllocation") != std::string::npos)
      throw Error(ErrorKind::memory, "isokern: out of device memory");
    throw Error(ErrorKind::device, "isokern: " + message.substr(0, message.find('\n')));
  }
}

}  // namespace isokern::backend
