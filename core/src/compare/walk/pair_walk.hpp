// Walks two arrays side by side and shows an inspector the pairs that it cannot skip.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/src/common/reductions.hpp"
#include "core/src/common/tiling.hpp"
#include "core/src/compare/pieces.hpp"
#include "core/src/compare/walk/inspectors.hpp"

namespace isokern::detail::compare {

/// Where the arrays have the same layout, a thread's tile is part of a row. Where they are
/// "crossed", as LayoutLeft is with LayoutRight, it is a small block that the thread reads by rows
/// from one array and by columns from the other.
template <class Space, class Element, class Actual, class Expected>
class PairTiles {
 public:
  static constexpr int packs = backend::Tuning<Space>::packs_per_tile;
  using Row = RowTile<Space, Element, packs>;
  static constexpr int lanes = Row::lanes;
  using Pack = backend::Pack<Element, lanes>;

  explicit PairTiles(Piece piece)
      : is_crossed_(cross(piece.axes)),
        actual_(static_cast<const Actual*>(piece.actual), piece.axes),
        expected_(static_cast<const Expected*>(piece.expected), piece.axes),
        index_(piece.axes),
        first_index_(piece.first_index),
        columns_(piece.axes.extents[0]),
        rows_(piece.axes.extents[1]),
        is_wide_(actual_.is_wide &&
                 has_wide_runs<Space>(expected_.data, piece.axes.strides[1], is_crossed_ ? 1 : 0)),
        tiling_(is_crossed_ ? Tiling(piece.axes, warp_columns(), warp_rows(),
                                     band_bytes / (warp_across * sizeof(Pack)))
                            : Tiling::of_rows(piece.axes, warp_columns())) {}

  std::int64_t items() const { return tiling_.warps() * Row::warp; }
  /// Neighbouring warps then share cache lines, and so must keep pace.
  ISOKERN_INLINE bool is_crossed() const { return is_crossed_; }

  template <class Inspector>
  ISOKERN_INLINE void inspect(std::int64_t item, Inspector& inspector) const {
    Position at = tiling_.start(item / Row::warp);
    at.plane_start[2] += first_index_;
    // A warp takes one path together, or it would wait for memory once on each.
    const bool is_whole =
        is_wide_ && at.column + warp_columns() <= columns_ && at.row + warp_rows() <= rows_;
    const auto rank = static_cast<int>(item % Row::warp);
    at.column += (is_crossed_ ? rank % warp_across : rank) * lanes;
    at.row += is_crossed_ ? rank / warp_across * packs : 0;
    inspector.approach(index_.offset(at));
    if (is_whole ? can_skip<true>(at, inspector) : can_skip<false>(at, inspector)) return;
    ISOKERN_NO_UNROLL
    for (int pack = 0; pack < packs; ++pack) inspect_pack(pack_start(at, pack), inspector);
  }

 private:
  static constexpr int warp_down = std::min(4, Row::warp);
  static constexpr int warp_across = Row::warp / warp_down;
  static constexpr int band_bytes = backend::Tuning<Space>::Compare::band_bytes;

  /// Brings the second array's contiguous axis next to the first's, if they differ and a block
  /// fits.
  static bool cross(Axes& axes) {
    if (axes.strides[0].along[0] != 1 || axes.strides[1].along[0] == 1) return false;
    if (axes.extents[0] < lanes) return false;
    static_assert(packs <= shortest_useful_row);
    for (int d = 1; d < max_rank; ++d) {
      if (axes.strides[1].along[d] == 1 && axes.extents[d] >= shortest_useful_row) {
        axes.swap(1, d);
        return true;
      }
    }
    return false;
  }

  ISOKERN_INLINE int warp_columns() const {
    return is_crossed_ ? warp_across * lanes : Row::warp_columns;
  }
  ISOKERN_INLINE int warp_rows() const { return is_crossed_ ? warp_down * packs : 1; }

  ISOKERN_INLINE Position pack_start(Position at, int pack) const {
    at.column += is_crossed_ ? 0 : pack * Row::pack_step;
    at.row += is_crossed_ ? pack : 0;
    return at;
  }

  template <bool IsWhole, class Array>
  ISOKERN_INLINE static Pack load(const Array& array, std::int64_t first, int step,
                                  std::int64_t left) {
    return backend::converted<Element>(
        IsWhole ? backend::load_once<lanes>(array.data + first + step)
                : array.template load<lanes>(first + step * array.column, left - step));
  }

  template <bool IsWhole, class Inspector>
  ISOKERN_INLINE void flag_row(const Position& at, const Inspector& inspector,
                               Prefilter<Inspector, lanes>& filter) const {
    const std::int64_t x = actual_.offset(at);
    const std::int64_t y = expected_.offset(at);
    const std::int64_t left = columns_ - at.column;
    ISOKERN_UNROLL
    for (int step = 0; step < Row::warp_columns; step += Row::pack_step) {
      filter.template add<true>(load<IsWhole>(actual_, x, step, left),
                                load<IsWhole>(expected_, y, step, left), inspector);
    }
  }

