// The primitives of generic/thread.hpp for which an NVIDIA GPU has better instructions.
#pragma once

#ifndef __CUDA_ARCH__
#include "backends/serial/thread.hpp"

/// Host code in a CUDA build is that of the Serial reference.
namespace isokern::backend::cuda {
using namespace serial;
}
#else
#include "backends/generic/thread.hpp"

namespace isokern::backend::cuda {

using namespace generic;

template <class T>
ISOKERN_INLINE T min(T a, T b) {
  if constexpr (std::is_same_v<T, float>) return fminf(a, b);
  return generic::min(a, b);
}

template <class T>
ISOKERN_INLINE T max(T a, T b) {
  if constexpr (std::is_same_v<T, float>) return fmaxf(a, b);
  return generic::max(a, b);
}

template <class T>
ISOKERN_INLINE T rough_reciprocal(T x) {
  if (!std::is_same_v<T, float>) return 1 / x;
  auto value = static_cast<float>(x);
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

template <class T>
ISOKERN_INLINE T quick_sigmoid(T x) {
  if (!std::is_same_v<T, float>) return generic::quick_sigmoid(x);
  float value = static_cast<float>(x) * static_cast<float>(-1 / log_two);
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
  value += 1;
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

template <class T>
ISOKERN_INLINE T rough_log2(T x) {
  if (!std::is_same_v<T, float>) return generic::rough_log2(x);
  auto value = static_cast<float>(x);
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(value));
  return value;
}

ISOKERN_INLINE int add_byte_products(int sum, std::uint32_t a, std::uint32_t b) {
  return __dp4a(static_cast<int>(a), static_cast<int>(b), sum);
}

/// Registers cannot be indexed, and a pack that was would live in memory.
template <class T, int Lanes>
ISOKERN_INLINE T pick(const Pack<T, Lanes>& pack, [[maybe_unused]] int lane) {
  if constexpr (Lanes == 1) {
    return pack[0];
  } else {
    Pack<T, Lanes / 2> half;
    ISOKERN_UNROLL
    for (int n = 0; n < Lanes / 2; ++n) {
      const T lower = pack[n];
      const T upper = pack[n + Lanes / 2];
      half[n] = (lane & Lanes / 2) != 0 ? upper : lower;
    }
    return cuda::pick(half, lane);
  }
}

ISOKERN_INLINE int lowest_bit(std::uint64_t bits) {
  return __ffsll(static_cast<long long>(bits)) - 1;
}

/// The widest word that `Bytes` can move in.
template <int Bytes, class T>
using Word = std::conditional_t<
    Bytes % sizeof(uint4) == 0, uint4,
    std::conditional_t<Bytes == sizeof(uint2), uint2,
                       std::conditional_t<Bytes == sizeof(unsigned), unsigned, T> > >;

template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_wide(const T* from) {
  using Wide = Word<sizeof(T) * Lanes, T>;
  constexpr int count = sizeof(T) * Lanes / sizeof(Wide);
  Pack<Wide, count> words;
  for (int i = 0; i < count; ++i) words[i] = reinterpret_cast<const Wide*>(from)[i];
  return bit_cast<Pack<T, Lanes> >(words);
}

template <class T, int Lanes>
ISOKERN_INLINE void store_wide(T* to, const Pack<T, Lanes>& pack) {
  using Wide = Word<sizeof(pack), T>;
  constexpr int count = sizeof(pack) / sizeof(Wide);
  Wide words[count];
  memcpy(words, &pack, sizeof(pack));
  for (int i = 0; i < count; ++i) reinterpret_cast<Wide*>(to)[i] = words[i];
}

/// Goes past the first-level cache, which leaves that to the data that is reused.
template <int Lanes, int Streams = 1, class T>
ISOKERN_INLINE Pack<T, Lanes> load_once(const T* from) {
  if constexpr (sizeof(Pack<T, Lanes>) == sizeof(uint4)) {
    uint4 word;
    asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
                 : "l"(from));
    return bit_cast<Pack<T, Lanes> >(word);
  } else {
    return load_wide<Lanes>(from);
  }
}

// The atomics of Kokkos 4 take a generic address and always wait for the old value, which makes
// smoothing up to three times as slow.

template <class Integer>
ISOKERN_INLINE Integer atomic_add(Integer& total, Integer amount) {
  return atomicAdd(&total, amount);
}
template <class Unsigned>
ISOKERN_INLINE Unsigned atomic_or(Unsigned& word, Unsigned bits) {
  return atomicOr(&word, bits);
}
ISOKERN_INLINE unsigned atomic_claim(unsigned& slot, unsigned value) {
  return atomicCAS(&slot, 0U, value);
}
ISOKERN_INLINE long long atomic_min(long long& least, long long value) {
  return atomicMin(&least, value);
}
ISOKERN_INLINE long long atomic_max(long long& greatest, long long value) {
  return atomicMax(&greatest, value);
}

/// Otherwise each access asks which kind of memory it means.
template <class T>
ISOKERN_INLINE T* on_device(T* pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

ISOKERN_INLINE int anew(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// A team that streams through memory in step reads about 4% faster than one that drifts apart.
ISOKERN_INLINE void keep_pace(std::int64_t item, std::int64_t end) {
  const bool whole_team_is_here = (item | (blockDim.y - 1)) < end;
  if (whole_team_is_here) __syncthreads();
}

}  // namespace isokern::backend::cuda
#endif
