#pragma once

#include "backends/serial/traits.hpp"
#include "isokern/execution_space.hpp"

// ISOKERN_FOR_EACH_SPACE(MACRO) expands MACRO(Space) for every space that this build compiles.
#if defined(ISOKERN_BACKEND_CUDA)
#include "backends/cuda/traits.hpp"
#define ISOKERN_FOR_EACH_SPACE(MACRO) MACRO(Kokkos::Cuda) MACRO(Kokkos::Serial)
#elif defined(ISOKERN_BACKEND_OPENMP)
#include "backends/openmp/traits.hpp"
#define ISOKERN_FOR_EACH_SPACE(MACRO) MACRO(Kokkos::OpenMP) MACRO(Kokkos::Serial)
#else
#define ISOKERN_FOR_EACH_SPACE(MACRO) MACRO(Kokkos::Serial)
#endif

// Given as MACRO above, expands the file's own ISOKERN_INSTANTIATE(Space, T) for float and double.
#define ISOKERN_FOR_REALS(Space) \
  ISOKERN_INSTANTIATE(Space, float) ISOKERN_INSTANTIATE(Space, double)
