// Atomic operations on integers, which impose no order on other accesses.
//
// A GPU gets its own instructions. Those of Kokkos 4 always take a generic address and wait for the
// old value, which makes smoothing up to three times as slow.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/compiler.hpp"

namespace isokern::backend {

/// Returns the old value.
template <class Integer>
ISOKERN_INLINE Integer atomic_add(Integer& total, Integer amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&total, amount);
#else
  return Kokkos::atomic_fetch_add(&total, amount);
#endif
}

/// Returns the old value.
ISOKERN_INLINE unsigned atomic_or(unsigned& word, unsigned bits) {
#ifdef __CUDA_ARCH__
  return atomicOr(&word, bits);
#else
  return Kokkos::atomic_fetch_or(&word, bits);
#endif
}

/// Stores `value` if `slot` is 0. Returns the old value.
ISOKERN_INLINE unsigned atomic_claim(unsigned& slot, unsigned value) {
#ifdef __CUDA_ARCH__
  return atomicCAS(&slot, 0U, value);
#else
  return Kokkos::atomic_compare_exchange(&slot, 0U, value);
#endif
}

ISOKERN_INLINE void atomic_min(long long& least, long long value) {
#ifdef __CUDA_ARCH__
  atomicMin(&least, value);
#else
  Kokkos::atomic_fetch_min(&least, value);
#endif
}

ISOKERN_INLINE void atomic_max(long long& greatest, long long value) {
#ifdef __CUDA_ARCH__
  atomicMax(&greatest, value);
#else
  Kokkos::atomic_fetch_max(&greatest, value);
#endif
}

/// Reads an integer that other threads may be changing atomically.
template <class Integer>
ISOKERN_INLINE Integer read_shared(const Integer& value) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile Integer*>(&value);
#else
  return __atomic_load_n(&value, __ATOMIC_RELAXED);
#endif
}

}  // namespace isokern::backend
