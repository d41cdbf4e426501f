// Reads and surveys the caller's arrays, and runs level 0. That level has as many knots as pixels,
// so they stay in scratch memory.
#pragma once

#include "core/src/smooth/cascade/grids.hpp"
#include "core/src/smooth/inputs.hpp"

namespace isokern::detail::smooth::cascade {

template <class Space, class T, int Layers>
struct FirstLevel {
  using Team = backend::Team<Space>;
  using Range = backend::CellRange;
  using Result = InputSurvey;
  static constexpr bool fuses = true;
  static constexpr int rows = backend::Tuning<Space>::Smooth::template cascade_tile_rows<T>;
  static constexpr int columns = backend::Tuning<Space>::Smooth::cascade_tile_columns;
  /// How far a knot of level 1 reaches.
  static constexpr int halo = 3;
  static constexpr int read_rows = rows + 2 * halo;
  static constexpr int read_columns = columns + 2 * halo;
  /// The tiles start this far outside the image, so that they hold all knots of level 1. More than
  /// the 2 that this takes keeps their rows aligned.
  static constexpr int margin = 8;

  /// An odd length keeps the cells of a column in different banks.
  template <class Value>
  using Tile = Value[read_rows][read_columns + 1];

  /// The inputs are read to where prepare() finds them, and leaves what is named here.
  struct Scratch {
    Tile<T> shares;
    /// Exposure, net counts and gross counts.
    Tile<T> pixels[Layers];
    T knots[Layers][rows + 2][columns + 2];
    Tile<std::uint8_t> mask;
  };

  Frame<T> frame;
  Level<T> level;
  PixelGrid<T> pixels;
  /// Gets its seen layer.
  Grid<T> next_knots;
  TileCover cover{pixels.rows + margin + taps, pixels.columns + margin + taps, rows, columns};

  std::int64_t items() const { return cover.tiles() * Team::size; }

  ISOKERN_INLINE Result operator()(const Team& team, Scratch& scratch, backend::Share share) const {
    Result survey;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      const std::int64_t top = cover.top(item / Team::size) - margin;
      const std::int64_t left = cover.left(item / Team::size) - margin;
      survey.join(read_inputs(team, scratch, top - halo, left - halo));
      team.barrier();
      backend::visit_cells<rows + 2, columns + 2>(team, [&](int r, int c) { pool(scratch, r, c); });
      write_coarser_exposure(team, scratch, top / 2 + 1, left / 2 + 1);
      team.barrier();
      const T enough = level.least_to_go_on;
      const std::int64_t corner = pixels.index(top, left);
      backend::visit_cells<rows, columns>(
          team,
          [&](int r, int c) { take_back(scratch, r, c, corner + pixels.index(r, c), enough); },
          Range::within(pixels.rows, top, rows), Range::within(pixels.columns, left, columns));
      team.barrier();
    }
    return survey;
  }

  ISOKERN_INLINE Result read_inputs(const Team& team, Scratch& scratch, std::int64_t top,
                                    std::int64_t left) const {
    const Range down = Range::within(pixels.rows, top, read_rows);
    const Range across = Range::within(pixels.columns, left, read_columns);
    const auto read = [&](const auto& from, auto& to) {
      if (from.data == nullptr) return;
      const std::int64_t corner = from.offset(top, left);
      backend::for_each_cell<read_rows, read_columns>(
          team, from.is_column_major(), down, across,
          [&](int r, int c) { return from.data[corner + from.offset(r, c)]; },
          [&](int r, int c, auto value) { to[r][c] = value; });
    };
    read(frame.image, scratch.pixels[net_layer]);
    read(frame.exposure, scratch.pixels[seen_layer]);
    if (Layers == most_layers) read(frame.background, scratch.pixels[Layers - 1]);
    read(frame.given_radius, scratch.shares);
    read(frame.mask, scratch.mask);
    team.barrier();
    return frame.given_radius.data != nullptr ? prepare<true>(team, scratch, down, across)
                                              : prepare<false>(team, scratch, down, across);
  }

