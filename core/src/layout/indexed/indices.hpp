// Checks of indices, and the loop over them.
#pragma once

#include <cstdint>
#include <utility>

#include "backends/kernel.hpp"
#include "core/src/common/borrowed_workspace.hpp"
#include "core/src/common/call.hpp"
#include "core/src/common/reductions.hpp"
#include "isokern/detail/points.hpp"

namespace isokern::detail::layout {

/// The indices from `first` up to, and without, `last`.
struct IndexRange {
  std::int64_t first;
  std::int64_t last;

  ISOKERN_INLINE bool holds(std::int64_t index) const { return index >= first && index < last; }
};

struct IndexSurvey {
  std::int64_t lowest = backend::largest<std::int64_t>;
  std::int64_t highest = -1;
  int is_unsorted = 0;

  ISOKERN_INLINE void join(const IndexSurvey& other) {
    lowest = backend::min(lowest, other.lowest);
    highest = backend::max(highest, other.highest);
    is_unsorted |= other.is_unsorted;
  }
};

inline Argument argument(const Indices& indices) {
  return {"indices",
          indices.data,
          indices.is_64_bit ? sizeof(std::int64_t) : sizeof(std::int32_t),
          {1, {indices.size}, {indices.stride}}};
}

template <class Space>
struct IndexChecks {
  /// Throws an Error that names the first index outside [0, size). There must be one.
  [[noreturn]] static void fail_range(const Space& exec, const Call& call, const Indices& indices,
                                      std::int64_t size);

  /// Checks that all indices lie in [0, size).
  static IndexSurvey survey(const Space& exec, const Call& call, const Indices& indices,
                            std::int64_t size);

  /// The lowest index that occurs twice, if any.
  static First lowest_repeated(const Space& exec, const Indices& indices, const IndexSurvey& survey,
                               BorrowedWorkspace<Space>& workspace);

  /// Throws an Error that names the first two positions of `index`.
  [[noreturn]] static void fail_repeated(const Space& exec, const Call& call,
                                         const Indices& indices, std::int64_t index);
};

/// The index some way after `position`, for a prefetch. Where that does nothing, it is never read.
ISOKERN_INLINE std::int64_t coming_index(const Indices& indices, std::int64_t position) {
  constexpr int distance = 32;
  return indices[backend::min(position + distance, indices.size - 1)];
}

/// Base of an action that reads nothing but its index.
struct ReadsNothing {
  ISOKERN_INLINE static bool read(std::int64_t /*position*/, std::int64_t /*index*/) {
    return false;
  }
};

/// Whether an action writes where it has read.
template <class Action>
inline constexpr bool writes_back = false;

/// A thread's few positions, taken in turns with its warp. All its reads are under way before it
/// needs the first, which is what hides the latency of scattered memory.
template <class Space, class Action>
struct Batch {
  using Read = decltype(std::declval<Action>().read(0, 0));
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  using Tuning = typename backend::Tuning<Space>::Layout;
  static constexpr int size = writes_back<Action>              ? Tuning::updates_at_once
                              : sizeof(Read) <= sizeof(double) ? Tuning::values_at_once
                                                               : Tuning::points_at_once;

  static std::int64_t items(const Indices& indices) {
    return backend::divide_up(indices.size, std::int64_t{warp} * size) * warp;
  }

  /// Calls action.use(position, index, action.read(position, index)) for each of them.
  template <class MaybeConst>
  ISOKERN_INLINE static void visit(const Indices& indices, std::int64_t item, MaybeConst& action) {
    const std::int64_t first = item / warp * warp * size + item % warp;
    if (first + std::int64_t{size - 1} * warp < indices.size) {
      visit_whole<size>(indices, first, action);
      return;
    }
    ISOKERN_NO_UNROLL
    for (std::int64_t position = first; position < indices.size; position += warp) {
      visit_whole<1>(indices, position, action);
    }
  }

 private:
  template <int Count, class MaybeConst>
  ISOKERN_INLINE static void visit_whole(const Indices& indices, std::int64_t first,
                                         MaybeConst& action) {
    std::int64_t index[Count];
    Read read[Count];
    indices.read(first, warp, index);
    ISOKERN_UNROLL
    for (int i = 0; i < Count; ++i) read[i] = action.read(first + std::int64_t{i} * warp, index[i]);
    ISOKERN_UNROLL
    for (int i = 0; i < Count; ++i) action.use(first + std::int64_t{i} * warp, index[i], read[i]);
  }
};

template <class Space, class Action>
struct EachIndex {
  Indices indices;
  Action action;

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    // The stores cannot change a copy, so its members stay in registers.
    const Action own = action;
    Batch<Space, Action>::visit(indices, item, own);
  }
};

template <class Space, class Action>
void for_each_index(const Space& exec, const char* label, const Indices& indices,
                    const Action& action) {
  backend::for_each(exec, label, Batch<Space, Action>::items(indices),
                    EachIndex<Space, Action>{indices, action});
}

template <class Space, class Action>
struct ReduceIndices {
  using Result = decltype(Action::result);
  Indices indices;
  Action blank;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    Action action = blank;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      Batch<Space, Action>::visit(indices, item, action);
    }
    return action.result;
  }
};

/// As for_each_index, for an action that gathers a `result` member.
template <class Space, class Action>
auto reduce_indices(const Space& exec, const char* label, const Indices& indices,
                    const Action& action) {
  return backend::ordered_reduce(exec, label, Batch<Space, Action>::items(indices),
                                 Batch<Space, Action>::size * sizeof(std::int64_t),
                                 ReduceIndices<Space, Action>{indices, action});
}

}  // namespace isokern::detail::layout
