#pragma once

#include <cstdint>

#include "backends/kernel.hpp"

namespace isokern::detail {

template <class Space, class T>
struct Clear {
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  static constexpr int run = backend::Tuning<Space>::run_length;

  T* data;
  std::int64_t size;

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    const std::int64_t first = item / warp * warp * run + item % warp;
    const std::int64_t end = backend::min(first + std::int64_t{warp} * run, size);
    for (std::int64_t i = first; i < end; i += warp) data[i] = T{};
  }
};

/// Queues the zeroing of an array.
template <class Space, class T>
void clear(const Space& exec, T* data, std::int64_t size) {
  using Kernel = Clear<Space, T>;
  backend::for_each(exec, "isokern::workspace::clear",
                    backend::divide_up(size, Kernel::warp * Kernel::run) * Kernel::warp,
                    Kernel{data, size});
}

}  // namespace isokern::detail
