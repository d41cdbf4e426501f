// A team's tile of a matrix product, in plain C++.
//
// Each sum is one chain of fused multiply-adds, from 0 and by rising k. So its bits depend on
// neither the shape of a tile nor the backend.
#pragma once

#include <cstdint>

#include "backends/kernel/team.hpp"
#include "backends/kernel/thread.hpp"

namespace isokern::backend {

/// A matrix whose lines may be picked by a list. Each line is aligned, and padded with zeros, to
/// whole packs of `product_lanes`.
template <class T>
struct Lines {
  const T* data;
  int pitch;
  const int* picked = nullptr;

  ISOKERN_INLINE const T* operator[](int line) const {
    return on_device(data) + std::int64_t{picked != nullptr ? picked[line] : line} * pitch;
  }
};

/// Element (i, j) sums over k: a[i][k] b[k][j], a[i][k] b[j][k], or a[k][i] b[k][j].
enum class Form { a_b, a_bt, at_b };

template <class T>
struct Factors {
  Lines<T> a;
  /// Its lines are not picked.
  Lines<T> b;
  int depth;
  /// Whether tensor cores may take them, rounded to bfloat16. Then the bits are the device's own.
  bool allows_bfloat16;
};

/// The part of a product that a team makes. `left` is a multiple of `product_lanes`.
struct Tile {
  int top;
  int rows;
  int left;
  int columns;
};

/// Flat tiles give a few rows to many teams, and tall ones suit many rows, or few columns.
enum class TileShape { flat, square, tall };

/// Neighbouring sums that a thread is given together.
template <class Space>
inline constexpr int product_lanes = pack_lanes<Space, float>;

template <class Space, class T, TileShape Shape>
struct TileProduct {
  static constexpr int rows = Shape == TileShape::flat ? 8 : Shape == TileShape::square ? 64 : 128;
  static constexpr int columns = Shape == TileShape::flat ? 128 : 64;
  static constexpr int registers = 128;
  static constexpr int lanes = product_lanes<Space>;
  using Sums = Pack<T, lanes>;

  struct Scratch {};

  /// As many rows of sums as fill the sixteen vector registers of AVX2.
  static constexpr int run = 24 / sizeof(T);
  using Run = Sums[run];

  /// Calls finish(i, count, j, sums) for each run of `count` packs below one another. Sums past the
  /// tile's last column are meaningless. The whole team must call.
  template <Form Kind, class Finish>
  ISOKERN_INLINE static void multiply(const Team<Space>& team, Scratch& /*scratch*/,
                                      const Factors<T>& factors, const Tile& tile,
                                      const Finish& finish) {
    const int down = (tile.rows + run - 1) / run;
    const int across = (tile.columns + lanes - 1) / lanes;
    alignas(sizeof(Sums)) Sums panel[panel_depth];
    int panel_column = -1;
    for (int item = team.rank(); item < down * across; item += Team<Space>::size) {
      const int i = tile.top + item % down * run;
      const int j = tile.left + item / down * lanes;
      const int count = min(run, tile.top + tile.rows - i);
      Run sums = {};
      for (int first = 0; first < factors.depth; first += panel_depth) {
        const int end = min(first + panel_depth, factors.depth);
        if (j != panel_column || factors.depth > panel_depth)
          copy_panel<Kind>(factors.b, first, end, j, tile.left + tile.columns - 1, panel);
        panel_column = j;
        add<Kind>(factors.a, first, end, i, count, panel, sums);
      }
      finish(i, count, j, sums);
    }
  }

 private:
  /// A thread copies its columns of b, so that they lie together in the nearest cache.
  static constexpr int panel_depth = Team<Space>::size == 1 ? 2048 : 4;

  template <Form Kind>
  ISOKERN_INLINE static void copy_panel(const Lines<T>& b, int first, int end, int j,
                                        [[maybe_unused]] int last_j, Sums* panel) {
    if constexpr (Kind == Form::a_bt) {
      for (int lane = 0; lane < lanes; ++lane) {
        const T* const line = b[min(j + lane, last_j)];
        for (int k = first; k < end; ++k) panel[k - first][lane] = line[k];
      }
    } else {
      for (int k = first; k < end; ++k) panel[k - first] = load_wide<lanes>(b[k] + j);
    }
  }

  template <Form Kind>
  ISOKERN_INLINE static void add(const Lines<T> a, int first, int end, int i, int count,
                                 const Sums* panel, Run& sums) {
    const T* lines[run];
    int places[run];
    T totals[run][lanes];
    ISOKERN_FLATTEN
    for (int n = 0; n < run; ++n) {
      places[n] = i + min(n, count - 1);
      lines[n] = Kind == Form::at_b ? nullptr : a[places[n]];
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) totals[n][lane] = sums[n][lane];
    }
    for (int k = first; k < end; ++k, ++panel) {
      const T* const line = Kind == Form::at_b ? a[k] : nullptr;
      ISOKERN_FLATTEN
      for (int n = 0; n < run; ++n) {
        const T of_a = Kind == Form::at_b ? line[places[n]] : lines[n][k];
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) add_product(totals[n][lane], of_a, (*panel)[lane]);
      }
    }
    ISOKERN_FLATTEN
    for (int n = 0; n < run; ++n) {
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) sums[n][lane] = totals[n][lane];
    }
  }
};

}  // namespace isokern::backend
