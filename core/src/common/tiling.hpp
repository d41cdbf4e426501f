// Cuts arrays of any rank and layout into tiles, so that a warp of threads reads memory that lies
// together.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail {

/// A position along sorted Axes. Axis 0 runs along a row.
struct Position {
  std::int64_t along[max_rank];
};

struct Strides {
  std::int64_t along[max_rank];

  ISOKERN_INLINE std::int64_t offset(const Position& at) const {
    return at.along[0] * along[0] + at.along[1] * along[1] + at.along[2] * along[2] +
           at.along[3] * along[3];
  }
};

/// The axes of up to three arrays of the same extents, in the order to walk them.
struct Axes {
  static constexpr int arrays = 3;
  std::int64_t extents[max_rank];
  Strides strides[arrays];

  void swap(int a, int b);
};

/// A row shorter than this would leave most of a warp idle.
inline constexpr std::int64_t shortest_useful_row = 16;

/// Sorts axes by the first array's strides, and merges those that follow each other in all arrays.
Axes sorted_axes(const Shape& first, const Shape& second, const Shape& third);

inline Axes sorted_axes(const Shape& shape) { return sorted_axes(shape, shape, shape); }

class Tiling {
 public:
  /// Warps cover `columns` x `rows` elements each, and go down bands of `band` warps side by side.
  Tiling(const Axes& axes, std::int64_t columns, std::int64_t rows, std::int64_t band);

  /// Warps take `columns` elements of one row.
  static Tiling of_rows(const Axes& axes, std::int64_t columns);

  std::int64_t warps() const { return warps_; }
  bool is_one_row() const { return is_one_row_; }

  /// In a ragged last band, some warps start past the end of their row.
  ISOKERN_INLINE Position start(std::int64_t warp) const {
    if (is_one_row_) return {{warp * columns_, 0, 0, 0}};
    Position at{};
    const std::int64_t in_band = next_digit(warp, band_);
    at.along[1] = next_digit(warp, counts_[1]) * rows_;
    at.along[0] = (next_digit(warp, counts_[0]) * band_ + in_band) * columns_;
    at.along[2] = next_digit(warp, counts_[2]);
    at.along[3] = warp;
    return at;
  }

 private:
  /// Divides only when it must: most arrays have few axes.
  ISOKERN_INLINE static std::int64_t next_digit(std::int64_t& number, std::int64_t base) {
    const std::int64_t whole = number;
    number = whole < base ? 0 : whole / base;
    return whole - number * base;
  }

  std::int64_t columns_;
  std::int64_t rows_;
  std::int64_t band_;
  std::int64_t counts_[max_rank - 1];
  std::int64_t warps_;
  bool is_one_row_;
};

/// Whether packs may be read whole along `axis`, from any multiple of the pack width on.
template <class Space, class T>
bool has_wide_runs(const T* data, const Strides& strides, int axis = 0) {
  bool wide = strides.along[axis] == 1;
  for (int d = 0; d < max_rank; ++d) {
    if (d != axis) wide = wide && backend::allows_wide_access<Space>(data, strides.along[d]);
  }
  return wide;
}

/// One array's part in a walk.
template <class T>
struct Walked {
  T* data;
  Strides strides;
  bool is_wide;

  /// Up to `count` elements along the row from `offset` on; the other lanes are zero.
  template <int Lanes>
  ISOKERN_INLINE auto load(std::int64_t offset, std::int64_t count) const {
    return backend::load_run<Lanes>(data, offset, strides.along[0], count, is_wide);
  }
};

template <class Space, class T>
Walked<T> walked(T* data, const Strides& strides) {
  return {data, strides, has_wide_runs<Space>(data, strides)};
}

/// A thread's tile of one row: `Packs` packs, taken in turns with the other threads of its warp.
template <class OnSpace, class T, int Packs>
struct RowTile {
  using Space = OnSpace;
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  static constexpr int packs = Packs;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int pack_step = warp * lanes;
  static constexpr int warp_columns = Packs * pack_step;

