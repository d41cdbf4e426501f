// Loops of a team over the cells of a two-dimensional tile.
#pragma once

#include <cstdint>

#include "backends/kernel/backend.hpp"

namespace isokern::backend {

/// The rows or columns of a tile from `first` up to, and without, `end`.
struct CellRange {
  int first;
  int end;

  /// Those that lie in [0, extent), if the tile has `size` of them from `start` on.
  ISOKERN_INLINE static CellRange within(std::int64_t extent, std::int64_t start, int size) {
    const auto clamped = [&](std::int64_t place) {
      return static_cast<int>(min<std::int64_t>(max<std::int64_t>(place, 0), size));
    };
    return {clamped(-start), clamped(extent - start)};
  }
  ISOKERN_INLINE bool holds(int place) const { return (place >= first) & (place < end); }
};

/// Calls use(row, column, read(row, column)) once for each cell in both ranges.
///
/// Neighbouring threads take neighbouring columns. Each takes a run of rows, so that the compiler
/// can share what those have in common, and does all its reads first, so that they are in flight
/// together.
template <int Rows, int Columns, class Space, class Read, class Use>
ISOKERN_INLINE void for_each_cell([[maybe_unused]] const Team<Space>& team, CellRange rows,
                                  CellRange columns, const Read& read, const Use& use) {
  if constexpr (Team<Space>::size == 1) {
    for (int row = rows.first; row < rows.end; ++row) {
      for (int column = columns.first; column < columns.end; ++column)
        use(row, column, read(row, column));
    }
  } else {
    constexpr int runs = Team<Space>::size > Columns ? Team<Space>::size / Columns : 1;
    constexpr int run = divide_up(Rows, runs);
    ISOKERN_NO_UNROLL
    for (unsigned i = team.rank(); i < runs * Columns; i += Team<Space>::size) {
      const auto column = static_cast<int>(i % Columns);
      const auto top = static_cast<int>(i / Columns * run);
      const int first = max(top, rows.first);
      const int count = columns.holds(column) ? min(top + run, rows.end) - first : 0;
      decltype(read(0, 0)) found[run] = {};
      ISOKERN_UNROLL
      for (int n = 0; n < run; ++n) {
        if (n < count) found[n] = read(first + n, column);
      }
      ISOKERN_UNROLL
      for (int n = 0; n < run && n < count; ++n) use(first + n, column, found[n]);
    }
  }
}

/// The same, with neighbouring threads down a column if that is how an array lies in memory.
template <int Rows, int Columns, class Space, class Read, class Use>
ISOKERN_INLINE void for_each_cell(const Team<Space>& team, bool is_column_major, CellRange rows,
                                  CellRange columns, const Read& read, const Use& use) {
  if (!is_column_major) return for_each_cell<Rows, Columns>(team, rows, columns, read, use);
  for_each_cell<Columns, Rows>(
      team, /*rows=*/columns, /*columns=*/rows,
      [&](int column, int row) { return read(row, column); },
      [&](int column, int row, const auto& found) { use(row, column, found); });
}

/// Calls visit(row, column), where no read is slow.
template <int Rows, int Columns, class Space, class Visit>
ISOKERN_INLINE void visit_cells(const Team<Space>& team, const Visit& visit,
                                CellRange rows = {0, Rows}, CellRange columns = {0, Columns}) {
  for_each_cell<Rows, Columns>(
      team, rows, columns, [](int, int) { return false; },
      [&](int row, int column, bool) { visit(row, column); });
}

}  // namespace isokern::backend
