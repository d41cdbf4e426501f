// The tiles of generic/tile_product.hpp through shared memory, a chunk of k at a time. The next
// chunk waits in registers while this one is multiplied.
//
// A warp is 8 threads down and 4 across, as the sums of mma.m16n8k16 are. So bfloat16 changes
// little but the innermost step.
#pragma once

#include "backends/generic/tile_product.hpp"

namespace isokern::backend {
namespace cuda {

/// One factor's chunk, with a line for each k.
template <class T, int Extent, int Chunk>
struct Panel {
  /// Four more to a line spread the transposing writes over the banks.
  alignas(16) T values[Chunk][Extent + 4];
};

/// A thread's packs of a chunk, on their way to a Panel. With `IsAlongDepth`, k runs along the
/// lines in memory, and two threads read a whole sector of each.
template <class T, int Extent, int Chunk, bool IsAlongDepth>
class PanelLoader {
 public:
  ISOKERN_INLINE PanelLoader(int rank, const Lines<T>& lines, int first, int count)
      : lines_(lines),
        place_(IsAlongDepth ? rank / 2 % Extent : rank % (Extent / 4) * 4),
        k_(IsAlongDepth ? rank % 2 * 4 + rank / (2 * Extent) * 8 : rank / (Extent / 4)),
        is_inside_(place_ < count && k_ < Chunk) {
    lines_.data =
        IsAlongDepth ? lines[first + min(place_, count - 1)] : lines.data + first + place_;
  }

  ISOKERN_INLINE void read(int first_k, int depth) {
    ISOKERN_UNROLL
    for (int n = 0; n < packs; ++n) {
      const int k = first_k + k_ + n * step;
      held_[n] = {};
      if (is_inside_ && k < depth)
        held_[n] = load_wide<4>(IsAlongDepth ? lines_.data + k : lines_[k]);
    }
  }

  ISOKERN_INLINE void write(Panel<T, Extent, Chunk>& panel) const {
    if (step > Chunk && k_ >= Chunk) return;
    ISOKERN_UNROLL
    for (int n = 0; n < packs; ++n) {
      if constexpr (IsAlongDepth) {
        ISOKERN_UNROLL
        for (int lane = 0; lane < 4; ++lane)
          panel.values[k_ + n * step + lane][place_] = held_[n][lane];
      } else {
        store_wide(&panel.values[k_ + n * step][place_], held_[n]);
      }
    }
  }

 private:
  static constexpr int step = 4 * Block::size / Extent;
  static constexpr int packs = divide_up(Chunk, step);

  Lines<T> lines_;
  int place_;
  int k_;
  bool is_inside_;
  Pack<T, 4> held_[packs];
};

template <class T, int WarpsDown, int OwnRows>
class StagedProduct {
  static constexpr int warps_across = Block::size / 32 / WarpsDown;
  /// Flat tiles wait for memory more than they multiply, so they read more at once.
  static constexpr int chunk = (OwnRows == 1 ? 256 : 128) / sizeof(T);

 public:
  static constexpr int rows = WarpsDown * 8 * OwnRows;
  static constexpr int columns = warps_across * 16;
  static constexpr int registers = OwnRows * sizeof(T) == 16 ? 80 : 128;
  static constexpr int lanes = 4;
  using Sums = Pack<T, lanes>;
  /// Neighbouring rows that a thread reads, and finishes, at once.
  static constexpr int run = std::min(OwnRows, 4);
  using Run = Sums[run];

  struct Scratch {
    Panel<T, rows, chunk> a;
    Panel<T, columns, chunk> b;
  };

  template <Form Kind, class Finish>
  ISOKERN_INLINE static void multiply(const Block& team, Scratch& scratch,
                                      const Factors<T>& factors, const Tile& tile,
                                      const Finish& finish) {
    const unsigned rank = anew(team.rank());
    // Warps outside a tile are idle. The shift leaves the others on different schedulers.
    const int down = rank / 32 / warps_across;
    const int warp_top = down * 8 * OwnRows;
    const int warp_left = (rank / 32 + down) % warps_across * 16;
    const bool has_work = warp_top < tile.rows && warp_left < tile.columns;
    const bool rounds = std::is_same_v<T, float> && factors.allows_bfloat16;
    const unsigned place = rounds ? rank % 32 : in_squares(rank % 32);
    const int top = warp_top + place / 4 * run;
    const int left = warp_left + place % 4 * lanes;

    PanelLoader<T, rows, chunk, Kind != Form::at_b> a(rank, factors.a, tile.top, tile.rows);
    PanelLoader<T, columns, chunk, Kind == Form::a_bt> b(rank, factors.b, tile.left, tile.columns);
    a.read(0, factors.depth);
    b.read(0, factors.depth);
    Sums sums[OwnRows] = {};
    ISOKERN_NO_UNROLL
    for (int first = 0; first < factors.depth; first += chunk) {
      team.barrier();
      a.write(scratch.a);
      b.write(scratch.b);
      team.barrier();
      a.read(first + chunk, factors.depth);
      b.read(first + chunk, factors.depth);
      const int count = has_work ? min(chunk, factors.depth - first) : 0;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
      if constexpr (std::is_same_v<T, float>) {
        if (rounds) {
          add_rounded(scratch, count, top, warp_left, rank % 32, sums);
          continue;
        }
      }
#endif
      add(scratch, count, top, left, sums);
    }

    if (left >= tile.columns) return;
    ISOKERN_UNROLL
    for (int first = 0; first < OwnRows; first += run) {
      const int i = top + 8 * first;
      Run part;
      ISOKERN_UNROLL
      for (int n = 0; n < run; ++n) part[n] = sums[first + n];
      if (i < tile.rows) finish(tile.top + i, min(+run, tile.rows - i), tile.left + left, part);
    }
  }

