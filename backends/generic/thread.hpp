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

/// This and the next two are a little off, and differ between machines. Here, by a unit in the last
/// place, and a result that would be subnormal may be 0.
template <class T>
ISOKERN_INLINE T rough_reciprocal(T x) {
  return 1 / x;
}

/// 1 / (1 + e^-x). Where the exponential overflows this gives 0, never NaN.
template <class T>
ISOKERN_INLINE T quick_sigmoid(T x) {
  return 1 / (1 + std::exp(-x));
}

/// log2 of a positive normal number or of infinity, to within 2^-19 + 2^-22 |log2 x|. It
/// vectorises.
template <class T>
ISOKERN_INLINE T rough_log2(T x) {
  const T z = (Binade<T>::mantissa(x) - 1) / (Binade<T>::mantissa(x) + 1);
  const T zz = z * z;
  T series = static_cast<T>(2 / log_two / 11);
  ISOKERN_FLATTEN
  for (int power = 9; power > 0; power -= 2)
    series = std::fma(series, zz, static_cast<T>(2 / log_two / power));
  return x <= largest<T> ? std::fma(series, z, static_cast<T>(Binade<T>::exponent(x))) : x;
}

/// `sum` plus the four products of two words' signed bytes.
ISOKERN_INLINE int add_byte_products(int sum, std::uint32_t a, std::uint32_t b) {
  ISOKERN_FLATTEN
  for (int shift = 0; shift < 32; shift += 8)
    sum += static_cast<std::int8_t>(a >> shift) * static_cast<std::int8_t>(b >> shift);
  return sum;
}

/// pack[lane], for a lane that the compiler cannot know.
template <class T, int Lanes>
ISOKERN_INLINE T pick(const Pack<T, Lanes>& pack, int lane) {
  return pack[lane];
}

/// The place of the lowest bit that is set. One must be.
ISOKERN_INLINE int lowest_bit(std::uint64_t bits) {
  int place = 0;
  for (int width = 32; width > 0; width /= 2)
    place += (bits >> place & ((std::uint64_t{1} << width) - 1)) == 0 ? width : 0;
  return place;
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

/// The same for data that the kernel reads once and never writes, as one of `Streams` rows or
/// columns that the thread follows side by side.
template <int Lanes, int Streams = 1, class T>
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

/// One of `Streams` streams, which now reads `Count` values, will go on.
template <int Count, int Streams = 1, class T>
ISOKERN_INLINE void prefetch_ahead(const T* /*from*/) {}

/// A pointer that was itself read from memory leads to device memory, not to scratch.
template <class T>
ISOKERN_INLINE T* on_device(T* pointer) {
  return pointer;
}

/// The same value, of which the compiler remembers nothing. In a long kernel it would otherwise
/// compute all that follows from it before the first loop, and run out of registers.
ISOKERN_INLINE int anew(int value) { return value; }

/// For each round of a reduction's loop that runs while `item < end`: the team had best stay in
/// step.
ISOKERN_INLINE void keep_pace(std::int64_t /*item*/, std::int64_t /*end*/) {}

}  // namespace isokern::backend::generic
