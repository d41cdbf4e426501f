// Two-dimensional running sums of unsigned integers. They wrap around, which does no harm: the sum
// over a rectangle is right whenever it fits.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail::smooth {

/// Columns are cut into bands of rows, so that there is work for many threads.
struct Bands {
  std::int64_t height;
  std::int64_t count;

  explicit Bands(std::int64_t rows)
      : height(std::max<std::int64_t>(64, backend::divide_up(rows, 128))),
        count(backend::divide_up(rows, height)) {}
};

/// Sums down the columns of each band. The first pass keeps only the bands' totals; the second
/// starts each band from the totals above it, and fills the table.
template <class Space, class Cell, class Source, bool Fills>
struct ScanColumns {
  static constexpr int lanes = backend::Tuning<Space>::Smooth::scan_columns;
  static constexpr int depth = backend::Tuning<Space>::Smooth::strip_depth;

  Matrix<Cell> table;
  Source source;
  Bands bands;
  Cell* totals;

  ISOKERN_INLINE std::int64_t strips() const { return backend::divide_up(table.columns, lanes); }

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    const std::int64_t columns = table.columns;
    const std::int64_t band = item / strips();
    const std::int64_t left = (item - band * strips()) * lanes;
    const int width =
        lanes == 1 ? 1 : static_cast<int>(backend::min<std::int64_t>(lanes, columns - left));
    const Source read = source;
    backend::Pack<Cell, lanes> running{};
    for (std::int64_t above = 0; Fills && above < band; ++above) {
      ISOKERN_SIMD
      for (int lane = 0; lane < width; ++lane)
        running[lane] += totals[above * columns + left + lane];
    }
    const std::int64_t end = backend::min(table.rows, (band + 1) * bands.height);
    for (std::int64_t row = band * bands.height; row < end; row += depth) {
      // All reads come before any write, so that they are in flight together.
      backend::Pack<Cell, lanes> cells[depth];
      ISOKERN_UNROLL
      for (int j = 0; j < depth; ++j) {
        const std::int64_t first = backend::min(row + j, end - 1) * columns + left;
        ISOKERN_SIMD
        for (int lane = 0; lane < width; ++lane) cells[j][lane] = read(first + lane);
      }
      ISOKERN_UNROLL
      for (int j = 0; j < depth; ++j) {
        if (row + j >= end) break;
        Cell* const to = table.data + (row + j) * columns + left;
        ISOKERN_SIMD
        for (int lane = 0; lane < width; ++lane) {
          running[lane] += cells[j][lane];
          if (Fills) to[lane] = running[lane];
        }
      }
    }
    for (int lane = 0; !Fills && lane < width; ++lane)
      totals[band * columns + left + lane] = running[lane];
  }
};

/// Sums along each row in place, a warp to a row.
template <class Space, class Cell, class Finish>
struct ScanRows {
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  static constexpr int depth = backend::Tuning<Space>::Smooth::strip_depth;

  Matrix<Cell> table;
  Finish finish;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, std::int64_t item) const {
    const std::int64_t columns = table.columns;
    const auto lane = static_cast<int>(item % warp);
    Cell* const row = table.data + item / warp * columns;
    Cell carry = 0;
    for (std::int64_t first = lane; first - lane < columns; first += std::int64_t{warp} * depth) {
      Cell cells[depth];
      ISOKERN_UNROLL
      for (std::int64_t j = 0; j < depth; ++j)
        cells[j] = first + j * warp < columns ? row[first + j * warp] : 0;
      ISOKERN_UNROLL
      for (std::int64_t j = 0; j < depth; ++j) {
        Cell total;
        const Cell running = backend::warp_scan(team, cells[j], lane, total);
        if (first + j * warp < columns) row[first + j * warp] = finish(carry + running);
        carry += total;
      }
    }
  }
};

struct Unchanged {
  template <class Cell>
  ISOKERN_INLINE Cell operator()(Cell cell) const {
    return cell;
  }
};

/// The cells that `totals` below must have room for.
inline std::int64_t summed_area_totals(std::int64_t rows, std::int64_t columns) {
  return (Bands(rows).count - 1) * columns;
}

/// table(y, x) = finish(the sum of source(index) over all cells up to row y and column x). The
/// table is dense and row-major, and `source` may read it.
template <class Space, class Cell, class Source, class Finish = Unchanged>
void fill_summed_area(const Space& exec, const char* label, const Matrix<Cell>& table,
                      const Source& source, Cell* totals, const Finish& finish = {}) {
  const Bands bands(table.rows);
  const ScanColumns<Space, Cell, Source, false> add_bands{table, source, bands, totals};
  backend::for_each(exec, label, (bands.count - 1) * add_bands.strips(), add_bands);
  backend::for_each(exec, label, bands.count * add_bands.strips(),
                    ScanColumns<Space, Cell, Source, true>{table, source, bands, totals});
  backend::for_each(exec, label, table.rows * backend::Tuning<Space>::warp_size,
                    ScanRows<Space, Cell, Finish>{table, finish});
}

}  // namespace isokern::detail::smooth
