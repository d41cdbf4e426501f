// Writes the caller's arrays once all pixels have withdrawn.
#pragma once

#include "core/src/smooth/cascade/grids.hpp"
#include "core/src/smooth/frame.hpp"

namespace isokern::detail::smooth::cascade {

template <class Space, class T>
struct WriteResults {
  /// Few rows, so that a warp which goes down the columns still reads neighbouring values.
  static constexpr int rows = 8;
  static constexpr int columns = 128;
  static constexpr int registers = sizeof(T) == sizeof(float) ? 48 : 64;
  static constexpr bool fuses = true;

  struct Pixel {
    PixelState<T> state;
    Estimate<T, most_layers> estimate;
  };

  Frame<T> frame;
  PixelGrid<T> pixels;
  /// A pixel of this depth has exactly this radius.
  T deepest;
  T max_radius;
  NoiseByDepth<T> noise{};
  TileCover cover{pixels.rows, pixels.columns, rows, columns};

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team) const {
    const std::int64_t top = cover.top(team.index());
    const std::int64_t left = cover.left(team.index());
    backend::for_each_cell<rows, columns>(
        team, frame.out.is_column_major(), backend::CellRange::within(pixels.rows, top, rows),
        backend::CellRange::within(pixels.columns, left, columns),
        [&](int r, int c) { return read(pixels.index(top + r, left + c)); },
        [&](int r, int c, const Pixel& pixel) { write(top + r, left + c, pixel); });
  }

  ISOKERN_INLINE Pixel read(std::int64_t index) const {
    const auto for_error = [&](int layer) {
      return frame.error.data != nullptr ? pixels.layers[layer][index] : 0;
    };
    return {pixels.states[index],
            {pixels.layers[net_layer][index], for_error(gross_layer), for_error(seen_layer)}};
  }

  ISOKERN_INLINE void write(std::int64_t row, std::int64_t column, const Pixel& pixel) const {
    const bool is_valid = pixel.state.is_valid();
    const auto if_valid = [&](T value) { return is_valid ? value : backend::not_a_number<T>; };
    const T depth = is_valid ? pixel.state.depth() : 0;
    frame.out(row, column) = if_valid(pixel.estimate.net);
    if (frame.error.data != nullptr)
      frame.error(row, column) = if_valid(noise.at(depth) * pixel.estimate.lone_error());
    if (frame.radius.data != nullptr)
      frame.radius(row, column) =
          if_valid(depth == deepest ? max_radius : of_disc(noise.at(depth)));
  }
};

}  // namespace isokern::detail::smooth::cascade
