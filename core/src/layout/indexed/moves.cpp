// gather, scatter and the indexed fill.
#include "core/src/layout/indexed/moves.hpp"

#include <algorithm>

namespace isokern::detail::layout {
namespace {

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

/// Whether a record's words lie in one line.
bool is_line(const Axes& axes, std::int64_t words) { return axes.extents[0] == words; }

template <class Word>
bool is_dense(const Points<Word>& points) {
  return !has_blocks(points) && run_length(points) == 1;
}

template <Move Way, class Space>
void move(const Space& exec, const char* label, const Field<const void>& source,
          const Indices& indices, const Field<void>& target, const Winners& winners) {
  with_word(target.element_bytes, source.data, target.data, [&](auto zero) {
    using Word = decltype(zero);
    Records<const Word> from(source);
    Records<Word> to(target);
    const std::int64_t words = to.starts.components;
    if (words == 0) return;
    const Axes axes = sorted_axes(to.inner, from.inner, to.inner);
    if constexpr (sizeof(Word) >= sizeof(float)) {
      if (is_line(axes, words) && words <= max_components) {
        to.starts.component_stride = axes.strides[0].along[0];
        from.starts.component_stride = axes.strides[1].along[0];
        if (Way == Move::gather && words > 1 && is_dense(from.starts) && is_dense(to.starts)) {
          return with_components<2>(words, [&](auto components) {
            for_each_index(exec, label, indices,
                           GatherDense<Word, decltype(components)::value>{from.starts.data,
                                                                          to.starts.data, indices});
          });
        }
        return with_components<1>(words, [&](auto components) {
          for_each_index(
              exec, label, indices,
              MovePoint<Way, Word, decltype(components)::value>{from.starts, to.starts, winners});
        });
      }
    }
    const MoveRecords<Space, Word> kernel{Way, indices, from.starts, to.starts, winners, 0, axes};
    backend::for_each(exec, label, kernel.items(), kernel);
  });
}

/// `listed` has a record for each index, shaped as those of `indexed`. Values count as points of
/// one component.
void check_listed(const Call& call, const char* name, const Shape& listed, const Indices& indices,
                  Shape indexed) {
  indexed.extents[0] = indices.size;
  const auto holds_values = [&](const Shape& shape) {
    return shape.extents[0] == indices.size &&
           (shape.rank == 1 || (shape.rank == 2 && shape.extents[1] == 1));
  };
  if (holds_values(listed) && holds_values(indexed)) return;
  call.check_extents(Argument(name, nullptr, 0, listed), indexed, "an entry for each index");
}

}  // namespace

template <class Space>
void Moves<Space>::indexed_fill(const Space& exec, const void* value, const Indices& indices,
                                const Field<void>& target, IndexingOptions options) {
  const Call call("fill");
  constexpr const char* label = "isokern::layout::indexed_fill";
  call.check_separate(Arguments{argument("target", target)}, Arguments{argument(indices)});
  if (!options.trust_indices)
    IndexChecks<Space>::survey(exec, call, indices, target.shape.extents[0]);
  if (target.shape.size() == 0) return;
  with_word(target.element_bytes, target.data, target.data, [&](auto zero) {
    using Word = decltype(zero);
    Records<Word> to(target);
    to.inner.extents[0] = 1;
    const Axes axes = sorted_axes(to.inner);
    to.starts.component_stride = axes.strides[0].along[0];
    for_each_word<Word>(value, target.element_bytes, [&](Word word, std::size_t place) {
      Points<Word> starts = to.starts;
      starts.data += place;
      if (is_line(axes, to.inner.size()) && axes.extents[0] <= max_components)
        return for_each_index(exec, label, indices,
                              FillPoint<Word>{{}, word, starts, axes.extents[0]});
      const Points<const Word> unread{starts.data, 0, 0, 0};
      const MoveRecords<Space, Word> kernel{Move::fill, indices, unread, starts, {}, word, axes};
      backend::for_each(exec, label, kernel.items(), kernel);
    });
  });
}

template <class Space>
void Moves<Space>::gather(const Space& exec, const Field<const void>& source,
                          const Indices& indices, const Field<void>& target,
                          IndexingOptions options) {
  const Call call("gather");
  check_listed(call, "target", target.shape, indices, source.shape);
  call.check_separate(Arguments{argument("target", target)},
                      Arguments{argument("source", source), argument(indices)});
  if (!options.trust_indices)
    IndexChecks<Space>::survey(exec, call, indices, source.shape.extents[0]);
  move<Move::gather>(exec, "isokern::layout::gather", source, indices, target, {});
}

template <class Space>
void Moves<Space>::scatter(const Space& exec, const Field<const void>& source,
                           const Indices& indices, const Field<void>& target,
                           IndexingOptions options, Workspace<Space>* workspace) {
  const Call call("scatter");
  constexpr const char* label = "isokern::layout::scatter";
  check_listed(call, "source", source.shape, indices, target.shape);
  call.check_separate(Arguments{argument("target", target)},
                      Arguments{argument("source", source), argument(indices)});
  if (options.trust_indices) return move<Move::scatter>(exec, label, source, indices, target, {});

  BorrowedWorkspace<Space> scratch(exec, workspace);
  const IndexSurvey survey =
      IndexChecks<Space>::survey(exec, call, indices, target.shape.extents[0]);
  if (!IndexChecks<Space>::lowest_repeated(exec, indices, survey, scratch).found()) {
    return move<Move::scatter>(exec, label, source, indices, target, {});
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
    move<Move::scatter>(exec, label, source, indices, target, winners);
  }
}

#define ISOKERN_INSTANTIATE(Space)                                                            \
  template void Moves<Space>::indexed_fill(const Space&, const void*, const Indices&,         \
                                           const Field<void>&, IndexingOptions);              \
  template void Moves<Space>::gather(const Space&, const Field<const void>&, const Indices&,  \
                                     const Field<void>&, IndexingOptions);                    \
  template void Moves<Space>::scatter(const Space&, const Field<const void>&, const Indices&, \
                                      const Field<void>&, IndexingOptions, Workspace<Space>*);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout
