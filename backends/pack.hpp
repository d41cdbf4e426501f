// Packs give 16-byte accesses on a GPU and vector instructions on a CPU.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "backends/compiler.hpp"
#include "backends/traits.hpp"

namespace isokern::backend {

template <class T, int Lanes>
struct Pack {
  T lanes[Lanes];

  ISOKERN_INLINE T& operator[](int lane) { return lanes[lane]; }
  ISOKERN_INLINE const T& operator[](int lane) const { return lanes[lane]; }

  template <class U>
  ISOKERN_INLINE void operator+=(const Pack<U, Lanes>& other) {
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) lanes[lane] += other[lane];
  }
};

template <class Space, class T>
inline constexpr int pack_lanes = Traits<Space>::pack_bytes / sizeof(T);

/// Whether the wide accesses below may start at `data` plus any multiples of `strides`.
template <class Space, class T, class... Strides>
bool allows_wide_access(const T* data, Strides... strides) {
  constexpr std::uintptr_t alignment = Traits<Space>::gang_size > 1 ? Traits<Space>::pack_bytes : 1;
  return (reinterpret_cast<std::uintptr_t>(data) | ... | (strides * sizeof(T))) % alignment == 0;
}

/// The widest word that a GPU can move `Bytes` in. A CPU compiler needs no such help.
#ifdef __CUDA_ARCH__
template <int Bytes, class T>
using Word = std::conditional_t<
    Bytes % sizeof(uint4) == 0, uint4,
    std::conditional_t<Bytes == sizeof(uint2), uint2,
                       std::conditional_t<Bytes == sizeof(unsigned), unsigned, T>>>;
#endif

/// Reads a whole pack from an address that allows_wide_access.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_wide(const T* from) {
  Pack<T, Lanes> pack;
#ifdef __CUDA_ARCH__
  using Wide = Word<sizeof(pack), T>;
  constexpr int count = sizeof(pack) / sizeof(Wide);
  Wide words[count];
  for (int i = 0; i < count; ++i) words[i] = reinterpret_cast<const Wide*>(from)[i];
  memcpy(&pack, words, sizeof(pack));
#else
  ISOKERN_SIMD
  for (int lane = 0; lane < Lanes; ++lane) pack[lane] = from[lane];
#endif
  return pack;
}

/// For a pointer to device memory that was itself read from memory. A GPU otherwise asks at each
/// access which kind of memory it means.
template <class T>
ISOKERN_INLINE T* on_device(T* pointer) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(pointer));
#endif
  return pointer;
}

/// Tells a CPU that `Count` values from base[offset] on are needed soon. They need not exist.
template <int Count, class T>
ISOKERN_INLINE void fetch_soon([[maybe_unused]] const T* base,
                               [[maybe_unused]] std::int64_t offset) {
#ifndef __CUDA_ARCH__
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(base) + offset * sizeof(T);
  for (std::size_t line = 0; line < Count * sizeof(T); line += Traits<Kokkos::Serial>::pack_bytes) {
    __builtin_prefetch(
        reinterpret_cast<const void*>(first + line));  // NOLINT(performance-no-int-to-ptr)
  }
#endif
}

/// Tells a CPU that a stream which now reads `Count` values will go on.
template <int Count, class T>
ISOKERN_INLINE void fetch_ahead(const T* from) {
  fetch_soon<Count>(from, Traits<Kokkos::Serial>::prefetch_bytes / sizeof(T));
}

/// As load_wide, for data that the kernel reads once and never writes. A GPU goes past its
/// first-level cache, which leaves that to the data that is reused. A CPU fetches ahead.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_once(const T* from) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  if (sizeof(Pack<T, Lanes>) == sizeof(uint4)) {
    uint4 word;
    asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
                 : "l"(from));
    Pack<T, Lanes> pack;
    memcpy(&pack, &word, sizeof(pack));
    return pack;
  }
#endif
  fetch_ahead<Lanes>(from);
  return load_wide<Lanes>(from);
}

/// Writes a whole pack to an address that allows_wide_access.
template <class T, int Lanes>
ISOKERN_INLINE void store_wide(T* to, const Pack<T, Lanes>& pack) {
#ifdef __CUDA_ARCH__
  using Wide = Word<sizeof(pack), T>;
  constexpr int count = sizeof(pack) / sizeof(Wide);
  Wide words[count];
  memcpy(words, &pack, sizeof(pack));
  for (int i = 0; i < count; ++i) reinterpret_cast<Wide*>(to)[i] = words[i];
#else
  ISOKERN_SIMD
  for (int lane = 0; lane < Lanes; ++lane) to[lane] = pack[lane];
#endif
}

/// Reads up to `count` values from `data[first]` on, at any stride and alignment. The other lanes
/// are zero.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_some(const T* data, std::int64_t first, std::int64_t stride,
                                        std::int64_t count) {
  const auto kept = static_cast<int>(count < 0 ? 0 : count < Lanes ? count : Lanes);
  Pack<T, Lanes> pack;
  ISOKERN_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) {
    pack[lane] = lane < kept ? data[first + lane * stride] : T{};
  }
  return pack;
}

/// As load_some, where `is_wide` says that a whole pack may be read in one access. A GPU does not
/// try: a branch between its reads costs more than the narrow reads do.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_run(const T* data, std::int64_t first, std::int64_t stride,
                                       std::int64_t count, [[maybe_unused]] bool is_wide) {
#ifndef __CUDA_ARCH__
  if (count <= 0) return {};
  if (is_wide && count >= Lanes) return load_wide<Lanes>(data + first);
#endif
  return load_some<Lanes>(data, first, stride, count);
}

template <class T, int Lanes>
ISOKERN_INLINE void store_some(T* data, std::int64_t first, std::int64_t stride, std::int64_t count,
                               const Pack<T, Lanes>& pack) {
  ISOKERN_UNROLL
  for (int lane = 0; lane < Lanes; ++lane) {
    if (lane < count) data[first + lane * stride] = pack[lane];
  }
}

template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> broadcast(T value) {
  Pack<T, Lanes> pack;
  ISOKERN_SIMD
  for (int lane = 0; lane < Lanes; ++lane) pack[lane] = value;
  return pack;
}

template <class T, int Lanes>
ISOKERN_INLINE bool any_lane(const Pack<T, Lanes>& flags) {
  T any = 0;
  for (int lane = 0; lane < Lanes; ++lane) any |= flags[lane];
  return any != 0;
}

/// Adds the lanes by halves, which vectorises without reordering.
template <class T, int Lanes>
ISOKERN_INLINE T lane_sum(const Pack<T, Lanes>& pack) {
  if constexpr (Lanes == 1) {
    return pack[0];
  } else {
    Pack<T, Lanes / 2> halves;
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes / 2; ++lane) halves[lane] = pack[lane] + pack[lane + Lanes / 2];
    return lane_sum(halves);
  }
}

}  // namespace isokern::backend
