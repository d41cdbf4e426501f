#include "core/src/layout/indexed/indices.hpp"

#include <algorithm>
#include <string>

#include "backends/kernel.hpp"
#include "core/src/common/clear.hpp"
#include "core/src/common/fetch.hpp"

namespace isokern::detail::layout {
namespace {

template <class Space>
struct Survey {
  using Result = IndexSurvey;
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  static constexpr int batch = backend::Tuning<Space>::Layout::values_at_once;
  Indices indices;

  template <int Count>
  ISOKERN_INLINE void add(std::int64_t first, IndexSurvey& survey) const {
    std::int64_t index[Count];
    std::int64_t next[Count];
    indices.read(first, warp, index);
    indices.read(first + 1, warp, next);
    ISOKERN_UNROLL
    for (int i = 0; i < Count; ++i) survey.join({index[i], index[i], next[i] <= index[i] ? 1 : 0});
  }

  ISOKERN_INLINE IndexSurvey operator()(backend::Share share) const {
    const std::int64_t last = indices.size - 1;
    IndexSurvey survey{indices[last], indices[last]};
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      const std::int64_t first = item / warp * warp * batch + item % warp;
      if (first + std::int64_t{batch - 1} * warp < last) {
        add<batch>(first, survey);
      } else {
        for (std::int64_t position = first; position < last; position += warp)
          add<1>(position, survey);
      }
    }
    return survey;
  }
};

/// Holds from position `from` on, where an index is inside the range (or, if so told, outside).
struct IndexIs {
  Indices indices;
  IndexRange range;
  bool inside;
  std::int64_t from = 0;

  ISOKERN_INLINE bool operator()(std::int64_t position) const {
    return position >= from && range.holds(indices[position]) == inside;
  }
};

using SeenBits = unsigned;
constexpr int word_bits = 32;

/// Which position finds a bit already set depends on timing, but which indices do does not.
template <class Space>
struct MarkSeen {
  SeenBits* seen;
  IndexRange window;
  First result;

  ISOKERN_INLINE SeenBits read(std::int64_t /*position*/, std::int64_t index) const {
    if (!window.holds(index)) return 0;
    const std::int64_t bit = index - window.first;
    const SeenBits mask = SeenBits{1} << (bit % word_bits);
    return backend::atomic_or(seen[bit / word_bits], mask) & mask;
  }
  ISOKERN_INLINE void use(std::int64_t /*position*/, std::int64_t index, SeenBits was_seen) {
    if (was_seen != 0) result.note(index);
  }
};

template <class Space>
std::string index_text(const Space& exec, const Indices& indices, std::int64_t position) {
  const std::int64_t index = fetch_element(exec, indices, position);
  return indices.is_signed ? std::to_string(index)
                           : std::to_string(static_cast<std::uint64_t>(index));
}

template <class Space>
std::int64_t first_position(const Space& exec, const IndexIs& test) {
  return find_first(exec, "isokern::layout::find_index", test.indices.size, test).position;
}

}  // namespace

template <class Space>
void IndexChecks<Space>::fail_range(const Space& exec, const Call& call, const Indices& indices,
                                    std::int64_t size) {
  const std::int64_t position = first_position(exec, {indices, {0, size}, false});
  call.fail("indices(" + std::to_string(position) + ")",
            "is " + index_text(exec, indices, position),
            "at least 0 and less than " + std::to_string(size));
}

template <class Space>
IndexSurvey IndexChecks<Space>::survey(const Space& exec, const Call& call, const Indices& indices,
                                       std::int64_t size) {
  using Kernel = Survey<Space>;
  const std::int64_t items =
      backend::divide_up(indices.size, Kernel::warp * Kernel::batch) * Kernel::warp;
  const IndexSurvey found =
      backend::ordered_reduce(exec, "isokern::layout::survey_indices", items,
                              Kernel::batch * sizeof(std::int64_t), Kernel{indices});
  if (found.lowest < 0 || found.highest >= size) fail_range(exec, call, indices, size);
  return found;
}

template <class Space>
First IndexChecks<Space>::lowest_repeated(const Space& exec, const Indices& indices,
                                          const IndexSurvey& survey,
                                          BorrowedWorkspace<Space>& workspace) {
  // Windows also bound the workspace.
  constexpr std::int64_t window_size = backend::Tuning<Space>::Layout::repeat_window;
  First repeated;
  if (survey.is_unsorted == 0) return repeated;
  for (auto first = survey.lowest; first <= survey.highest && !repeated.found();
       first += window_size) {
    const IndexRange window{first, std::min(first + window_size, survey.highest + 1)};
    const std::int64_t words = backend::divide_up(window.last - first, word_bits);
    SeenBits* seen = workspace.template reserve<SeenBits>(words);
    clear(exec, seen, words);
    repeated = reduce_indices(exec, "isokern::layout::mark_seen", indices,
                              MarkSeen<Space>{seen, window, {}});
  }
  return repeated;
}

template <class Space>
void IndexChecks<Space>::fail_repeated(const Space& exec, const Call& call, const Indices& indices,
                                       std::int64_t index) {
  const std::int64_t once = first_position(exec, {indices, {index, index + 1}, true});
  const std::int64_t twice = first_position(exec, {indices, {index, index + 1}, true, once + 1});
  call.fail("indices(" + std::to_string(twice) + ")",
            "is " + std::to_string(index) + ", as is indices(" + std::to_string(once) + ")",
            "each point at most once");
}

#define ISOKERN_INSTANTIATE(Space) template struct IndexChecks<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::layout
