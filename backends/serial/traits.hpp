#pragma once

#include <cstdint>

#include <Kokkos_Core.hpp>

namespace isokern::backend {

/// The tuning numbers of one backend.
template <class Space>
struct Traits;

template <>
struct Traits<Kokkos::Serial> {
  /// Bytes that a thread reads or writes at once: here, a cache line.
  static constexpr int pack_bytes = 64;
  /// Threads that work in step on neighbouring packs.
  static constexpr int gang_size = 1;
  /// Threads that share scratch memory and a barrier.
  static constexpr int team_size = 1;
  /// Packs that a thread reads in one step of a streaming loop.
  static constexpr int packs_per_step = 32;
  /// The same where a thread walks along rows, and of each component where it holds whole points.
  static constexpr int packs_per_tile = 16;
  static constexpr int packs_per_group = 4;
  /// How far ahead of a streaming read to fetch, so that memory stays busy during arithmetic.
  static constexpr int prefetch_bytes = 1536;
  /// Most partial results of a reduction. It is fixed, so that the thread count changes no bits.
  static constexpr int max_partials = 1024;
  /// Bytes that take about as long to read as a reduction takes to start.
  static constexpr int launch_bytes = 1 << 16;
  /// How much longer each stage of a search may be than the last; starting one is cheap here.
  static constexpr int stage_growth = 2;
  /// Scratch memory that a copying kernel claims, needed or not. On a GPU that limits how many of
  /// its teams run at once, and too many slow the memory down.
  static constexpr int copying_scratch_bytes = 0;
  /// Threads that share one row of a matrix.
  static constexpr int row_gang_size = 1;
  /// The pixels that a team smooths with small boxes.
  static constexpr int tile_rows = 32;
  static constexpr int tile_columns = 512;
  /// Image columns that a thread works on at once.
  static constexpr int strip_columns = 32;
  /// The same in a running sum down the columns, and in a convolution.
  static constexpr int scan_columns = 512;
  static constexpr int convolved_columns = 32;
  /// Values along a running sum or a convolution that a thread holds in registers.
  static constexpr int strip_depth = 1;
  /// Image columns that a team takes when each pixel reads scattered cells around itself.
  static constexpr int block_columns = 512;
  /// Elements that a thread takes in one step of an element-wise pass.
  static constexpr int run_length = 256;
  /// The most of a matrix product to make before using it: here, what stays in cache.
  static constexpr std::int64_t product_bytes = 1 << 22;
  /// The BLAS is quickest for a power of two of columns up to this, or a multiple of this.
  static constexpr int product_columns = 16;
  /// From so many queries on, a product beats scoring each in turn.
  static constexpr int least_screened_queries = 8;
  /// Scratch memory for a network's weights and the activations of a tile of patterns.
  static constexpr int network_scratch_bytes = 192 * 1024;
  /// The side of the square of weights whose gradients a thread sums in registers.
  static constexpr int gradient_square = 2;
};

}  // namespace isokern::backend
