// Hints to the compiler. None changes a result.
#pragma once

#include <Kokkos_Macros.hpp>

#define ISOKERN_INLINE KOKKOS_FORCEINLINE_FUNCTION

#ifdef __CUDACC__
#include "backends/cuda/compiler.hpp"
#else
/// Marks a loop over the lanes of a pack, whose iterations are independent.
#define ISOKERN_SIMD _Pragma("omp simd")
/// Marks a loop that indexes registers, which a GPU can do only with constants.
#define ISOKERN_UNROLL
/// Marks such a loop that is short enough for a CPU to keep in registers too.
#define ISOKERN_FLATTEN _Pragma("GCC unroll 16")
#define ISOKERN_NO_UNROLL
/// Wraps a statement that cannot be compiled for a GPU, and never runs on one.
#define ISOKERN_ON_HOST(...) __VA_ARGS__
#endif
