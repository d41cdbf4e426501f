// The pass that finds the norm of small boxes, and divides the image by it.
#pragma once

#include <type_traits>

#include "core/src/smooth/small_boxes/box_frame.hpp"
#include "core/src/smooth/small_boxes/tiles.hpp"

namespace isokern::detail::smooth {

/// Each box marks its four corners in a difference array, whose running sums are the norm. They are
/// fixed-point integers, so the order of arrival changes nothing.
template <class Space, class T>
struct SumNorm {
  using Team = backend::Team<Space>;
  using Fixed = std::conditional_t<std::is_same_v<T, float>, unsigned, unsigned long long>;
  /// In each quadrant around a pixel, the k-th nearest box that reaches it holds at least k valid
  /// pixels. So a norm is under 4 (1 + 1/2 + ... + 1/81) < 2^5.
  static constexpr Fixed one = Fixed{1} << (8 * sizeof(Fixed) - 5);
  static constexpr int registers = 40;
  static constexpr int lanes = Tile<Space>::lanes;
  static constexpr int run = Tile<Space>::patch_run;
  static constexpr int tile_rows = Tile<Space>::tile_rows;
  static constexpr int tile_columns = Tile<Space>::tile_columns;
  /// A run of boxes is marked as one, so it needs room beside the tile; a single box is clipped.
  static constexpr int margin = run > 1 ? 2 * halo : 0;
  static constexpr int pitch = tile_columns + 2 * margin + 1;
  using Boxes = backend::Pack<Box, run>;

  struct Scratch {
    Fixed at[(tile_rows + 1) * pitch];
  };

  BoxFrame<T> frame;
  Matrix<Box> boxes;
  Matrix<T> shares;

  ISOKERN_INLINE static void mark(const Team& team, Scratch& marks, int row, int column,
                                  const Boxes& read) {
    backend::Pack<Fixed, run> weights;
    int least = invalid_radius;
    int greatest = 0;
    for (int lane = 0; lane < run; ++lane) {
      least = backend::min(least, radius_of(read[lane]));
      greatest =
          backend::max(greatest, run == 1 || count_of(read[lane]) > 0 ? radius_of(read[lane]) : 0);
    }
    for (int radius = least; radius <= (run == 1 ? least : greatest); ++radius) {
      const int top = backend::max(row - radius, 0) * pitch + margin;
      const int bottom = backend::min(row + radius + 1, tile_rows) * pitch + margin;
      const int left = backend::max(column - radius, -margin);
      const int right = backend::min(column + radius + 1, tile_columns + margin);
      if (top >= bottom || left >= right || (run == 1 && count_of(read[0]) == 0)) continue;
      ISOKERN_SIMD
      for (int lane = 0; lane < run; ++lane) {
        const int count = count_of(read[lane]);
        const T weight = static_cast<T>(one) / static_cast<T>(backend::max(count, 1)) + T{0.5};
        weights[lane] = static_cast<std::make_signed_t<Fixed>>(
            ((radius_of(read[lane]) == radius) & (count > 0)) ? weight : 0);
      }
      const auto add = [&](int corner, int sign) {
        ISOKERN_SIMD
        for (int lane = 0; lane < run; ++lane)
          team.add(marks.at[corner + lane], sign > 0 ? weights[lane] : -weights[lane]);
      };
      add(top + left, 1);
      add(bottom + left, -1);
      add(top + right, -1);
      add(bottom + right, 1);
    }
  }

  ISOKERN_INLINE void mark_all(const Team& team, const Tile<Space>& tile, Scratch& marks) const {
    Boxes read[Tile<Space>::patch_rows * Tile<Space>::patch_columns / run / Team::size];
    int next = 0;
    tile.read_patch(boxes,
                    [&](int /*row*/, int /*column*/, const Boxes& found) { read[next++] = found; });
    for (int cell = team.rank(); cell < (tile_rows + 1) * pitch; cell += Team::size)
      marks.at[cell] = 0;
    team.barrier();
    next = 0;
    tile.template for_each_in_patch<run>(
        [&](int row, int column) { mark(team, marks, row, column, read[next++]); });
  }

  ISOKERN_INLINE void write_strip(const Tile<Space>& tile, const Scratch& marks, int row,
                                  int column) const {
    backend::Pack<T, lanes> pixels[strip_rows];
    tile.for_each_row(row, [&](int j) { pixels[j] = tile.read(frame.image, row, column, j); });
    const Fixed* const cells = marks.at + margin + column;
    backend::Pack<Fixed, lanes> running{};
    for (int above = 0; above < row; ++above) {
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) running[lane] += cells[above * pitch + lane];
    }
    tile.for_each_row(row, [&](int j) {
      backend::Pack<T, lanes> norms;
      backend::Pack<T, lanes> parts;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        running[lane] += cells[(row + j) * pitch + lane];
        const T norm = static_cast<T>(running[lane]) / static_cast<T>(one);
        const T pixel = pixels[j][lane];
        const T share = pixel / (norm == 0 ? T{1} : norm);
        norms[lane] = backend::is_nan(pixel) ? pixel : norm;
        parts[lane] = backend::is_nan(pixel) ? T{0} : share;
      }
      if (frame.norm.data != nullptr) tile.write(frame.norm, row, column, j, norms);
      tile.write(shares, row, column, j, parts);
    });
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& marks) const {
    const Tile<Space> tile(team, frame.image);
    mark_all(team, tile, marks);
    team.barrier();
    for (int row = team.rank(); row < tile_rows; row += Team::size) {
      Fixed running = 0;
      ISOKERN_UNROLL
      for (int column = 0; column < margin + tile_columns; ++column) {
        running += marks.at[row * pitch + column];
        marks.at[row * pitch + column] = running;
      }
    }
    team.barrier();
    tile.for_each_strip([&](int row, int column) { write_strip(tile, marks, row, column); });
  }
};

}  // namespace isokern::detail::smooth
