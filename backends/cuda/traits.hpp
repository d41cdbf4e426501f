#pragma once

#include "backends/serial/traits.hpp"

namespace isokern::backend {

/// Measured on an H100. The Serial traits say what each number means.
template <>
struct Traits<Kokkos::Cuda> {
  static constexpr int pack_bytes = 16;
  static constexpr int gang_size = 32;
  static constexpr int team_size = 256;
  static constexpr int packs_per_step = 8;
  static constexpr int packs_per_tile = 4;
  static constexpr int packs_per_group = 1;
  static constexpr int launch_bytes = 1 << 25;
  static constexpr int stage_growth = 128;
  static constexpr int copying_scratch_bytes = 39 * 1024;
  static constexpr int row_gang_size = 16;
  static constexpr int tile_rows = 32;
  static constexpr int tile_columns = 64;
  static constexpr int strip_columns = 1;
  static constexpr int scan_columns = 1;
  static constexpr int convolved_columns = 1;
  static constexpr int strip_depth = 8;
  static constexpr int block_columns = 32;
  static constexpr int run_length = 4;
  static constexpr std::int64_t product_bytes = 1 << 30;
  static constexpr int product_columns = 256;
  static constexpr int least_screened_queries = 3;
  static constexpr int network_scratch_bytes = 39 * 1024;

  static constexpr int gradient_square = 4;
  /// Teams that fill a multiprocessor, when registers allow.
  static constexpr int max_resident_teams = 8;
};

}  // namespace isokern::backend
