#pragma once

#include <Kokkos_Core.hpp>

#include "isokern/config.hpp"

namespace isokern {

/// The backend chosen at configure time.
#if defined(ISOKERN_BACKEND_CUDA)
using ExecutionSpace = Kokkos::Cuda;
#elif defined(ISOKERN_BACKEND_OPENMP)
using ExecutionSpace = Kokkos::OpenMP;
#else
using ExecutionSpace = Kokkos::Serial;
#endif

/// Compiled into every build, so that a program can check its backend against it.
using ReferenceSpace = Kokkos::Serial;

}  // namespace isokern