  template <bool HasRadii>
  ISOKERN_INLINE Result prepare(const Team& team, Scratch& scratch, Range down,
                                Range across) const {
    const Level<T> rule = level;
    const int has_exposure = frame.exposure.data != nullptr ? 1 : 0;
    const int has_background = frame.background.data != nullptr ? 1 : 0;
    const int lacks_mask = frame.mask.data == nullptr ? 1 : 0;
    Result survey;
    backend::visit_cells<read_rows, read_columns>(team, [&](int r, int c) {
      const T exposure = scratch.pixels[seen_layer][r][c];
      const T background = scratch.pixels[Layers - 1][r][c];
      const int mask = scratch.mask[r][c] | lacks_mask;
      const PixelInputs<T> pixel{scratch.pixels[net_layer][r][c], has_exposure != 0 ? exposure : 1,
                                 HasRadii ? scratch.shares[r][c] : 1,
                                 Layers == most_layers && has_background != 0 ? background : 0,
                                 down.holds(r) & across.holds(c) ? mask : 0};
      survey.note(pixel, SmoothMethod::cascade);
      if (HasRadii) survey.note_radius(pixel);
      const bool is_valid = pixel.is_valid();
      const T net = is_valid ? pixel.counts - pixel.background : 0;
      const T gross = is_valid ? std::fabs(pixel.counts) : 0;
      const T share = HasRadii ? rule.share_for_radius(pixel.radius)
                               : rule.share_for(Estimate<T, Layers>{net, gross, 1});
      scratch.shares[r][c] = is_valid ? share : 0;
      scratch.pixels[seen_layer][r][c] = is_valid ? pixel.exposure : 0;
      scratch.pixels[Layers - 1][r][c] = gross;
      scratch.pixels[net_layer][r][c] = net;
    });
    return survey;
  }

  /// The spline of this level over the 3 x 3 values of at(row, column).
  template <class At>
  ISOKERN_INLINE static T spline_over(const At& at) {
    const auto weigh = [](T before, T middle, T after) {
      return backend::fused_multiply_add(T{2} / 3, middle, (before + after) * (T{1} / 6));
    };
    const auto along = [&](int y) { return weigh(at(y, 0), at(y, 1), at(y, 2)); };
    return weigh(along(0), along(1), along(2));
  }

  ISOKERN_INLINE static void pool(Scratch& scratch, int r, int c) {
    const auto pooled = [&](int layer) {
      return spline_over([&](int y, int x) {
        return scratch.shares[r + 1 + y][c + 1 + x] * scratch.pixels[layer][r + 1 + y][c + 1 + x];
      });
    };
    const T seen =
        spline_over([&](int y, int x) { return scratch.pixels[seen_layer][r + 1 + y][c + 1 + x]; });
    const T net = pooled(net_layer);
    const T gross = pooled(Layers - 1);
    const T per_exposure = reciprocal(pooled(seen_layer));
    scratch.knots[seen_layer][r][c] = seen;
    scratch.knots[net_layer][r][c] = net * per_exposure;
    scratch.knots[Layers - 1][r][c] = gross * per_exposure;
  }

  /// Later levels make theirs from these knots.
  ISOKERN_INLINE void write_coarser_exposure(const Team& team, const Scratch& scratch,
                                             std::int64_t top, std::int64_t left) const {
    const auto weigh = [](const auto& at) {
      T mean = at(3) * (T{32} / 96);
      backend::add_product(mean, at(2) + at(4), T{23} / 96);
      backend::add_product(mean, at(1) + at(5), T{8} / 96);
      backend::add_product(mean, at(0) + at(6), T{1} / 96);
      return mean;
    };
    backend::visit_cells<rows / 2, columns / 2>(
        team,
        [&](int r, int c) {
          next_knots.layers[seen_layer][next_knots.index(top + r, left + c)] = weigh([&](int y) {
            return weigh([&](int x) { return scratch.pixels[seen_layer][2 * r + y][2 * c + x]; });
          });
        },
        Range::within(next_knots.rows, top, rows / 2),
        Range::within(next_knots.columns, left, columns / 2));
  }

  ISOKERN_INLINE void take_back(const Scratch& scratch, int r, int c, std::int64_t index,
                                T enough) const {
    const T share = scratch.shares[r + halo][c + halo];
    const T exposure = scratch.pixels[seen_layer][r + halo][c + halo];
    const auto take = [&](int layer, T scale) {
      const T pooled =
          spline_over([&](int y, int x) { return scratch.knots[layer][r + y][c + x]; });
      pixels.layers[layer][index] =
          blend(scratch.pixels[layer][r + halo][c + halo] * scale, pooled, share);
    };
    take(seen_layer, 1);
    take(net_layer, reciprocal(exposure));
    if (Layers == most_layers) take(Layers - 1, reciprocal(exposure));
    const T state = share < enough ? PixelState<T>::withdrawn_at(share).value : exposure;
    pixels.states[index].value = exposure > 0 ? state : backend::not_a_number<T>;
  }
};

}  // namespace isokern::detail::smooth::cascade
