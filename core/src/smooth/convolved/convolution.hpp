// The convolution of one tile, a block of taps at a time through scratch memory.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/smooth/planes/planes.hpp"

namespace isokern::detail::smooth {

/// Which offsets a pass covers: all at once, or one axis of a separable kernel.
enum class TapAxes { both, along_rows, down_columns };

struct ConvolvedTile {
  static constexpr int rows = 32;
  static constexpr int columns = 64;

  std::int64_t top;
  std::int64_t left;
};

template <class Space, TapAxes Pass>
class Convolution {
  using Team = backend::Team<Space>;
  using Tile = ConvolvedTile;
  static constexpr bool along_rows = Pass == TapAxes::along_rows;
  /// A thread's strip is `depth` pixels along the taps, so that it uses each value it reads that
  /// often, or `lanes` pixels side by side.
  static constexpr int depth = backend::Tuning<Space>::Smooth::strip_depth;
  static constexpr int lanes = backend::Tuning<Space>::Smooth::convolved_columns;
  static constexpr int strips_each = Tile::rows * Tile::columns / (depth * lanes) / Team::size;
  static constexpr int block_rows = along_rows ? 1 : Pass == TapAxes::both ? 16 : 32;
  static constexpr int block_columns = along_rows ? 64 : Pass == TapAxes::both ? 16 : 1;
  static constexpr int pitch = Tile::columns + block_columns - 1;
  static constexpr int taps = along_rows ? block_columns : block_rows;
  static constexpr int step = along_rows ? 1 : pitch;
  static_assert(depth == 1 || lanes == 1);

 public:
  struct Scratch {
    /// Each run of taps lies together.
    double weights[block_rows * block_columns];
    double values[(Tile::rows + block_rows - 1) * pitch];
  };

  ISOKERN_INLINE Convolution(const Team& team, Scratch& scratch, const Planes& planes, Tile tile)
      : team_(team), scratch_(scratch), planes_(planes), tile_(tile) {}

  ISOKERN_INLINE void add_constant(double value) {
    for (auto& strip : sums_) {
      ISOKERN_UNROLL
      for (auto& pack : strip) pack += backend::broadcast<lanes>(value);
    }
  }

  /// Adds weight(u, v) * value(index of the pixel at that offset), for offsets from `first` to
  /// `last` that lead into the image.
  template <class Weight, class Value>
  ISOKERN_INLINE void add(int first, int last, const Weight& weight, const Value& value) {
    const Span us = Pass == TapAxes::down_columns
                        ? Span{0, 1}
                        : reaching(first, last, tile_.left, Tile::columns, planes_.columns);
    const Span vs =
        along_rows ? Span{0, 1} : reaching(first, last, tile_.top, Tile::rows, planes_.rows);
    for (int v = vs.begin; v < vs.end; v += block_rows) {
      for (int u = us.begin; u < us.end; u += block_columns) {
        const int height = backend::min(block_rows, vs.end - v);
        const int width = backend::min(block_columns, us.end - u);
        team_.barrier();
        const bool has_any = stage_values(v, u, height, width, value);
        for (int i = team_.rank(); i < block_rows * block_columns; i += Team::size) {
          const int down = i % block_rows;
          const int right = i / block_rows;
          scratch_.weights[i] = down < height && right < width ? weight(u + right, v + down) : 0;
        }
        // Count images are mostly zeros, and so is the part of one that took a given level.
        if (team_.any(has_any)) multiply(along_rows ? 1 : width, along_rows ? width : height);
      }
    }
  }

  /// Calls use(index, sum) for this thread's pixels.
  template <class Use>
  ISOKERN_INLINE void for_each_sum(const Use& use) const {
    for (int s = 0; s < strips_each; ++s) {
      const Corner corner = corner_of(s);
      ISOKERN_UNROLL
      for (int j = 0; j < depth; ++j) {
        const std::int64_t row = tile_.top + corner.row + (along_rows ? 0 : j);
        const std::int64_t left = tile_.left + corner.column + (along_rows ? j : 0);
        const std::int64_t width =
            row < planes_.rows ? backend::min<std::int64_t>(lanes, planes_.columns - left) : 0;
        for (int lane = 0; lane < lanes && lane < width; ++lane)
          use(planes_.index(row, left + lane), sums_[s][j][lane]);
      }
    }
  }

  /// Goes through scratch memory, so that neighbouring threads write neighbouring pixels.
  ISOKERN_INLINE void store(double* plane) const {
    team_.barrier();
    for (int s = 0; s < strips_each; ++s) {
      const Corner corner = corner_of(s);
      ISOKERN_UNROLL
      for (int j = 0; j < depth; ++j)
        backend::store_wide(scratch_.values + corner.row * pitch + corner.column + j * step,
                            sums_[s][j]);
    }
    team_.barrier();
    constexpr int across = Team::size < Tile::columns ? Team::size : Tile::columns;
    const auto rows =
        static_cast<int>(backend::min<std::int64_t>(Tile::rows, planes_.rows - tile_.top));
    const auto columns =
        static_cast<int>(backend::min<std::int64_t>(Tile::columns, planes_.columns - tile_.left));
    for (int y = team_.rank() / across; y < rows; y += Team::size / across) {
      double* const to = plane + planes_.index(tile_.top + y, tile_.left);
      for (int x = team_.rank() % across; x < columns; x += across)
        to[x] = scratch_.values[y * pitch + x];
    }
  }

