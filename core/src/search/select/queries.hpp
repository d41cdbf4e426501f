// The first and last kernels for a group of queries.
#pragma once

#include "core/src/common/reductions.hpp"
#include "core/src/search/exact/row_sums.hpp"
#include "core/src/search/parameters.hpp"
#include "core/src/search/select/query_group.hpp"
#include "isokern/index_base.hpp"

namespace isokern::detail::search {

/// Which of the caller's queries a group holds: those listed, or else those from the `first` on.
struct Picks {
  std::int64_t first;
  const std::int64_t* listed;

  ISOKERN_INLINE std::int64_t operator[](std::int64_t query) const {
    return listed != nullptr ? listed[query] : first + query;
  }
};

/// A team to a query.
template <class Space, class T>
struct PrepareQueries {
  using Team = backend::Team<Space>;
  static constexpr int warp = backend::Tuning<Space>::warp_size;

  Batch<T> batch;
  Picks picks;
  QueryGroup group;
  Hit threshold;

  ISOKERN_INLINE void operator()(const Team& team) const {
    const std::int64_t query = team.index();
    const Rows<double>& to = group.rows;
    const bool has_fault = !copy_moments<Team::size>(team.rank(), batch, picks[query], to, query);
    QueryState state{};
    state.threshold = threshold;
    state.is_valid = !team.any(has_fault);
    if (team.rank() >= warp) return;
    state.scalars = {
        to.variance(query),
        sum_in_order<warp>(team, team.rank(), to.dimension,
                           [&](std::int64_t k) { return to.means(query, k) * to.means(query, k); }),
        sum_in_order<warp>(team, team.rank(), to.variances.columns > 1 ? to.dimension : 0,
                           [&](std::int64_t k) { return backend::log(to.variances(query, k)); })};
    if (team.rank() != 0) return;
    group.states[query] = state;
    if (query == 0) *group.counts = {};
  }
};

struct EmptyLists {
  QueryGroup group;

  ISOKERN_INLINE void operator()(std::int64_t query) const {
    group.states[query].proposed = 0;
    if (query == 0) *group.counts = {};
  }
};

/// Writes nothing for a query that has given up, and nothing at all if one is invalid.
template <class T>
struct DeliverHits {
  struct Result {
    First invalid;
    int has_given_up = 0;

    ISOKERN_INLINE void join(const Result& other) {
      invalid.join(other.invalid);
      has_given_up |= other.has_given_up;
    }
  };
  QueryGroup group;
  Picks picks;
  Results<T> results;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    const std::int64_t k = results.ids.columns;
    Result result;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      const std::int64_t query = item / k;
      const std::int64_t place = item % k;
      const QueryState& state = group.states[query];
      if (!state.is_valid) result.invalid.note(picks[query]);
      if (state.has_given_up) result.has_given_up = 1;
      if (state.has_given_up || group.counts->invalid > 0) continue;
      const Hit hit = place < state.kept ? group.best(query, place) : Hit{};
      if (results.hits != nullptr) {
        results.hits[picks[query] * k + place] = hit;
      } else {
        results.scores(picks[query], place) = reported_score<T>(group.formula, hit.high);
        results.ids(picks[query], place) = hit.id;
      }
    }
    return result;
  }
};

}  // namespace isokern::detail::search
