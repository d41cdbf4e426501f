// The shapes that kernels ask for. These defaults suit a GPU of any make, and are right anywhere.
#pragma once

#include <algorithm>
#include <cstdint>

#include <Kokkos_Core.hpp>

namespace isokern::backend {

template <int TeamSize, int WarpSize>
struct DefaultTuning {
  /// Threads that share scratch memory and a barrier. A power of two, up to 256.
  static constexpr int team_size = TeamSize;
  /// Threads of a team that read neighbouring packs and can exchange values.
  static constexpr int warp_size = WarpSize;
  /// Threads that take turns on one processor.
  static constexpr int processor_threads = 2048;
  /// Bytes that a thread reads or writes at once, and the alignment that this needs.
  static constexpr int pack_bytes = 16;
  static constexpr int pack_alignment = 16;
  /// Packs that a thread reads in one step along a flat array, and along the rows of any other.
  static constexpr int packs_per_step = 8;
  static constexpr int packs_per_tile = 4;
  /// Elements that a thread takes in one step of an element-wise pass.
  static constexpr int run_length = 4;
  /// Threads that share one row of a matrix.
  static constexpr int threads_per_row = std::min(16, WarpSize);
  /// Bytes that take about as long to read as a reduction takes to start.
  static constexpr int launch_bytes = 1 << 25;

  struct Layout {
    /// Packs of each component that a thread holds when it works on whole points.
    static constexpr int packs_per_group = 1;
    /// Whether points are transposed straight from memory and to it, rather than between registers.
    static constexpr bool transposes_in_memory = false;
    /// Scratch that a copy claims, needed or not, so that too many teams do not crowd the memory.
    static constexpr int copying_scratch_bytes = 0;
    /// The most scratch for the copies of a team's exact sums.
    static constexpr int summing_scratch_bytes = 36 * 1024;
    /// Indices that a thread follows together. An update takes few, so that what it has read is
    /// still in the cache when it writes.
    static constexpr int values_at_once = 8;
    static constexpr int points_at_once = 4;
    static constexpr int updates_at_once = 2;
    /// Indices checked for repeats in one pass. A bit for each should stay in the last cache.
    static constexpr std::int64_t repeat_window = 1 << 27;
  };

  struct Compare {
    /// How much longer each stage may be than the last.
    static constexpr int stage_growth = 128;
    /// Crossed arrays are read down bands this wide, which keeps both within few pages at a time.
    static constexpr int band_bytes = 256;
  };

  struct Smooth {
    /// The pixels that a team smooths with small boxes.
    static constexpr int tile_rows = 32;
    static constexpr int tile_columns = 64;
    /// Columns that a thread takes at once: of small boxes, of a running sum, of a convolution.
    static constexpr int strip_columns = 1;
    static constexpr int scan_columns = 1;
    static constexpr int convolved_columns = 1;
    /// Values along a running sum or a convolution that a thread holds in registers.
    static constexpr int strip_depth = 8;
    /// Columns that a team takes when each pixel reads scattered cells around itself.
    static constexpr int block_columns = std::max(32, WarpSize);
    /// Teams that share a convolution's tiles. A prime spreads a patch of busy ones evenly.
    static constexpr int convolving_teams = 1583;
    /// A tile of the cascade's first level. Both are even.
    template <class T>
    static constexpr int cascade_tile_rows = sizeof(T) == sizeof(float) ? 32 : 12;
    static constexpr int cascade_tile_columns = 32;
    /// Columns that a thread takes at the later levels.
    static constexpr int cascade_lanes = 1;
  };

  struct Search {
    /// Teams that fill the device. Exact scoring cuts its work finer until it has the second.
    static constexpr int filling_teams = 2048;
    static constexpr int least_teams = 2048;
    /// Values that can be scored exactly, and pairs that can be proposed, in the time that the
    /// launches of a stage take.
    static constexpr int launch_values = 1 << 23;
    static constexpr int launch_pairs = 1 << 17;
    /// Hits that one team can look through in that time.
    static constexpr int launch_hits = 4096;
    /// Pairs whose bounds can be written down and looked through in that time.
    static constexpr int surveyed_pairs = 1 << 23;
    /// The least that a stage is denser than the last.
    static constexpr int least_growth = 7;
    /// Tiles of items that a team screens together, if their codes have up to so many bytes.
    static constexpr int screened_tiles = 2;
    static constexpr int screened_bytes = 1 << 16;
    /// Queries that a thread takes when it estimates diagonal overlaps.
    static constexpr int estimated_queries = 8;
    /// Hits that a thread of a merge reads at once.
    static constexpr int merge_reads = 8;
  };

  struct Network {
    /// Scratch memory for a network's weights and the activations of a tile of samples.
    static constexpr int scratch_bytes = 30 * 1024;
    /// The fused schedule's scratch memory for a tile of rows, and the most packs of a product that
    /// its threads take singly.
    static constexpr int fused_bytes = 36 * 1024;
    static constexpr int fused_small_packs = 256;
    /// The side of the square of weights whose gradients a thread sums in registers.
    static constexpr int gradient_square = 4;
    /// Whether those sums stay a pack wide to the end, which takes a register for each pack.
    static constexpr bool keeps_packs = false;
    /// Reads that a thread keeps in flight: usually, and if its team has a multiprocessor alone.
    static constexpr int forward_reads[] = {4, 8};
    static constexpr int gradient_reads[] = {1, 4};
    static constexpr int update_reads[] = {2, 4};
    /// The same in a backward step, a narrow layer of a wide network, and a sum over parts.
    static constexpr int backward_reads = 4;
    static constexpr int narrow_layer_reads = 16;
    static constexpr int part_reads = 8;
    /// The most parts that an epoch's samples are cut into. It fixes the order of the sums.
    static constexpr int most_parts = 264;
    /// Products of a weight and a sample that one team makes in the time of a few launches.
    static constexpr double small_work = 1e6;
    /// Networks that can each have a team at the same time.
    static constexpr int concurrent_networks = 128;
    /// Many networks with more weights than this are quicker in the layered schedule.
    static constexpr int narrow_weights = 2048;
    /// Products of a weight and a sample from which the BLAS is quicker for a lone network.
    static constexpr double wide_work = 2e9;
    /// The layered schedule's room for the rows that it takes at once.
    static constexpr std::int64_t chunk_bytes = std::int64_t{1} << 30;
    /// Networks whose teams run side by side in the layered schedule.
    static constexpr int networks_together = 8;
    /// Cycles of a launch, and of a step of k in a flat, a square and a tall tile: for each team on
    /// a processor, and once for the waits that other teams would fill.
    static constexpr double launch_cycles = 6000;
    static constexpr double tile_cycles[] = {28, 56, 106};
    static constexpr double waiting_cycles = 25;
    /// The same for one row and one weight in the fused schedule.
    static constexpr double fused_cycles = 0.016;
    static constexpr double fused_waiting_cycles = 0.02;
  };
};

template <class Space>
inline constexpr int generic_team_size =
    std::is_same_v<Space, Kokkos::Serial>                              ? 1
    : Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible ? 2
                                                                       : 128;

/// Plain Kokkos has no warps, so the whole team acts as one.
template <class Space>
struct Tuning : DefaultTuning<generic_team_size<Space>, generic_team_size<Space>> {};

}  // namespace isokern::backend
