#pragma once

#include <cstddef>
#include <cstdint>
#include <unistd.h>

#include <sys/mman.h>

namespace isokern::io::detail {

/// Reserves room in a string or vector. Filling a large one goes mostly on page faults, unless it
/// has huge pages.
template <class Container>
void reserve_large(Container& values, std::size_t count) {
  values.reserve(count);
#ifdef MADV_HUGEPAGE
  constexpr std::size_t worthwhile_bytes = 1 << 23;
  const std::size_t bytes = count * sizeof(typename Container::value_type);
  if (bytes < worthwhile_bytes) return;
  auto* const first = reinterpret_cast<char*>(values.data());
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(first) % getpagesize();
  madvise(first + skipped, bytes - skipped, MADV_HUGEPAGE);
#endif
}

template <class Container>
void resize_large(Container& values, std::size_t count) {
  reserve_large(values, count);
  values.resize(count);
}

}  // namespace isokern::io::detail
