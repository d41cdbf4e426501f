// Chooses ByteProduct for each space. generic/byte_product.hpp explains it.
#pragma once

#include "backends/generic/byte_product.hpp"
#include "isokern/config.hpp"

#if !ISOKERN_PORTABLE
#include "backends/serial/byte_product.hpp"
#if defined(ISOKERN_BACKEND_CUDA)
#include "backends/cuda/byte_product.hpp"
#elif defined(ISOKERN_BACKEND_OPENMP)
template <>
struct isokern::backend::ByteProduct<Kokkos::OpenMP> : ByteProduct<Kokkos::Serial> {};
#endif
#endif
