// The one door to matrix products.
#pragma once

#include <cstdint>

namespace isokern::backend {

/// A row-major matrix whose rows lie `pitch` elements apart.
template <class T>
struct Rows {
  T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t pitch;
};

/// The second factor is never transposed: Kokkos Kernels sums small products of that form
/// atomically, so they would not repeat.
enum class Product { a_b, a_transposed_b };

/// Queues c = that product on `exec`, in T's own precision; the bits repeat from run to run. Every
/// extent and pitch must fit an int, and none may be 0. Throws if the product cannot be made.
template <class Space, class T>
void gemm(const Space& exec, Product product, const Rows<const T>& a, const Rows<const T>& b,
          const Rows<T>& c);

}  // namespace isokern::backend
