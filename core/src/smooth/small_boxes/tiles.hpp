// Tiles of an image with a halo in scratch memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "backends/kernel.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail::smooth {

/// The greatest half-width that fits a tile's halo.
inline constexpr int max_tiled_radius = 8;
inline constexpr int halo = max_tiled_radius;
/// A thread works on a strip of pixels one above the other, whose boxes share most of their rows.
inline constexpr int strip_rows = 8;

/// The tile of one team.
template <class Space>
class Tile {
 public:
  using Team = backend::Team<Space>;
  static constexpr int lanes = backend::Tuning<Space>::Smooth::strip_columns;
  static constexpr int tile_rows = backend::Tuning<Space>::Smooth::tile_rows;
  static constexpr int tile_columns = backend::Tuning<Space>::Smooth::tile_columns;
  static constexpr int patch_rows = tile_rows + 2 * halo;
  static constexpr int patch_columns = tile_columns + 2 * halo;
  /// Neighbouring cells of the patch that a thread reads at once.
  static constexpr int patch_run = lanes == 1 ? 1 : patch_columns / 3;

  /// A tile and its halo.
  template <class Value>
  struct Patch {
    Value at[patch_rows][patch_columns];
  };
  /// One row of a strip.
  template <class Value>
  using Row = backend::Pack<Value, lanes>;

  static std::int64_t count(std::int64_t image_rows, std::int64_t image_columns) {
    return backend::divide_up(image_rows, tile_rows) *
           backend::divide_up(image_columns, tile_columns);
  }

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

  /// Shares visit(row, column) among the team, over the patch's runs of `Run` cells.
  template <int Run, class Visit>
  ISOKERN_INLINE void for_each_in_patch(const Visit& visit) const {
    constexpr int across = Team::size < 16 ? Team::size : 16;
    constexpr int down = Team::size / across;
    static_assert(patch_rows % down == 0 && patch_columns % (across * Run) == 0);
    ISOKERN_UNROLL
    for (int row = -halo; row < tile_rows + halo; row += down) {
      ISOKERN_UNROLL
      for (int column = -halo; column < tile_columns + halo; column += across * Run) {
        visit(row + rank_ / across, column + rank_ % across * Run);
      }
    }
  }

  /// Reads a run that may leave the image, where it is zero. `IsInside` promises that it does not,
  /// and that the image's rows lie together.
  template <int Run, bool IsInside, class T>
  ISOKERN_INLINE auto read_run(const Matrix<T>& image, T* corner, int row, int column) const {
    backend::Pack<std::remove_const_t<T>, Run> run;
    if (IsInside) {
      ISOKERN_SIMD
      for (int lane = 0; lane < Run; ++lane)
        run[lane] = corner[row * image.row_stride + column + lane];
    } else {
      run = {};
      const int end = contains(row, 0) ? backend::min(Run, columns - column) : 0;
      const int begin = backend::max(-before_ - column, 0);
      if (Run == 1 || image.column_stride != 1) {
        for (int lane = 0; lane < Run; ++lane) {
          if (lane >= begin && lane < end) run[lane] = corner[image.offset(row, column + lane)];
        }
      } else {
        ISOKERN_SIMD
        for (int lane = begin; lane < end; ++lane)
          run[lane] = corner[row * image.row_stride + column + lane];
      }
    }
    backend::prefetch<Run>(corner, (row + 2) * image.row_stride + column);
    return run;
  }

  /// Calls use(row, column, run) for this thread's runs of the patch.
  template <class T, class Use>
  ISOKERN_INLINE void read_patch(const Matrix<T>& image, const Use& use) const {
    T* corner = &image(top, left);
    if (is_interior() && image.column_stride == 1) {
      for_each_in_patch<patch_run>([&](int row, int column) {
        use(row, column, read_run<patch_run, true>(image, corner, row, column));
      });
    } else {
      for_each_in_patch<patch_run>([&](int row, int column) {
        use(row, column, read_run<patch_run, false>(image, corner, row, column));
      });
    }
  }

  /// Fills a patch with convert(pixel), and zeros outside the image.
  template <class Value, class T, class Convert>
  ISOKERN_INLINE void load(Patch<Value>& patch, const Matrix<T>& image,
                           const Convert& convert) const {
    read_patch(image, [&](int row, int column, const auto& run) {
      ISOKERN_SIMD
      for (int lane = 0; lane < patch_run; ++lane)
        patch.at[halo + row][halo + column + lane] = convert(run[lane]);
    });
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

  /// Calls visit(j) for the rows of a strip that lie inside the image.
  template <class Visit>
  ISOKERN_INLINE void for_each_row(int row, const Visit& visit) const {
    ISOKERN_UNROLL
    for (int j = 0; j < strip_rows; ++j) {
      if (row + j >= rows) break;
      visit(j);
    }
  }

  /// Row j of a strip, with zeros past the image's last column.
  template <class T>
  ISOKERN_INLINE auto read(const Matrix<T>& image, int row, int column, int j) const {
    const T* from = &image(top + row, left + column) + j * image.row_stride;
    backend::prefetch<lanes>(from, strip_rows * image.row_stride);
    if (is_whole_row(image, column)) return backend::load_wide<lanes>(from);
    return backend::load_some<lanes>(from, 0, image.column_stride, columns - column);
  }

  template <class T>
  ISOKERN_INLINE void write(const Matrix<T>& image, int row, int column, int j,
                            const Row<T>& values) const {
    T* to = &image(top + row, left + column) + j * image.row_stride;
    backend::prefetch<lanes>(to, strip_rows * image.row_stride);
    if (is_whole_row(image, column)) {
      backend::store_wide(to, values);
    } else {
      backend::store_some(to, 0, image.column_stride, columns - column, values);
    }
  }

 private:
  template <class T>
  ISOKERN_INLINE bool is_whole_row(const Matrix<T>& image, int column) const {
    return lanes == 1 || (image.column_stride == 1 && column + lanes <= columns);
  }

  ISOKERN_INLINE static int reach(std::int64_t available, int wanted) {
    return static_cast<int>(backend::min<std::int64_t>(available, wanted));
  }

  int rank_;
  int above_;
  int before_;
};

}  // namespace isokern::detail::smooth