 private:
  /// Shared memory serves 16-byte reads twice as fast if within each four lanes, two and two read
  /// the same. So those take a square of sums.
  ISOKERN_INLINE static unsigned in_squares(unsigned lane) {
    return (lane & ~6U) | (lane & 2) << 1 | (lane & 4) >> 1;
  }

  ISOKERN_INLINE static Pack<T, OwnRows> column_of_a(const Scratch& scratch, int k, int top) {
    Pack<Pack<T, run>, OwnRows / run> runs;
    ISOKERN_UNROLL
    for (int n = 0; n < OwnRows / run; ++n)
      runs[n] = load_wide<run>(&scratch.a.values[k][top + 8 * run * n]);
    return bit_cast<Pack<T, OwnRows>>(runs);
  }

  /// The panels hold zeros past `count`.
  ISOKERN_INLINE static void add(const Scratch& scratch, int count, int top, int left,
                                 Sums (&sums)[OwnRows]) {
    constexpr int step = 8;
    ISOKERN_UNROLL
    for (int k = 0; k < chunk; ++k) {
      if (k % step == 0 && k >= count) break;
      const Pack<T, OwnRows> of_a = column_of_a(scratch, k, top);
      const Sums of_b = load_wide<lanes>(&scratch.b.values[k][left]);
      ISOKERN_UNROLL
      for (int n = 0; n < OwnRows * lanes; ++n)
        add_product(sums[n / lanes][n % lanes], of_a[n / lanes], of_b[n % lanes]);
    }
  }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  ISOKERN_INLINE static std::uint32_t rounded(float low, float high) {
    std::uint32_t both;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(high), "f"(low));
    return both;
  }

  /// The instruction's k may be numbered in any order that both factors share. Its two products
  /// take the even and the odd columns, which leaves a thread four neighbours.
  ISOKERN_INLINE static void add_rounded(const Scratch& scratch, int count, int top, int warp_left,
                                         int lane, Sums (&sums)[OwnRows]) {
    ISOKERN_UNROLL
    for (int first = 0; first < chunk; first += 16) {
      if (first >= count) break;
      std::uint32_t a[OwnRows + 1][2] = {};
      std::uint32_t b[2][2];
      ISOKERN_UNROLL
      for (int half = 0; half < 2; ++half) {
        const int k = first + 8 * half + 2 * (lane % 4);
        const auto low = column_of_a(scratch, k, top);
        const auto high = column_of_a(scratch, k + 1, top);
        ISOKERN_UNROLL
        for (int n = 0; n < OwnRows; ++n) a[n][half] = rounded(low[n], high[n]);
        const auto b_low = load_wide<2>(&scratch.b.values[k][warp_left + lane / 4 * 2]);
        const auto b_high = load_wide<2>(&scratch.b.values[k + 1][warp_left + lane / 4 * 2]);
        ISOKERN_UNROLL
        for (int odd = 0; odd < 2; ++odd) b[odd][half] = rounded(b_low[odd], b_high[odd]);
      }
      ISOKERN_UNROLL
      for (int n = 0; n < OwnRows; n += 2) {
        Sums unused{};
        Sums& next = n + 1 < OwnRows ? sums[(n + 1) % OwnRows] : unused;
        ISOKERN_UNROLL
        for (int odd = 0; odd < 2; ++odd) {
          asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, "
              "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
              : "+f"(sums[n][odd]), "+f"(sums[n][2 + odd]), "+f"(next[odd]), "+f"(next[2 + odd])
              : "r"(a[n][0]), "r"(a[n + 1][0]), "r"(a[n][1]), "r"(a[n + 1][1]), "r"(b[odd][0]),
                "r"(b[odd][1]));
        }
      }
    }
  }
#endif
};

}  // namespace cuda

/// Doubles leave no registers for tall tiles.
template <class T, TileShape Shape>
struct TileProduct<Kokkos::Cuda, T, Shape>
    : std::conditional_t<
          Shape == TileShape::flat, cuda::StagedProduct<T, 1, 1>,
          cuda::StagedProduct<T, 2, Shape == TileShape::tall && sizeof(T) == 4 ? 8 : 4>> {};

}  // namespace isokern::backend
