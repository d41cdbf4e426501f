// The kernels that move records through indices. MoveRecords serves any field, and the others
// records of up to four words in a line.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/src/common/tiling.hpp"
#include "core/src/layout/indexed/indices.hpp"
#include "core/src/layout/records.hpp"

namespace isokern::detail::layout {

enum class Move { gather, scatter, fill };

/// For each index in a window, the last position that holds it.
struct Winners {
  long long* last_position = nullptr;
  IndexRange window{};

  ISOKERN_INLINE long long& of(std::int64_t index) const {
    return last_position[index - window.first];
  }
  /// Without a table no index repeats, and every position wins.
  ISOKERN_INLINE bool include(std::int64_t position, std::int64_t index) const {
    return last_position == nullptr || (window.holds(index) && of(index) == position);
  }
};

template <Move Way, class Word, int Components>
struct MovePoint {
  Points<const Word> source;
  Points<Word> target;
  Winners winners;

  ISOKERN_INLINE auto read(std::int64_t position, std::int64_t index) const {
    return load_point<Components>(source, Way == Move::gather ? index : position);
  }
  ISOKERN_INLINE void use(std::int64_t position, std::int64_t index,
                          const Point<Word, Components>& point) const {
    if (Way == Move::gather || winners.include(position, index))
      store_point(target, Way == Move::gather ? position : index, point);
  }
};

/// Between two arrays of whole points without gaps. Few instructions let a CPU keep more reads in
/// flight.
template <class Word, int Components>
struct GatherDense {
  const Word* source;
  Word* target;
  Indices indices;

  ISOKERN_INLINE auto read(std::int64_t position, std::int64_t index) const {
    const std::int64_t coming = coming_index(indices, position) * Components;
    backend::prefetch<1>(source, coming);
    backend::prefetch<1>(source, coming + Components - 1);
    Point<Word, Components> point;
    for (int c = 0; c < Components; ++c) point.at[c] = source[index * Components + c];
    return point;
  }
  ISOKERN_INLINE void use(std::int64_t position, std::int64_t /*index*/,
                          const Point<Word, Components>& point) const {
    for (int c = 0; c < Components; ++c) target[position * Components + c] = point.at[c];
  }
};

template <class Word>
struct FillPoint : ReadsNothing {
  Word value;
  Points<Word> target;
  std::int64_t length;

  ISOKERN_INLINE void use(std::int64_t /*position*/, std::int64_t index, bool /*read*/) const {
    for (int c = 0; c < length; ++c) target(index, c) = value;
  }
};

/// A few neighbouring threads share a record, if its words lie together.
template <class Space, class Word>
struct MoveRecords {
  static constexpr int at_once = 4;

  Move way;
  Indices indices;
  Points<const Word> source;
  Points<Word> target;
  Winners winners;
  /// For a fill.
  Word value;
  /// Within a record: the target is array 0, and the source array 1.
  Axes axes;
  Steps<0> to{axes};
  Steps<1> from{axes};
  Tiling rows{axes, axes.extents[0], 1, 1};
  std::int64_t row_count = rows.warps();
  int log2_threads =
      to.column == 1 || from.column == 1
          ? log2_of(std::min<std::int64_t>(backend::divide_up(axes.extents[0], at_once),
                                           backend::Tuning<Space>::warp_size))
          : 0;

  std::int64_t items() const { return indices.size << log2_threads; }

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    const std::int64_t position = item >> log2_threads;
    const std::int64_t index = indices[position];
    if (!winners.include(position, index)) return;
    if (way == Move::gather) {
      const std::int64_t coming = source.offset(coming_index(indices, position), 0);
      backend::prefetch<1>(source.data, coming);
      backend::prefetch<1>(source.data, coming + (rows.row_length() - 1) * from.column);
    }
    const Word* in = source.data + source.offset(way == Move::gather ? index : position, 0);
    Word* out = target.data + target.offset(way == Move::gather ? position : index, 0);
    for (std::int64_t row = 0; row < row_count; ++row) {
      Position at = rows.start(row);
      for (at.column = item - (position << log2_threads); at.column < rows.row_length();
           at.column += at_once << log2_threads)
        move_some(in + from.offset(at), out + to.offset(at), rows.row_length() - at.column);
    }
  }

  ISOKERN_INLINE void move_some(const Word* in, Word* out, std::int64_t left) const {
    Word words[at_once];
    ISOKERN_UNROLL
    for (int i = 0; i < at_once; ++i) {
      const int column = i << log2_threads;
      words[i] = way != Move::fill && column < left ? in[column * from.column] : value;
    }
    ISOKERN_UNROLL
    for (int i = 0; i < at_once; ++i) {
      const int column = i << log2_threads;
      if (column < left) out[column * to.column] = words[i];
    }
  }
};

}  // namespace isokern::detail::layout
