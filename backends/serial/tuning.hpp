#pragma once

#include <cmath>

#include "backends/generic/tuning.hpp"

namespace isokern::backend {

/// A team is one thread and a pack is a cache line. Vector instructions take the place of a warp,
/// and the processor keeps reads in flight by itself.
template <>
struct Tuning<Kokkos::Serial> : DefaultTuning<1, 1> {
  static constexpr int processor_threads = 1;
  static constexpr int pack_bytes = 64;
  static constexpr int pack_alignment = 1;
  static constexpr int packs_per_step = 32;
  static constexpr int packs_per_tile = 16;
  static constexpr int run_length = 256;
  static constexpr int launch_bytes = 1 << 16;

  struct Layout : DefaultTuning::Layout {
    static constexpr int packs_per_group = 4;
    static constexpr bool transposes_in_memory = true;
  };
  struct Compare {
    static constexpr int stage_growth = 2;
    static constexpr int band_bytes = 512;
  };
  struct Smooth : DefaultTuning::Smooth {
    static constexpr int tile_columns = 512;
    static constexpr int strip_columns = 32;
    static constexpr int scan_columns = 512;
    static constexpr int convolved_columns = 32;
    static constexpr int strip_depth = 1;
    static constexpr int block_columns = 512;
    static constexpr int cascade_tile_columns = 128;
    static constexpr int cascade_lanes = 64;
  };
  struct Search : DefaultTuning::Search {
    static constexpr int filling_teams = 256;
    static constexpr int least_teams = 0;
    static constexpr int launch_values = 1 << 16;
    static constexpr int launch_pairs = 1 << 10;
    static constexpr int surveyed_pairs = 1 << 15;
    static constexpr int least_growth = 5;
    static constexpr int screened_tiles = 1;
    static constexpr int estimated_queries = 16;
    static constexpr int merge_reads = 1;
  };
  struct Network : DefaultTuning::Network {
    static constexpr int scratch_bytes = 192 * 1024;
    static constexpr int fused_bytes = scratch_bytes;
    static constexpr int gradient_square = 2;
    static constexpr bool keeps_packs = true;
    static constexpr int forward_reads[] = {1, 1};
    static constexpr int gradient_reads[] = {1, 1};
    static constexpr int update_reads[] = {1, 1};
    static constexpr int backward_reads = 1;
    static constexpr int narrow_layer_reads = 1;
    static constexpr int part_reads = 1;
    static constexpr std::int64_t chunk_bytes = 1 << 24;
    static constexpr int networks_together = 1;
    static constexpr double tile_cycles[] = {160, 300, 560};
    static constexpr double waiting_cycles = 0;
    /// A cache keeps the layered schedule's activations near anyway, and its packs are wider.
    static constexpr double fused_cycles = HUGE_VAL;
  };
};

}  // namespace isokern::backend
