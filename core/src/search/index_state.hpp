// All that an index holds, and the checks that its searches share.
#pragma once

#include <string>

#include "core/src/search/parameters.hpp"
#include "core/src/search/select/searcher.hpp"
#include "core/src/search/store/collection.hpp"

namespace isokern::detail::search {

/// A call of an index, under the name of its class.
class IndexCall : private std::string, public Call {
 public:
  IndexCall(const char* of_gaussians, const char* of_vectors, const IndexKind& kind,
            const char* member)
      : std::string(std::string(kind.metric ? of_vectors : of_gaussians) + member), Call(c_str()) {}
};

template <class Space, class T>
class IndexState {
 public:
  IndexState(const Space& instance, std::int64_t dimension, const IndexKind& chosen)
      : exec(instance), kind(chosen), items(instance, dimension, chosen) {}
  IndexState(const IndexState&) = delete;
  IndexState& operator=(const IndexState&) = delete;
  ~IndexState() {
    if (workspace_bytes() + items.store.bytes() > 0)
      backend::fence(exec, "isokern::search::release");
  }

  Space exec;
  IndexKind kind;
  Collection<Space, T> items;
  Workspace<Space> workspace;
  ProgressListener listener;

  IndexCall call(const char* member) const {
    return {"GaussianIndex", "VectorIndex", kind, member};
  }
  std::int64_t dimension() const { return items.store.rows().dimension; }
  std::size_t workspace_bytes() const { return workspace.bytes() + filter_.bytes(); }

  /// How many items go through the workspace at a time.
  std::int64_t block_rows() const {
    const auto bytes =
        static_cast<std::int64_t>(std::min<std::size_t>(kind.workspace_limit / 4, 1 << 24));
    return std::max<std::int64_t>(bytes / ((dimension() + 4) * std::int64_t{sizeof(T)}), 1);
  }

  FormulaId formula_for(const Batch<T>& queries, const Request& request) const {
    if (kind.metric) return formula_id(*kind.metric);
    return formula_id(request.score, queries.variances == Variances::diagonal ? queries.variances
                                                                              : kind.variances);
  }

  Searcher<Space, T> checked_searcher(const Call& call, const Batch<T>& queries, Arguments outputs,
                                      const Request& request) {
    Parameters<Space, T>{exec, call, queries, Role::queries}.check_shapes(dimension(), outputs);
    check_score(call, request.score);
    const FormulaId formula = formula_for(queries, request);
    if (!Formulas::has(formula))
      call.fail("options.score", "is posterior", "another, since the variances are diagonal");
    const Argument flags = flags_argument(request.allowed.value_or(Matrix<const std::uint8_t>{}));
    const Argument list("options.allowed_ids", request.allowed_ids);
    if (request.allowed) {
      call.check_extents(flags, items.next_id(),
                         items.next_id() == items.store.size() ? "one for each item"
                                                               : "one for each id below next_id()");
    }
    if (request.allowed_ids) check_list_length(call, list);
    call.check_separate(outputs, Arguments{flags, list});
    const bool is_filtered = request.allowed || request.allowed_ids;
    const std::uint64_t* const allowed =
        is_filtered ? IdLists<Space>{exec, filter_}.mark(items.ids(), request) : nullptr;
    const std::size_t limit =
        kind.workspace_limit - std::min(filter_.bytes(), kind.workspace_limit / 2);
    return {exec, call, items.store, cache_, queries, formula, allowed, workspace, limit, listener};
  }

  HitLists find_beyond(const Call& call, const Batch<T>& queries, T threshold,
                       const Request& request) {
    if (backend::is_nan(threshold)) call.fail("threshold", "is nan", "a number");
    return checked_searcher(call, queries, Arguments{}, request).find_beyond(threshold);
  }

  static void check_list_length(const Call& call, const Argument& list) {
    if (list.shape.extents[0] > most_items) {
      call.fail(list.name, "has " + std::to_string(list.shape.extents[0]) + " values",
                "at most " + std::to_string(most_items));
    }
  }

 private:
  CodeCache<Space, T> cache_;
  Workspace<Space> filter_;
};

template <class T>
Matches<T> matches_of(const HitLists& lists, FormulaId formula) {
  Matches<T> matches{{0}, {}, {}};
  for (const std::vector<Hit>& hits : lists) {
    for (const Hit& hit : hits) {
      matches.scores.push_back(reported_score<T>(formula, hit.high));
      matches.ids.push_back(hit.id);
    }
    matches.offsets.push_back(static_cast<std::int64_t>(matches.ids.size()));
  }
  return matches;
}

}  // namespace isokern::detail::search
