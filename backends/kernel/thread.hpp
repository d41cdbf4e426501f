// What one thread does that a backend may do faster. generic/thread.hpp defines and explains each.
#pragma once

#include "backends/generic/thread.hpp"
#include "isokern/config.hpp"

#if ISOKERN_PORTABLE
#define ISOKERN_NATIVE_THREAD generic
#elif defined(ISOKERN_BACKEND_CUDA)
#include "backends/cuda/thread.hpp"
#define ISOKERN_NATIVE_THREAD cuda
#else
#include "backends/serial/thread.hpp"
#define ISOKERN_NATIVE_THREAD serial
#endif

namespace isokern::backend {

namespace native = ISOKERN_NATIVE_THREAD;

// NOLINTBEGIN(misc-unused-using-decls)
using native::atomic_add, native::atomic_or, native::atomic_claim, native::atomic_min,
    native::atomic_max, native::read_shared;
using native::load_wide, native::load_once, native::load_run, native::store_wide;
using native::min, native::max, native::pick, native::lowest_bit, native::add_byte_products;
using native::prefetch, native::prefetch_ahead, native::on_device, native::anew, native::keep_pace;
using native::quick_sigmoid, native::rough_reciprocal, native::rough_log2;
// NOLINTEND(misc-unused-using-decls)

template <class T, int Lanes>
ISOKERN_INLINE T lane_min(const Pack<T, Lanes>& pack) {
  return join_lanes(pack, [](T a, T b) { return backend::min(a, b); });
}

template <class T, int Lanes>
ISOKERN_INLINE T lane_max(const Pack<T, Lanes>& pack) {
  return join_lanes(pack, [](T a, T b) { return backend::max(a, b); });
}

}  // namespace isokern::backend
