// The primitives of generic/thread.hpp that a CPU does in another way.
#pragma once

#include <utility>

#include "backends/generic/thread.hpp"
#include "isokern/config.hpp"

namespace isokern::backend::serial {

using namespace generic;

template <int Count, class T>
ISOKERN_INLINE void prefetch(const T* base, std::int64_t offset) {
  constexpr std::size_t line_bytes = 64;
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(base) + offset * sizeof(T);
  for (std::size_t line = 0; line < Count * sizeof(T); line += line_bytes) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may lie outside any array.
    __builtin_prefetch(reinterpret_cast<const void*>(first + line));
  }
}

template <int Count, int Streams = 1, class T>
ISOKERN_INLINE void prefetch_ahead(const T* from) {
  // Enough that memory stays busy during the arithmetic, and the cache keeps it all until its turn.
  constexpr std::size_t bytes_in_flight = 4096;
  prefetch<Count>(from, bytes_in_flight / Streams / sizeof(T));
}

ISOKERN_INLINE int lowest_bit(std::uint64_t bits) { return __builtin_ctzll(bits); }

/// Vector instructions need no alignment.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_wide(const T* from) {
  Pack<T, Lanes> pack;
  ISOKERN_SIMD
  for (int lane = 0; lane < Lanes; ++lane) pack[lane] = from[lane];
  return pack;
}

template <class T, int Lanes>
ISOKERN_INLINE void store_wide(T* to, const Pack<T, Lanes>& pack) {
  ISOKERN_SIMD
  for (int lane = 0; lane < Lanes; ++lane) to[lane] = pack[lane];
}

template <int Lanes, int Streams = 1, class T>
ISOKERN_INLINE Pack<T, Lanes> load_once(const T* from) {
  prefetch_ahead<Lanes, Streams>(from);
  return load_wide<Lanes>(from);
}

/// A branch is cheap here. On a GPU it would cost more than the narrow reads do.
template <int Lanes, class T>
ISOKERN_INLINE Pack<T, Lanes> load_run(const T* data, std::int64_t first, std::int64_t stride,
                                       std::int64_t count, bool is_wide) {
  if (count <= 0) return {};
  if (is_wide && count >= Lanes) return load_wide<Lanes>(data + first);
  return load_some<Lanes>(data, first, stride, count);
}

#ifdef ISOKERN_BACKEND_SERIAL
// One thread runs all of a kernel, and a locked instruction would keep its cache misses apart.

template <class Unsigned>
ISOKERN_INLINE Unsigned atomic_or(Unsigned& word, Unsigned bits) {
  return std::exchange(word, word | bits);
}

ISOKERN_INLINE long long atomic_max(long long& greatest, long long value) {
  return std::exchange(greatest, max(greatest, value));
}
#endif

}  // namespace isokern::backend::serial
