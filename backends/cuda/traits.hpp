#pragma once

#include "backends/cuda/architectures.hpp"
#include "backends/serial/traits.hpp"

namespace isokern::backend {
namespace cuda {

/// What this file is being compiled for. The capability is 0 if the compiler does not tell.
#ifdef __CUDA_ARCH_LIST__
inline constexpr Architecture built = architecture_of(std::min({__CUDA_ARCH_LIST__}) / 10);
#else
inline constexpr Architecture built = architecture_of(0);
#endif

}  // namespace cuda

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
  template <int ScratchBytes>
  static constexpr int teams_that_fit = cuda::teams_that_fit(cuda::built, team_size, ScratchBytes);
  static constexpr int max_resident_teams = cuda::built.threads / team_size;
};

}  // namespace isokern::backend