 private:
  struct Span {
    int begin;
    int end;
  };
  struct Corner {
    int row;
    int column;
  };

  ISOKERN_INLINE static Span reaching(int first, int last, std::int64_t start, int size,
                                      std::int64_t extent) {
    return {
        static_cast<int>(backend::max<std::int64_t>(first, 1 - backend::min(start + size, extent))),
        static_cast<int>(backend::min<std::int64_t>(last + 1, extent - start))};
  }

  /// Neighbouring threads lie across the taps, where they read different banks.
  ISOKERN_INLINE Corner corner_of(int s) const {
    const int strip = s * Team::size + team_.rank();
    if (along_rows) return {strip % Tile::rows, strip / Tile::rows * depth * lanes};
    constexpr int across = Tile::columns / lanes;
    return {strip / across * depth, strip % across * lanes};
  }

  /// Returns whether any that this thread staged is not zero.
  template <class Value>
  ISOKERN_INLINE bool stage_values(int v, int u, int height, int width, const Value& value) {
    const int rows = Tile::rows + height - 1;
    const int columns = Tile::columns + width - 1;
    const std::int64_t top = tile_.top + v;
    const std::int64_t left = tile_.left + u;
    const Span ys = reaching(0, rows - 1, top, 1, planes_.rows);
    const Span xs = reaching(0, columns - 1, left, 1, planes_.columns);
    const int inside_from = static_cast<int>(backend::max<std::int64_t>(-top, 0));
    const int inside_left = static_cast<int>(backend::max<std::int64_t>(-left, 0));
    const std::int64_t corner = planes_.index(top, left);
    std::int64_t has_any = 0;
    // A thread with several lanes copies whole rows, which vectorises.
    if constexpr (lanes > 1) {
      static_assert(Team::size == 1);
      for (int y = 0; y < rows; ++y) {
        double* const to = scratch_.values + std::int64_t{y} * pitch;
        const int end = y >= inside_from && y < ys.end ? xs.end : 0;
        const int begin = backend::min(inside_left, end);
        const std::int64_t from = corner + y * planes_.columns;
        for (int x = 0; x < begin; ++x) to[x] = 0;
        for (int x = begin; x < end; ++x) {
          const double staged = value(from + x);
          to[x] = staged;
          has_any |= backend::bit_cast<std::int64_t>(staged);
        }
        for (int x = backend::max(end, 0); x < columns; ++x) to[x] = 0;
      }
    } else {
      constexpr int cells = (Tile::rows + block_rows - 1) * pitch;
      constexpr int each = (cells + Team::size - 1) / Team::size;
      double staged[each];
      ISOKERN_UNROLL
      for (int i = 0; i < each; ++i) {
        const int y = (i * Team::size + team_.rank()) / pitch;
        const int x = (i * Team::size + team_.rank()) % pitch;
        const bool is_inside = y >= inside_from && y < ys.end && x >= inside_left && x < xs.end;
        staged[i] = is_inside ? value(corner + y * planes_.columns + x) : 0;
      }
      ISOKERN_UNROLL
      for (int i = 0; i < each; ++i) {
        const int cell = i * Team::size + team_.rank();
        if (cell < cells) scratch_.values[cell] = staged[i];
        has_any |= backend::bit_cast<std::int64_t>(staged[i]);
      }
    }
    return has_any != 0;
  }

  ISOKERN_INLINE void multiply(int runs, int length) {
    for (int s = 0; s < strips_each; ++s) {
      const Corner corner = corner_of(s);
      backend::Pack<double, lanes> sums[depth] = {};
      for (int run = 0; run < runs; ++run) {
        const double* weights = scratch_.weights + run * taps;
        const double* values = scratch_.values + corner.row * pitch + corner.column + run;
        ISOKERN_UNROLL
        for (int tap = 0; tap < taps; ++tap) {
          if (tap % depth == 0 && tap >= length) break;
          ISOKERN_UNROLL
          for (int j = 0; j < depth; ++j) {
            ISOKERN_SIMD
            for (int lane = 0; lane < lanes; ++lane)
              backend::add_product(sums[j][lane], weights[tap], values[(tap + j) * step + lane]);
          }
        }
      }
      ISOKERN_UNROLL
      for (int j = 0; j < depth; ++j) sums_[s][j] += sums[j];
    }
  }

  const Team& team_;
  Scratch& scratch_;
  const Planes& planes_;
  Tile tile_;
  backend::Pack<double, lanes> sums_[strips_each][depth] = {};
};

}  // namespace isokern::detail::smooth
