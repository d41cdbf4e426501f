// One thread's primitives in plain C++ and Kokkos. They are right on any execution space.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/kernel/math.hpp"
#include "backends/kernel/pack.hpp"

namespace isokern::backend::generic {

/// With a NaN argument, min and max may return either one.
template <class T>
ISOKERN_INLINE T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
ISOKERN_INLINE T max(T a, T b) {
  return a > b ? a : b;
}

/// This and the next may be off by a few units in the last place, and differ between machines.
template <class T>
ISOKERN_INLINE T quick_quotient(T a, T b) {
  return a / b;
}

/// 1 / (1 + e^-x). Where the exponential overflows this gives 0, never NaN.
template <class T>
ISOKERN_INLINE T quick_sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

/// The logarithm of a positive normal number, to within 2^-18 (1 + |log x|). It vectorises.
template <class T>
ISOKERN_INLINE T rough_log(T x) {
  const T z = (Binade<T>::mantissa(x) - 1) / (Binade<T>::mantissa(x) + 1);
  const T zz = z * z;
  const T series = z * (2 + zz * (T{2} / 3 + zz * (T{2} / 5 + zz * (T{2} / 7 + zz * (T{2} / 9)))));
  return series + static_cast<T>(log_two) * static_cast<T>(Binade<T>::exponent(x));
}

/// Stating the alignment lets a compiler move up to 16 bytes in one instruction.
template <class T, int Lanes, std::size_t Bytes = sizeof(T) * Lanes>
struct alignas(Bytes % 16 == 0            ? 16
               : Bytes == 8 || Bytes == 4 ? Bytes
                                          : alignof(T)) AlignedPack {
  Pack<T, Lanes> pack;
};

/// Reads a whole pack from an address that allows_wide_access.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_wide(const T* from) {
  const auto aligned = *reinterpret_cast<const AlignedPack<T, Lanes>*>(from);
  return aligned.pack;
}

/// The same for data that the kernel reads once and never writes.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_once(const T* from) {
  return load_wide<Lanes>(from);
}

/// As load_some, where `is_wide` says that a whole pack could be read in one access.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_run(const T* data, std::int64_t first, std::int64_t stride,
                                       std::int64_t count, bool /*is_wide*/) {
  return load_some<Lanes>(data, first, stride, count);
}

/// Writes a whole pack to an address that allows_wide_access.
template <class T, int Lanes>
ISOKERN_INLINE void store_wide(T* to, const Pack<T, Lanes>& pack) {
  *reinterpret_cast<AlignedPack<T, Lanes>*>(to) = {pack};
}

// Atomics are for integers, return the old value, and impose no order on other accesses.

template <class Integer>
ISOKERN_INLINE Integer atomic_add(Integer& total, Integer amount) {
  return Kokkos::atomic_fetch_add(&total, amount);
}

template <class Unsigned>
ISOKERN_INLINE Unsigned atomic_or(Unsigned& word, Unsigned bits) {
  return Kokkos::atomic_fetch_or(&word, bits);
}

/// Stores `value` if `slot` is 0.
ISOKERN_INLINE unsigned atomic_claim(unsigned& slot, unsigned value) {
  return Kokkos::atomic_compare_exchange(&slot, 0U, value);
}

ISOKERN_INLINE long long atomic_min(long long& least, long long value) {
  return Kokkos::atomic_fetch_min(&least, value);
}

ISOKERN_INLINE long long atomic_max(long long& greatest, long long value) {
  return Kokkos::atomic_fetch_max(&greatest, value);
}

/// Reads an integer that other threads may be changing atomically.
template <class Integer>
ISOKERN_INLINE Integer read_shared(const Integer& value) {
  return *static_cast<const volatile Integer*>(&value);
}

// The rest are hints, which only a particular machine can take.

/// `Count` values from base[offset] on are needed soon. They need not exist.
template <int Count, class T>
ISOKERN_INLINE void prefetch(const T* /*base*/, std::int64_t /*offset*/) {}

/// A stream that now reads `Count` values will go on.
template <int Count, class T>
ISOKERN_INLINE void prefetch_ahead(const T* /*from*/) {}

/// A pointer that was itself read from memory leads to device memory, not to scratch.
template <class T>
ISOKERN_INLINE T* on_device(T* pointer) {
  return pointer;
}

/// For each round of a reduction's loop that runs while `item < end`: the team had best stay in
/// step.
ISOKERN_INLINE void keep_pace(std::int64_t /*item*/, std::int64_t /*end*/) {}

}  // namespace isokern::backend::generic
