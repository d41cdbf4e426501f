#pragma once

#include <cstddef>
#include <cstdint>
#include <unistd.h>

#include <sys/mman.h>

namespace isokern::io::detail {

/// Filling a large buffer goes mostly on page faults, unless it has huge pages.
inline void advise_large(void* data, std::size_t bytes) {
  constexpr std::size_t worthwhile_bytes = 1 << 23;
  if (bytes < worthwhile_bytes) return;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(data) % getpagesize();
  madvise(static_cast<char*>(data) + skipped, bytes - skipped, MADV_HUGEPAGE);
}

/// For a string or a vector.
template <class Container>
void reserve_large(Container& values, std::size_t count) {
  values.reserve(count);
  advise_large(values.data(), count * sizeof(typename Container::value_type));
}

template <class Container>
void resize_large(Container& values, std::size_t count) {
  reserve_large(values, count);
  values.resize(count);
}

}  // namespace isokern::io::detail
