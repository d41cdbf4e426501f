#pragma once

#include "core/src/smooth/cascade/grids.hpp"

namespace isokern::detail::smooth::cascade {

/// Joins the parts of each knot, and takes the ratios.
template <class T, int Layers>
struct KnotSums {
  using Sums = backend::Pack<T, Layers>;

  KnotAxis down;
  KnotAxis across;
  Grid<T> parts;
  /// Only its seen layer is read. At level 1 it has none, and the knots have theirs already.
  Grid<T> knots_before;
  Grid<T> knots;

  /// Whether a knot has parts in 16 rows of blocks or more.
  bool has_many_parts() const { return down.level >= down.block_bits + 2; }

  /// Over every `step`-th of the knot's rows of parts, from the `first` on.
  ISOKERN_INLINE Sums join(std::int64_t row, std::int64_t column, int first, int step) const {
    Sums sums{};
    for (std::int64_t y = down.first_block_of(row) + first; y <= down.last_block_of(row);
         y += step) {
      Sums along_row{};
      for (std::int64_t x = across.first_block_of(column); x <= across.last_block_of(column); ++x) {
        const std::int64_t part = parts.index(down.part(row, y), across.part(column, x));
        ISOKERN_FLATTEN
        for (int layer = 0; layer < Layers; ++layer) along_row[layer] += parts.layers[layer][part];
      }
      sums += along_row;
    }
    return sums;
  }

  ISOKERN_INLINE void settle(std::int64_t row, std::int64_t column, const Sums& sums) const {
    const T seen = down.level > 1 ? mean_exposure(row, column) : 0;
    const std::int64_t index = knots.index(row, column);
    if (down.level > 1) knots.layers[seen_layer][index] = seen;
    ISOKERN_FLATTEN
    for (int layer = net_layer; layer < Layers; ++layer)
      knots.layers[layer][index] = sums[layer] * reciprocal(sums[seen_layer]);
  }

  /// A spline is exactly the sum of five that are half as wide.
  ISOKERN_INLINE T mean_exposure(std::int64_t row, std::int64_t column) const {
    constexpr T weights[] = {0.0625, 0.25, 0.375, 0.25, 0.0625};
    T mean = 0;
    ISOKERN_FLATTEN
    for (int i = 0; i < 5; ++i) {
      const std::int64_t y = 2 * row - 3 + i;
      if (y < 0 || y >= knots_before.rows) continue;
      const T* from = knots_before.layers[seen_layer] + knots_before.index(y, 0);
      T along_row = 0;
      ISOKERN_FLATTEN
      for (int j = 0; j < 5; ++j) {
        const std::int64_t x = 2 * column - 3 + j;
        backend::add_product(along_row, weights[j],
                             x >= 0 && x < knots_before.columns ? from[x] : 0);
      }
      backend::add_product(mean, weights[i], along_row);
    }
    return mean;
  }
};

/// A thread to a knot.
template <class Space, class T, int Layers>
struct SettleKnots {
  static constexpr int rows = 8;
  static constexpr int columns = 32;
  static constexpr bool fuses = true;

  KnotSums<T, Layers> sums;
  TileCover cover{sums.knots.rows, sums.knots.columns, rows, columns};

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team) const {
    const std::int64_t top = cover.top(team.index());
    const std::int64_t left = cover.left(team.index());
    backend::visit_cells<rows, columns>(
        team,
        [&](int r, int c) { sums.settle(top + r, left + c, sums.join(top + r, left + c, 0, 1)); },
        backend::CellRange::within(sums.knots.rows, top, rows),
        backend::CellRange::within(sums.knots.columns, left, columns));
  }
};

/// Deep levels have few knots with many parts, so threads share each as interleaved chains.
template <class Space, class T, int Layers>
struct SettleWideKnots {
  using Sums = typename KnotSums<T, Layers>::Sums;
  static constexpr int chains = 32;
  static constexpr int columns = 8;
  static constexpr bool fuses = true;

  struct Scratch {
    Sums of[chains][columns];
  };

  KnotSums<T, Layers> sums;
  TileCover cover{sums.knots.rows, sums.knots.columns, 1, columns};

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& scratch) const {
    const std::int64_t row = cover.top(team.index());
    const std::int64_t left = cover.left(team.index());
    const auto across = backend::CellRange::within(sums.knots.columns, left, columns);
    backend::visit_cells<chains, columns>(
        team,
        [&](int chain, int c) { scratch.of[chain][c] = sums.join(row, left + c, chain, chains); },
        {0, chains}, across);
    team.barrier();
    for (int c = team.rank(); c < across.end; c += backend::Team<Space>::size) {
      Sums total{};
      for (const auto& chain : scratch.of) total += chain[c];
      sums.settle(row, left + c, total);
    }
  }
};

}  // namespace isokern::detail::smooth::cascade
