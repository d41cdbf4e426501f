// Matrix products through cuBLAS itself. Kokkos Kernels shares one handle among streams, lets the
// environment choose its precision, and in old versions ignores its failures.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/runtime/gemm.hpp"

namespace isokern::backend::cuda {

template <class T>
void gemm(const Kokkos::Cuda& exec, Product product, const Rows<const T>& a, const Rows<const T>& b,
          const Rows<T>& c);

}  // namespace isokern::backend::cuda
