// Packs give 16-byte accesses on a GPU and vector instructions on a CPU.
#pragma once

#include <cstdint>
#include <type_traits>

#include "backends/kernel/compiler.hpp"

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

template <class To, class From, int Lanes>
ISOKERN_INLINE Pack<To, Lanes> converted(const Pack<From, Lanes>& pack) {
  if constexpr (std::is_same_v<To, From>) {
    return pack;
  } else {
    Pack<To, Lanes> result;
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) result[lane] = static_cast<To>(pack[lane]);
    return result;
  }
}

template <class T, int Lanes>
ISOKERN_INLINE bool any_lane(const Pack<T, Lanes>& flags) {
  T any = 0;
  for (int lane = 0; lane < Lanes; ++lane) any |= flags[lane];
  return any != 0;
}

/// Joins the lanes by halves, which vectorises without reordering.
template <class T, int Lanes, class Join>
ISOKERN_INLINE T join_lanes(const Pack<T, Lanes>& pack, [[maybe_unused]] const Join& join) {
  if constexpr (Lanes == 1) {
    return pack[0];
  } else {
    Pack<T, Lanes / 2> halves;
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes / 2; ++lane)
      halves[lane] = join(pack[lane], pack[lane + Lanes / 2]);
    return join_lanes(halves, join);
  }
}

template <class T, int Lanes>
ISOKERN_INLINE T lane_sum(const Pack<T, Lanes>& pack) {
  return join_lanes(pack, [](T a, T b) { return a + b; });
}

}  // namespace isokern::backend