  template <bool IsWide, int Count, class T>
  ISOKERN_INLINE static backend::Pack<T, Count> load_line(const T* first) {
    return IsWide ? backend::load_once<Count, lanes>(first)
                  : backend::load_some<Count>(first, 0, 1, Count);
  }

  /// A block that sticks out is moved back inside, which spares each read a test. It does no harm
  /// to look at a neighbour's pairs too.
  template <bool IsWhole, class Inspector>
  ISOKERN_INLINE void flag_block(Position at, const Inspector& inspector,
                                 Prefilter<Inspector, lanes>& filter) const {
    if constexpr (!IsWhole) {
      at.column = backend::min(at.column, columns_ - lanes);
      at.row = backend::min(at.row, rows_ - packs);
    }
    const Actual* const x = actual_.data + actual_.offset(at);
    const Expected* const y = expected_.data + expected_.offset(at);
    Pack y_rows[packs];
    ISOKERN_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      const auto column = load_line<IsWhole, packs>(y + lane * expected_.column);
      ISOKERN_UNROLL
      for (int row = 0; row < packs; ++row) y_rows[row][lane] = column[row];
    }
    ISOKERN_UNROLL
    for (int row = 0; row < packs; ++row) {
      filter.template add<true>(
          backend::converted<Element>(load_line<IsWhole, lanes>(x + row * actual_.row)),
          y_rows[row], inspector);
    }
  }

  /// A first look at a tile, with no branch between its reads.
  template <bool IsWhole, class Inspector>
  ISOKERN_INLINE bool can_skip(const Position& at, Inspector& inspector) const {
    Prefilter<Inspector, lanes> filter;
    if (is_crossed_) {
      flag_block<IsWhole>(at, inspector, filter);
    } else {
      flag_row<IsWhole>(at, inspector, filter);
    }
    return filter.skips_all(inspector);
  }

  /// Lanes past the end are a pair of zeros, which every rule skips.
  template <class Inspector>
  ISOKERN_INLINE void inspect_pack(const Position& at, Inspector& inspector) const {
    if (at.column >= columns_ || at.row >= rows_) return;
    const std::int64_t count = backend::min<std::int64_t>(lanes, columns_ - at.column);
    const std::int64_t x = actual_.offset(at);
    const std::int64_t y = expected_.offset(at);
    Prefilter<Inspector, lanes> filter;
    filter.template add<false>(load<false>(actual_, x, 0, count),
                               load<false>(expected_, y, 0, count), inspector);
    if (filter.skips_all(inspector)) return;
    const std::int64_t index = index_.offset(at);
    ISOKERN_NO_UNROLL
    for (int lane = 0; lane < count; ++lane) {
      filter.examine(inspector, actual_.data[x + lane * actual_.column],
                     expected_.data[y + lane * expected_.column], index + lane * index_.column);
    }
    // The tile's other packs have higher indices, and can use any new record.
    inspector.update_limits();
    inspector.approach(index);
  }

  bool is_crossed_;
  Walked<Space, const Actual, 0> actual_;
  Walked<Space, const Expected, 1> expected_;
  Steps<2> index_;
  std::int64_t first_index_;
  std::int64_t columns_;
  std::int64_t rows_;
  bool is_wide_;
  Tiling tiling_;
};

template <class Tiles, class Inspector>
struct InspectStage {
  using Result = decltype(Inspector::result);
  static constexpr int registers = 128;

  Tiles tiles;
  Inspector blank;
  std::int64_t first_item;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    Inspector inspector = blank;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      if (!inspector.result.is_final()) tiles.inspect(first_item + item, inspector);
      if (Inspector::keeps_pace || tiles.is_crossed()) backend::keep_pace(item, share.last);
    }
    return inspector.result;
  }
};

/// Reads in stages of growing length. That lets a verdict stop early, and a report start from good
/// records, with no flag in device memory to allocate.
template <class Tiles, class Space, class Inspector>
auto inspect_in_stages(const Space& exec, const char* label, const std::vector<Piece>& pieces,
                       Inspector inspector) {
  using Tuning = backend::Tuning<Space>;
  constexpr int item_bytes = 2 * Tiles::packs * sizeof(typename Tiles::Pack);
  decltype(inspector.result) total;
  for (const Piece& piece : pieces) {
    const Tiles tiles(piece);
    std::int64_t first = 0;
    std::int64_t last = Tuning::launch_bytes / item_bytes;
    while (first < tiles.items() && !total.is_final()) {
      if (2 * last >= tiles.items()) last = tiles.items();
      inspector.continue_from(total);
      total.join(backend::ordered_reduce(exec, label, last - first, item_bytes,
                                         InspectStage<Tiles, Inspector>{tiles, inspector, first}));
      first = last;
      last *= Tuning::Compare::stage_growth;
    }
  }
  return total;
}

}  // namespace isokern::detail::compare
