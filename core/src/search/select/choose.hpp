// Picks the proposed items that are worth scoring now, a team to a query.
//
// Scoring those with the highest bounds raises the threshold nearly as far as scoring all would.
// The others wait for the last choice, when few of them can still beat it.
#pragma once

#include "core/src/search/select/query_group.hpp"

namespace isokern::detail::search {

template <class Space>
struct ChooseProposed {
  using Team = backend::Team<Space>;
  static constexpr int at_once = backend::Tuning<Space>::Search::merge_reads;

  struct Scratch {
    backend::TeamCut<Space> cut;
    unsigned count;
  };

  QueryGroup queries;
  /// So many of the new ones, or with 0 all that can still beat the threshold.
  int wanted;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const std::int64_t query = team.index();
    QueryState& state = queries.states[query];
    if (state.has_given_up || queries.has_overflowed(state)) return;
    const auto start = static_cast<int>(wanted > 0 ? state.considered : 0);
    const int count = static_cast<int>(state.proposed) - start;
    const float* const bounds = &queries.bounds(query, start);
    Row* const rows = &queries.proposed(query, start);
    if (team.rank() == 0) scratch.count = 0;
    const float cut = wanted > 0
                          ? scratch.cut(team, count, wanted, [&](int i) { return bounds[i]; })
                          : queries.terms[query].threshold;
    team.barrier();
    for (int first = team.rank(); first < count; first += at_once * Team::size) {
      Row picked[at_once];
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        const int i = backend::min(first + n * Team::size, count - 1);
        const bool is_picked = first + n * Team::size < count && !(bounds[i] < cut);
        picked[n] = is_picked ? rows[i] : no_item;
      }
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        if (picked[n] == no_item) continue;
        queries.chosen(query, team.add(scratch.count, 1U)) = picked[n];
        rows[first + n * Team::size] = no_item;
      }
    }
    team.barrier();
    if (team.rank() != 0) return;
    state.chosen = scratch.count;
    state.considered = state.proposed;
  }
};

}  // namespace isokern::detail::search
