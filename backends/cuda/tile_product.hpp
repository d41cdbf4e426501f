// The tiles of generic/tile_product.hpp through shared memory, a chunk of k at a time, while a
// pipeline brings the next ones.
//
// A warp is 8 threads down and 4 across, as the sums of mma.m16n8k16 are. So bfloat16 changes
// little but the innermost step.
#pragma once

#include "backends/cuda/panel.hpp"

namespace isokern::backend {
namespace cuda {

/// More sums to a thread would read less, but leave room for fewer warps, and gain nothing.
template <class T, int WarpsDown, int OwnRows>
class StagedProduct {
  static constexpr int warps_across = Block::size / 32 / WarpsDown;

 public:
  static constexpr int rows = WarpsDown * 8 * OwnRows;
  static constexpr int columns = warps_across * 16;
  static constexpr int registers = OwnRows * sizeof(T) == 16 ? 80 : 128;
  static constexpr int lanes = 4;
  using Sums = Pack<T, lanes>;
  static constexpr int run = OwnRows;
  using Run = Sums[run];

  struct Chunk {
    Panel<T, rows> a;
    Panel<T, columns> b;
  };
  /// As many as leave a kernel room for its other scratch memory.
  static constexpr int stages = 36 * 1024 / sizeof(Chunk);
  using Scratch = Chunk[stages];

  template <Form Kind, class Finish>
  ISOKERN_INLINE static void multiply(const Block& team, Scratch& scratch,
                                      const Factors<T>& factors, const Tile& tile,
                                      const Finish& finish) {
    const unsigned rank = anew(team.rank());
    // Warps outside a tile are idle. The shift leaves the others on different schedulers.
    const unsigned shift = WarpsDown > 1 ? rank / 128 * warps_across / 2 : 0;
    const int warp_top = rank / 32 / warps_across * 8 * run;
    const int warp_left = (rank / 32 + shift) % warps_across * 16;
    const bool has_work = warp_top < tile.rows && warp_left < tile.columns;
    const bool rounds = can_round && factors.allows_bfloat16;
    const unsigned place = rounds ? rank % 32 : in_squares(rank % 32);
    const int top = warp_top + place / 4 * run;
    const int left = warp_left + place % 4 * lanes;

    PanelLoader<T, rows, Kind != Form::at_b> a(rank, factors.a, tile.top, tile.rows, factors.depth);
    PanelLoader<T, columns, Kind == Form::a_bt> b(rank, {factors.b.data, factors.b.pitch},
                                                  tile.left, tile.columns, factors.depth);
    const auto load = [&](bool is_needed, Chunk& chunk) {
      if (is_needed) {
        a.start_next(chunk.a);
        b.start_next(chunk.b);
      }
      group_copies();
    };
    team.barrier();
    ISOKERN_NO_UNROLL
    for (int n = 0; n + 1 < stages; ++n) load(n * chunk_depth < factors.depth, scratch[n]);
    Run sums = {};
    ISOKERN_NO_UNROLL
    for (int depth = factors.depth, current = stages - 1; depth > 0; depth -= chunk_depth) {
      await_copies<stages - 2>();
      team.barrier();
      load(depth > (stages - 1) * chunk_depth, scratch[current]);
      current = current + 1 == stages ? 0 : current + 1;
      if (has_work && !rounds) add<Kind>(scratch[current], depth, top, left, sums);
      if constexpr (can_round) {
        if (has_work && rounds) add_rounded<Kind>(scratch[current], top, warp_left, place, sums);
      }
    }
    if (top < tile.rows && left < tile.columns)
      finish(tile.top + top, min(+run, tile.rows - top), tile.left + left, sums);
  }

 private:
  static constexpr int chunk_depth = Panel<T, rows>::depth;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  static constexpr bool can_round = std::is_same_v<T, float>;
#else
  static constexpr bool can_round = false;
#endif

  /// Shared memory serves 16-byte reads twice as fast if within each four lanes, two and two read
  /// the same. So those take a square of sums.
  ISOKERN_INLINE static unsigned in_squares(unsigned lane) {
    return (lane & ~6U) | (lane & 2) << 1 | (lane & 4) >> 1;
  }

  /// The panels hold zeros past `depth`. A flat tile has too little to do to look out for that.
  template <Form Kind>
  ISOKERN_INLINE static void add(const Chunk& chunk, int depth, int top, int left, Run& sums) {
    ISOKERN_UNROLL
    for (int strip = 0; strip < Panel<T, rows>::strips; ++strip) {
      if (run > 1 && strip > 0 && 4 * strip >= depth) break;
      const auto b = chunk.b.template read<Kind == Form::a_bt, lanes>(strip, left);
      const auto a = chunk.a.template read<Kind != Form::at_b, run>(strip, top);
      ISOKERN_UNROLL
      for (int k = 0; k < 4; ++k) {
        ISOKERN_UNROLL
        for (int n = 0; n < run * lanes; ++n)
          add_product(sums[n / lanes][n % lanes], a[n / lanes][k], b[n % lanes][k]);
      }
    }
  }

  ISOKERN_INLINE static std::uint32_t rounded(const Sums& values, int k) {
    std::uint32_t both;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(values[k + 1]), "f"(values[k]));
    return both;
  }

  /// The instruction's k may be numbered in any order that both factors share, so a lane takes a
  /// strip. Its two products take the even and the odd columns, which leaves a thread four
  /// neighbours.
  template <Form Kind>
  ISOKERN_INLINE static void add_rounded(const Chunk& chunk, int top, int warp_left, unsigned lane,
                                         Run& sums) {
    const auto a = chunk.a.template read<Kind != Form::at_b, run>(lane % 4, top);
    const auto b = chunk.b.template read<Kind == Form::a_bt, 2>(lane % 4, warp_left + lane / 4 * 2);
    ISOKERN_UNROLL
    for (int n = 0; n < run; n += 2) {
      const int below = (n + 1) % run;
      Sums unused{};
      Sums& next = run > 1 ? sums[below] : unused;
      ISOKERN_UNROLL
      for (int odd = 0; odd < 2; ++odd) {
        asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
            "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
            : "+f"(sums[n][odd]), "+f"(sums[n][2 + odd]), "+f"(next[odd]), "+f"(next[2 + odd])
            : "r"(rounded(a[n], 0)), "r"(rounded(a[below], 0)), "r"(rounded(a[n], 2)),
              "r"(rounded(a[below], 2)), "r"(rounded(b[odd], 0)), "r"(rounded(b[odd], 2)));
      }
    }
  }
};

}  // namespace cuda

template <class T, TileShape Shape>
struct TileProduct<Kokkos::Cuda, T, Shape>
    : std::conditional_t<Shape == TileShape::flat, cuda::StagedProduct<T, 1, 1>,
                         cuda::StagedProduct<T, Shape == TileShape::tall ? 4 : 2, 4>> {};

}  // namespace isokern::backend
