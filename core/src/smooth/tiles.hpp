// Tiles of an image with a halo in scratch memory, and box sums over them.
#pragma once

#include <cstdint>

#include "backends/math.hpp"
#include "backends/pack.hpp"
#include "backends/team.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail {

/// The greatest half-width that fits a tile's halo.
inline constexpr int max_tiled_radius = 8;
inline constexpr int halo = max_tiled_radius;
inline constexpr int tile_rows = 32;
inline constexpr int tile_columns = 64;
inline constexpr int patch_rows = tile_rows + 2 * halo;
inline constexpr int patch_columns = tile_columns + 2 * halo;
/// A thread works on a strip of pixels one above the other, whose boxes share most of their rows.
inline constexpr int strip_rows = 8;

/// A tile and its halo.
template <class Value>
struct Patch {
  Value at[patch_rows][patch_columns];
};

inline std::int64_t tile_count(std::int64_t rows, std::int64_t columns) {
  return backend::divide_up(rows, tile_rows) * backend::divide_up(columns, tile_columns);
}

/// The tile of one team.
template <class Space>
class Tile {
 public:
  using Team = backend::Team<Space>;
  static constexpr int lanes = backend::Traits<Space>::strip_columns;

  template <class T>
  ISOKERN_INLINE Tile(const Team& team, const Matrix<T>& image) : rank_(team.rank()) {
    const std::int64_t across = backend::divide_up(image.columns, tile_columns);
    top = team.index() / across * tile_rows;
    left = team.index() % across * tile_columns;
    above_ = reach(top, halo);
    before_ = reach(left, halo);
    rows = reach(image.rows - top, tile_rows + halo);
    columns = reach(image.columns - left, tile_columns + halo);
  }

  std::int64_t top;
  std::int64_t left;
  /// How far the image goes on from the tile's corner, up to the end of the halo.
  int rows;
  int columns;

  /// Whether the whole patch lies inside the image.
  ISOKERN_INLINE bool is_interior() const {
    return above_ + before_ + rows + columns == patch_rows + patch_columns;
  }

  /// Positions count from the tile's corner, so the halo starts at -halo.
  ISOKERN_INLINE bool contains(int row, int column) const {
    return (row >= -above_) & (row < rows) & (column >= -before_) & (column < columns);
  }

  /// The pixels of a box that lie inside the image.
  ISOKERN_INLINE int area(int row, int column, int radius) const {
    return (backend::min(row + radius + 1, rows) - backend::max(row - radius, -above_)) *
           (backend::min(column + radius + 1, columns) - backend::max(column - radius, -before_));
  }

  /// Shares visit(row, column) over the patch among the team.
  template <class Visit>
  ISOKERN_INLINE void for_each_in_patch(const Visit& visit) const {
    constexpr int across = Team::size > 1 ? 16 : 1;
    constexpr int down = Team::size / across;
    static_assert(patch_rows % down == 0 && patch_columns % across == 0);
    ISOKERN_UNROLL
    for (int row = -halo; row < tile_rows + halo; row += down) {
      ISOKERN_UNROLL
      for (int column = -halo; column < tile_columns + halo; column += across) {
        visit(row + rank_ / across, column + rank_ % across);
      }
    }
  }

  /// Fills a patch with convert(pixel), and zeros outside the image.
  template <class Value, class T, class Convert>
  ISOKERN_INLINE void load(Patch<Value>& patch, const Matrix<T>& image,
                           const Convert& convert) const {
    const T* corner = &image(top, left);
    if (is_interior() && image.column_stride == 1) {
      for_each_in_patch([&](int row, int column) {
        patch.at[halo + row][halo + column] = convert(corner[row * image.row_stride + column]);
      });
    } else {
      for_each_in_patch([&](int row, int column) {
        patch.at[halo + row][halo + column] =
            contains(row, column) ? convert(corner[image.offset(row, column)]) : Value{};
      });
    }
  }

  /// Shares visit(row, column) over the corners of the strips among the team.
  template <class Visit>
  ISOKERN_INLINE void for_each_strip(const Visit& visit) const {
    constexpr int across = tile_columns / lanes;
    for (int strip = rank_; strip < tile_rows / strip_rows * across; strip += Team::size) {
      const int row = strip / across * strip_rows;
      const int column = strip % across * lanes;
      if (row < rows && column < columns) visit(row, column);
    }
  }

  /// Calls visit(j, lane) for the pixels of a strip that lie inside the image.
  template <class Visit>
  ISOKERN_INLINE void for_each_in_strip(int row, int column, const Visit& visit) const {
    const int width = lanes == 1 ? 1 : backend::min(lanes, columns - column);
    ISOKERN_UNROLL
    for (int j = 0; j < strip_rows; ++j) {
      if (row + j >= rows) break;
      for (int lane = 0; lane < width; ++lane) visit(j, lane);
    }
  }

 private:
  ISOKERN_INLINE static int reach(std::int64_t available, int wanted) {
    return static_cast<int>(backend::min<std::int64_t>(available, wanted));
  }

  int rank_;
  int above_;
  int before_;
};

/// The boxes around a strip's pixels, growing a ring at a time. Nothing is ever subtracted, so a
/// bright pixel disturbs no box but those that hold it, and a box of zeros sums to zero.
template <class Value, int Lanes>
class GrowingBoxes {
 public:
  using Pack = backend::Pack<Value, Lanes>;

  ISOKERN_INLINE GrowingBoxes(const Patch<Value>& patch, int row, int column)
      : patch_(patch), row_(row), centre_(halo + column) {}

  /// Call with radius 0, 1, 2 and so on.
  ISOKERN_INLINE void grow_to(int radius) {
    ISOKERN_UNROLL
    for (int i = halo - radius; i < halo + strip_rows + radius; ++i) {
      const Value* centre = &patch_.at[row_ + i][centre_];
      const bool is_new = radius == 0 || i == halo - radius || i == halo + strip_rows + radius - 1;
      if (is_new) {
        ISOKERN_SIMD
        for (int lane = 0; lane < Lanes; ++lane) row_sums_[i][lane] = centre[lane];
      }
      ISOKERN_UNROLL
      for (int u = is_new ? 1 : radius; u <= radius; ++u) {
        ISOKERN_SIMD
        for (int lane = 0; lane < Lanes; ++lane)
          row_sums_[i][lane] += centre[lane - u] + centre[lane + u];
      }
    }
  }

  /// The sums around the pixels in row j of the strip, at the radius last grown to.
  ISOKERN_INLINE Pack sums(int j, int radius) const {
    Pack total = row_sums_[halo + j - radius];
    ISOKERN_UNROLL
    for (int v = 1 - radius; v <= radius; ++v) total += row_sums_[halo + j + v];
    return total;
  }

 private:
  const Patch<Value>& patch_;
  int row_;
  int centre_;
  Pack row_sums_[strip_rows + 2 * halo];
};

}  // namespace isokern::detail
