// Cuts arrays of any rank and layout into tiles, so that a warp of threads reads memory that lies
// together.
#pragma once

#include <array>
#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail {

struct Strides {
  std::int64_t along[max_rank];
};

/// The axes of up to three arrays of the same extents, in the order to walk them.
struct Axes {
  static constexpr int arrays = 3;
  std::int64_t extents[max_rank];
  Strides strides[arrays];

  void swap(int a, int b);
};

/// A place along sorted Axes. Axes 0 and 1 span a plane, and the others say where that starts.
struct Position {
  std::int64_t column;
  std::int64_t row;
  std::int64_t plane_start[Axes::arrays];
};

/// How array number `Which` of the Axes steps through a plane.
template <int Which>
struct Steps {
  std::int64_t column;
  std::int64_t row;

  explicit Steps(const Axes& axes)
      : column(axes.strides[Which].along[0]), row(axes.strides[Which].along[1]) {}

  ISOKERN_INLINE std::int64_t offset(const Position& at) const {
    return at.plane_start[Which] + at.column * column + at.row * row;
  }
};

/// Entries past the rank mean nothing.
std::array<int, max_rank> by_rising_stride(const Shape& shape);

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
  ISOKERN_INLINE std::int64_t row_length() const { return axes_.extents[0]; }
  bool is_one_row() const { return is_one_row_; }

  /// In a ragged last band, some warps start past the end of their row.
  ISOKERN_INLINE Position start(std::int64_t warp) const {
    if (is_one_row_) return {warp * columns_, 0, {}};
    Position at{};
    const std::int64_t in_band = next_digit(warp, band_);
    at.row = next_digit(warp, down_) * rows_;
    at.column = (next_digit(warp, bands_) * band_ + in_band) * columns_;
    ISOKERN_UNROLL
    for (int d = 2; d < max_rank; ++d) {
      if (warp == 0) break;
      const std::int64_t along = next_digit(warp, axes_.extents[d]);
      for (int a = 0; a < Axes::arrays; ++a) at.plane_start[a] += along * axes_.strides[a].along[d];
    }
    return at;
  }

 private:
  /// Divides only when it must: most arrays have few axes.
  ISOKERN_INLINE static std::int64_t next_digit(std::int64_t& number, std::int64_t base) {
    const std::int64_t whole = number;
    number = whole < base ? 0 : whole / base;
    return whole - number * base;
  }

  Axes axes_;
  std::int64_t columns_;
  std::int64_t rows_;
  std::int64_t band_;
  std::int64_t bands_;
  std::int64_t down_;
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
template <class Space, class T, int Which>
struct Walked : Steps<Which> {
  T* data;
  bool is_wide;

  Walked(T* first, const Axes& axes)
      : Steps<Which>(axes),
        data(first),
        is_wide(has_wide_runs<Space>(first, axes.strides[Which])) {}

  /// Up to `count` elements along the row from `offset` on; the other lanes are zero.
  template <int Lanes>
  ISOKERN_INLINE auto load(std::int64_t offset, std::int64_t count) const {
    return backend::load_run<Lanes>(data, offset, this->column, count, is_wide);
  }
};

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
    at.column += item % warp * lanes;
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

  /// Shows all packs of a share to visit(pack). Lanes past the end of a row are zero.
  template <class Visit>
  ISOKERN_INLINE void read(backend::Share share, const Visit& visit) const {
    std::int64_t item = share.first;
    const std::int64_t whole = is_flat_ ? backend::min(share.last, row_length_ / Tile::lanes) : 0;
    for (; item + (Tile::packs - 1) * share.step < whole; item += Tile::packs * share.step) {
      ISOKERN_UNROLL
      for (int i = 0; i < Tile::packs; ++i) {
        visit(backend::load_once<Tile::lanes>(array_.data + (item + i * share.step) * Tile::lanes));
      }
      backend::keep_pace(item + (Tile::packs - 1) * share.step, whole);
    }
    for (; item < share.last; item += share.step) {
      const Position at = start(item);
      const std::int64_t offset = array_.offset(at);
      const std::int64_t left = length_from(at);
      ISOKERN_UNROLL
      for (int step = 0; step < Tile::warp_columns; step += Tile::pack_step) {
        visit(array_.template load<Tile::lanes>(offset + step * array_.column, left - step));
      }
    }
  }

  ISOKERN_INLINE void write(std::int64_t item, const Pack& pack) const {
    const Position at = start(item);
    const std::int64_t offset = array_.offset(at);
    const std::int64_t stride = array_.column;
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
      : array_(data, axes),
        tiling_(Tiling::of_rows(axes, Tile::warp_columns)),
        row_length_(axes.extents[0]),
        is_flat_(array_.is_wide && tiling_.is_one_row()) {}

  ISOKERN_INLINE Position start(std::int64_t item) const {
    return is_flat_ ? Position{item * Tile::lanes, 0, {}} : Tile::start(tiling_, item);
  }

  ISOKERN_INLINE std::int64_t length_from(const Position& at) const {
    return backend::min<std::int64_t>(row_length_ - at.column,
                                      is_flat_ ? Tile::lanes : Tile::warp_columns);
  }

  Walked<typename Tile::Space, T, 0> array_;
  Tiling tiling_;
  std::int64_t row_length_;
  bool is_flat_;
};

}  // namespace isokern::detail
