// The hints of kernel/compiler.hpp for nvcc, which reads each file twice: for the GPU and the host.
#pragma once

#ifdef __CUDA_ARCH__
#define ISOKERN_SIMD _Pragma("unroll")
#define ISOKERN_UNROLL _Pragma("unroll")
#define ISOKERN_NO_UNROLL _Pragma("unroll 1")
#define ISOKERN_ON_HOST(...)
#define ISOKERN_ON_DEVICE(...) __VA_ARGS__
#else
#define ISOKERN_SIMD _Pragma("omp simd")
#define ISOKERN_UNROLL
#define ISOKERN_NO_UNROLL
#define ISOKERN_ON_HOST(...) __VA_ARGS__
#define ISOKERN_ON_DEVICE(...)
#endif
#define ISOKERN_FLATTEN ISOKERN_UNROLL
