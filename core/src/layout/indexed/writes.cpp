// The calls that write points through indices, or from them.
#include <algorithm>

#include "backends/kernel.hpp"
#include "core/src/layout/formulas.hpp"
#include "core/src/layout/indexed/indices.hpp"
#include "core/src/layout/points.hpp"

namespace isokern::detail::layout {
namespace {

/// Base of an action that reads nothing but its index.
struct ReadsNothing {
  ISOKERN_INLINE static bool read(std::int64_t /*position*/, std::int64_t /*index*/) {
    return false;
  }
};

template <class T>
struct FillPoint : ReadsNothing {
  T value;
  Points<T> target;

  ISOKERN_INLINE void use(std::int64_t /*position*/, std::int64_t index, bool /*read*/) const {
    for (int c = 0; c < target.components; ++c) target(index, c) = value;
  }
};

template <class T, int Components>
struct GatherPoint {
  Points<const T> source;
  Points<T> target;

  ISOKERN_INLINE auto read(std::int64_t /*position*/, std::int64_t index) const {
    return load_point<Components>(source, index);
  }
  ISOKERN_INLINE void use(std::int64_t position, std::int64_t /*index*/,
                          const Point<T, Components>& point) const {
    store_point(target, position, point);
  }
};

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

struct ClearWinner {
  Winners winners;

  ISOKERN_INLINE void operator()(std::int64_t slot) const { winners.last_position[slot] = -1; }
};

/// Also finds the lowest index past the window, so that empty windows cost nothing.
struct ClaimIndex : ReadsNothing {
  Winners winners;
  First result;

  ISOKERN_INLINE void use(std::int64_t position, std::int64_t index, bool /*read*/) {
    if (winners.window.holds(index)) {
      backend::atomic_max(winners.of(index), position);
    } else if (index >= winners.window.last) {
      result.note(index);
    }
  }
};

template <class T, int Components>
struct ScatterPoint {
  Points<const T> source;
  Points<T> target;
  Winners winners;

  ISOKERN_INLINE auto read(std::int64_t position, std::int64_t /*index*/) const {
    return load_point<Components>(source, position);
  }
  ISOKERN_INLINE void use(std::int64_t position, std::int64_t index,
                          const Point<T, Components>& point) const {
    if (winners.include(position, index)) store_point(target, index, point);
  }
};

template <class T, int Components>
struct NormalizePoint {
  Points<T> points;
  Divisor divisor;

  ISOKERN_INLINE auto read(std::int64_t /*position*/, std::int64_t index) const {
    return load_point<Components>(points, index);
  }
  ISOKERN_INLINE void use(std::int64_t /*position*/, std::int64_t index,
                          Point<T, Components> point) const {
    Divisors::with(divisor, [&](auto formula) { formula.apply(point); });
    store_point(points, index, point);
  }
};

template <class Space, class T>
void scatter_winners(const Space& exec, const Points<const T>& source, const Indices& indices,
                     const Points<T>& target, const Winners& winners) {
  with_components<1>(source.components, [&](auto components) {
    for_each_index(exec, "isokern::layout::scatter", indices,
                   ScatterPoint<T, decltype(components)::value>{source, target, winners});
  });
}

}  // namespace

template <class Space, class T>
void Layout<Space, T>::indexed_fill(const Space& exec, T value, const Indices& indices, Out target,
                                    IndexingOptions options) {
  const Call call("fill");
  check_components(call, "target", target, 1);
  call.check_separate(Arguments{argument("target", target)}, Arguments{argument(indices)});
  if (!options.trust_indices) IndexChecks<Space>::survey(exec, call, indices, target.size);
  for_each_index(exec, "isokern::layout::indexed_fill", indices, FillPoint<T>{{}, value, target});
}

template <class Space, class T>
void Layout<Space, T>::gather(const Space& exec, In source, const Indices& indices, Out target,
                              IndexingOptions options) {
  const Call call("gather");
  check_components(call, "source", source, 1);
  check_points(call, "target", target, indices.size, source.components, "indices x components");
  call.check_separate(Arguments{argument("target", target)},
                      Arguments{argument("source", source), argument(indices)});
  if (!options.trust_indices) IndexChecks<Space>::survey(exec, call, indices, source.size);
  with_components<1>(source.components, [&](auto components) {
    for_each_index(exec, "isokern::layout::gather", indices,
                   GatherPoint<T, decltype(components)::value>{source, target});
  });
}

template <class Space, class T>
void Layout<Space, T>::scatter(const Space& exec, In source, const Indices& indices, Out target,
                               IndexingOptions options, Workspace<Space>* workspace) {
  const Call call("scatter");
  check_components(call, "target", target, 1);
  check_points(call, "source", source, indices.size, target.components, "indices x components");
  call.check_separate(Arguments{argument("target", target)},
                      Arguments{argument("source", source), argument(indices)});
  if (options.trust_indices) return scatter_winners(exec, source, indices, target, {});

  BorrowedWorkspace<Space> scratch(exec, workspace);
  const IndexSurvey survey = IndexChecks<Space>::survey(exec, call, indices, target.size);
  if (!IndexChecks<Space>::lowest_repeated(exec, indices, survey, scratch).found()) {
    return scatter_winners(exec, source, indices, target, {});
  }

  // Windows keep the table in proportion to the indices, however large the target is.
  constexpr std::int64_t least_window = std::int64_t{1} << 22;
  const std::int64_t end = survey.highest + 1;
  const std::int64_t window = std::min(end - survey.lowest, std::max(indices.size, least_window));
  auto* table = scratch.template reserve<long long>(window);
  for (std::int64_t first = survey.lowest; first < end;) {
    const Winners winners{table, {first, first + window}};
    backend::for_each(exec, "isokern::layout::clear_winners", window, ClearWinner{winners});
    first =
        reduce_indices(exec, "isokern::layout::claim_indices", indices, ClaimIndex{{}, winners, {}})
            .position;
    scatter_winners(exec, source, indices, target, winners);
  }
}

template <class Space, class T>
void Layout<Space, T>::indexed_normalize(const Space& exec, const Indices& indices, Out points,
                                         NormalizeOptions options, Workspace<Space>* workspace) {
  const Call call("normalize");
  check_divisor(call, options.divisor);
  check_components(call, "points", points, 2);
  call.check_separate(Arguments{argument("points", points)}, Arguments{argument(indices)});
  if (!options.trust_indices) {
    BorrowedWorkspace<Space> scratch(exec, workspace);
    const IndexSurvey survey = IndexChecks<Space>::survey(exec, call, indices, points.size);
    const First repeated = IndexChecks<Space>::lowest_repeated(exec, indices, survey, scratch);
    if (repeated.found()) IndexChecks<Space>::fail_repeated(exec, call, indices, repeated.position);
  }
  with_components<2>(points.components, [&](auto components) {
    for_each_index(exec, "isokern::layout::indexed_normalize", indices,
                   NormalizePoint<T, decltype(components)::value>{points, options.divisor});
  });
}

#define ISOKERN_INSTANTIATE(Space, T)                                                             \
  template void Layout<Space, T>::indexed_fill(const Space&, T, const Indices&, Out,              \
                                               IndexingOptions);                                  \
  template void Layout<Space, T>::gather(const Space&, In, const Indices&, Out, IndexingOptions); \
  template void Layout<Space, T>::scatter(const Space&, In, const Indices&, Out, IndexingOptions, \
                                          Workspace<Space>*);                                     \
  template void Layout<Space, T>::indexed_normalize(const Space&, const Indices&, Out,            \
                                                    NormalizeOptions, Workspace<Space>*);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout
