#pragma once

#include "backends/generic/tuning.hpp"

namespace isokern::backend {

/// Measured on an H100, as the defaults were.
template <>
struct Tuning<Kokkos::Cuda> : DefaultTuning<256, 32> {
  struct Layout : DefaultTuning::Layout {
    static constexpr int copying_scratch_bytes = 39 * 1024;
  };
  struct Network : DefaultTuning::Network {
    static constexpr int scratch_bytes = 39 * 1024;
    static constexpr int fused_bytes = 43 * 1024;
    static constexpr double tile_cycles[] = {28, 56, 64};
    static constexpr double fused_cycles = 0.024;
    static constexpr double fused_waiting_cycles = 0.01;
  };
};

}  // namespace isokern::backend