  ISOKERN_INLINE static Position start(const Tiling& tiling, std::int64_t item) {
    Position at = tiling.start(item / warp);
    at.along[0] += item % warp * lanes;
    return at;
  }
};

/// Goes over one array in any order. An item is a RowTile or, where the array is one aligned
/// stretch of memory, a single pack: that needs no positions, and is what reaches the memory limit.
template <class Tile, class T>
class RowWalk {
 public:
  using Pack = backend::Pack<std::remove_const_t<T>, Tile::lanes>;

  RowWalk(T* data, const Shape& shape) : RowWalk(data, sorted_axes(shape)) {}

  bool is_flat() const { return is_flat_; }
  std::int64_t items() const {
    return is_flat_ ? backend::divide_up(row_length_, Tile::lanes) : tiling_.warps() * Tile::warp;
  }
  std::int64_t item_bytes() const { return sizeof(Pack) * (is_flat_ ? 1 : Tile::packs); }

  /// Shows all packs of a share to visit(pack), and calls pause() after every Tile::packs or fewer.
  /// Lanes past the end of a row are zero.
  template <class Visit, class Pause>
  ISOKERN_INLINE void read(backend::Share share, const Visit& visit, const Pause& pause) const {
    std::int64_t item = share.first;
    const std::int64_t whole = is_flat_ ? backend::min(share.last, row_length_ / Tile::lanes) : 0;
    for (; item + (Tile::packs - 1) * share.step < whole; item += Tile::packs * share.step) {
      ISOKERN_UNROLL
      for (int i = 0; i < Tile::packs; ++i) {
        visit(backend::load_once<Tile::lanes>(array_.data + (item + i * share.step) * Tile::lanes));
      }
      pause();
      backend::keep_pace(item + (Tile::packs - 1) * share.step, whole);
    }
    for (; item < share.last; item += share.step) {
      const Position at = start(item);
      const std::int64_t offset = array_.strides.offset(at);
      const std::int64_t left = length_from(at);
      ISOKERN_UNROLL
      for (int step = 0; step < Tile::warp_columns; step += Tile::pack_step) {
        visit(array_.template load<Tile::lanes>(offset + step * array_.strides.along[0],
                                                left - step));
      }
      pause();
    }
  }

  ISOKERN_INLINE void write(std::int64_t item, const Pack& pack) const {
    const Position at = start(item);
    const std::int64_t offset = array_.strides.offset(at);
    const std::int64_t stride = array_.strides.along[0];
    const std::int64_t left = length_from(at);
    for (int step = 0; step < Tile::warp_columns && step < left; step += Tile::pack_step) {
      if (array_.is_wide && left - step >= Tile::lanes) {
        backend::store_wide(array_.data + offset + step, pack);
      } else {
        backend::store_some(array_.data, offset + step * stride, stride, left - step, pack);
      }
    }
  }

 private:
  RowWalk(T* data, const Axes& axes)
      : array_(walked<typename Tile::Space>(data, axes.strides[0])),
        tiling_(Tiling::of_rows(axes, Tile::warp_columns)),
        row_length_(axes.extents[0]),
        is_flat_(array_.is_wide && tiling_.is_one_row()) {}

  ISOKERN_INLINE Position start(std::int64_t item) const {
    return is_flat_ ? Position{{item * Tile::lanes, 0, 0, 0}} : Tile::start(tiling_, item);
  }

  ISOKERN_INLINE std::int64_t length_from(const Position& at) const {
    return backend::min<std::int64_t>(row_length_ - at.along[0],
                                      is_flat_ ? Tile::lanes : Tile::warp_columns);
  }

  Walked<T> array_;
  Tiling tiling_;
  std::int64_t row_length_;
  bool is_flat_;
};

}  // namespace isokern::detail
