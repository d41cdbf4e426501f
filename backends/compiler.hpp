// Hints that device and host compilers spell differently.
#pragma once

#include <Kokkos_Macros.hpp>

#define ISOKERN_INLINE KOKKOS_FORCEINLINE_FUNCTION

// ISOKERN_SIMD marks a loop over the lanes of a pack, whose iterations are independent.
// ISOKERN_UNROLL marks a loop that indexes registers, which a GPU can do only with constants.
// ISOKERN_FLATTEN marks such a loop that is short enough for a CPU to keep in registers too.
#if defined(__CUDA_ARCH__)
#define ISOKERN_FLATTEN _Pragma("unroll")
#define ISOKERN_SIMD _Pragma("unroll")
#define ISOKERN_UNROLL _Pragma("unroll")
#define ISOKERN_NO_UNROLL _Pragma("unroll 1")
#else
#if defined(__CUDACC__)
#define ISOKERN_FLATTEN
#else
#define ISOKERN_FLATTEN _Pragma("GCC unroll 16")
#endif
#define ISOKERN_SIMD _Pragma("omp simd")
#define ISOKERN_UNROLL
#define ISOKERN_NO_UNROLL
#endif
