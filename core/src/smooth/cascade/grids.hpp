// What the cascade keeps between its kernels. All of it is row-major, so that the order of each sum
// is the same for any layout of the caller's arrays.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/src/smooth/cascade/formulas.hpp"

namespace isokern::detail::smooth::cascade {

/// Its layers are the members of an Estimate, or what is summed to make them.
template <class T>
struct Grid {
  T* layers[most_layers];
  std::int64_t rows;
  std::int64_t columns;

  ISOKERN_INLINE std::int64_t index(std::int64_t row, std::int64_t column) const {
    return row * columns + column;
  }
};

/// A pixel's exposure while it pools, minus its depth once it has withdrawn, or NaN if left out.
template <class T>
struct PixelState {
  T value;

  ISOKERN_INLINE static PixelState withdrawn_at(T depth) { return {-depth}; }
  ISOKERN_INLINE bool is_valid() const { return !backend::is_nan(value); }
  ISOKERN_INLINE bool pools() const { return value > 0; }
  ISOKERN_INLINE T exposure() const { return value; }
  ISOKERN_INLINE T depth() const { return -value; }
};

/// After level 0, the knots tell all about a pixel that pools. So its estimate is written again
/// only when it withdraws.
template <class T>
struct PixelGrid : Grid<T> {
  PixelState<T>* states;
};

/// The knots of one level along one axis. Knot k lies at pixel (k - 1) 2^level.
///
/// Each block of pixels is summed apart, into a part for each knot that it touches. The size of a
/// block fixes the order of the sums, so it is the same on every backend.
struct KnotAxis {
  static constexpr int most_block_bits = 5;
  static constexpr int longest_block = 1 << most_block_bits;

  std::int64_t pixels;
  int level;
  int block_bits = most_block_bits;

  ISOKERN_INLINE int block() const { return 1 << block_bits; }
  ISOKERN_INLINE std::int64_t first_knot_of(std::int64_t pixel) const { return pixel >> level; }
  ISOKERN_INLINE std::int64_t knots() const { return first_knot_of(pixels - 1) + taps; }
  ISOKERN_INLINE int parts_in_block() const { return ((block() - 1) >> level) + taps; }
  ISOKERN_INLINE std::int64_t parts() const { return part(knots() - 1, last_block()) + 1; }

  ISOKERN_INLINE std::int64_t part(std::int64_t knot, std::int64_t of_block) const {
    return of_block * parts_in_block() + knot - first_knot_of(of_block << block_bits);
  }

  ISOKERN_INLINE std::int64_t last_block() const { return (pixels - 1) >> block_bits; }
  ISOKERN_INLINE std::int64_t first_block_of(std::int64_t knot) const {
    return backend::max<std::int64_t>(knot - (taps - 1), 0) << level >> block_bits;
  }
  ISOKERN_INLINE std::int64_t last_block_of(std::int64_t knot) const {
    return backend::min((((knot + 1) << level) - 1) >> block_bits, last_block());
  }
};

/// Rectangles that cover a grid, one for each team.
class TileCover {
 public:
  TileCover(std::int64_t rows, std::int64_t columns, int tile_rows, int tile_columns)
      : tile_rows_(tile_rows),
        tile_columns_(tile_columns),
        down_(backend::divide_up(rows, tile_rows)),
        across_(backend::divide_up(columns, tile_columns)) {}

  std::int64_t tiles() const { return std::int64_t{down_} * across_; }

  ISOKERN_INLINE std::int64_t top(std::int64_t tile) const {
    return std::int64_t{static_cast<unsigned>(tile) / across_} * tile_rows_;
  }
  ISOKERN_INLINE std::int64_t left(std::int64_t tile) const {
    return std::int64_t{static_cast<unsigned>(tile) % across_} * tile_columns_;
  }

 private:
  int tile_rows_;
  int tile_columns_;
  /// A launch has fewer than 2^31 teams, and a GPU is slow to divide longer numbers.
  unsigned down_;
  unsigned across_;
};

}  // namespace isokern::detail::smooth::cascade
