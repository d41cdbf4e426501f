// Merges each query's new hits into its best so far, a team to a query, and raises its threshold.
#pragma once

#include "core/src/search/select/query_group.hpp"

namespace isokern::detail::search {

/// A round of a merge may add a hit for each thread.
inline constexpr int least_spare_hits = 384;

/// Room for the best k, and enough more that sorting is rare.
inline std::int64_t room_for_best(std::int64_t k) {
  return backend::power_of_two_from(k + std::max<std::int64_t>(k, least_spare_hits));
}

template <class Space>
struct MergeHits {
  using Team = backend::Team<Space>;
  static constexpr int scratch_hits = 1024;
  static constexpr int at_once = backend::Tuning<Space>::Search::merge_reads;
  static_assert(Team::size < least_spare_hits);

  struct Scratch {
    Hit hits[scratch_hits];
    backend::TeamCut<Space> cut;
    int count;
  };

  QueryGroup queries;
  /// So many are kept. An early stage may want fewer than k: its threshold is then a guess.
  int wanted;
  bool is_last;

  /// Sorts the hits, keeps the best, and raises the threshold if they are enough.
  ISOKERN_INLINE void keep_best(const Team& team, Hit* hits, int& count, Hit& threshold) const {
    const int gathered = count;
    team.barrier();
    backend::team_sort(team, hits, gathered, wanted);
    if (gathered >= wanted) threshold = hits[wanted - 1];
    if (team.rank() == 0) count = backend::min(gathered, wanted);
    team.barrier();
  }

  /// Leaves in scratch how many of the best there are.
  ISOKERN_INLINE void merge(const Team& team, Scratch& scratch, int count, int kept,
                            Hit& threshold) const {
    const Hit* const found = &queries.found(team.index(), 0);
    Hit* const best = &queries.best(team.index(), 0);
    const auto room = static_cast<int>(queries.best.columns);
    Hit* const hits = room <= scratch_hits ? scratch.hits : best;
    for (int i = team.rank(); hits != best && i < kept; i += Team::size) hits[i] = best[i];

    // A float tells most hits apart once what they share is gone. Those below the cut need no sort.
    const double shared = backend::is_finite(found[0].high) ? found[0].high : 0;
    const auto level_of = [&](const Hit& hit) { return static_cast<float>(hit.high - shared); };
    const float cut =
        count <= 2 * wanted && count < Team::size
            ? -backend::infinity<float>
            : scratch.cut(team, count, wanted, [&](int i) { return level_of(found[i]); });
    int above_cut = 0;
    for (int i = team.rank(); i - team.rank() < kept; i += Team::size)
      above_cut += team.count(i < kept && level_of(hits[i]) >= cut);
    if (team.rank() == 0) scratch.count = above_cut;
    team.barrier();

    for (int first = team.rank(); first - team.rank() < count; first += at_once * Team::size) {
      unsigned passing = 0;
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        const Hit& hit = found[backend::min(first + n * Team::size, count - 1)];
        const bool passes = (level_of(hit) >= cut) & (hit.high >= threshold.high);
        passing |= passes && first + n * Team::size < count ? 1U << n : 0;
      }
      // Each round takes one from every thread that has any, so there is always room for it.
      while (team.any(passing != 0)) {
        const Hit hit =
            passing != 0 ? found[first + backend::lowest_bit(passing) * Team::size] : Hit{};
        passing &= passing - 1;
        int slot = 0;
        if (hit < threshold) {
          slot = team.add(scratch.count, 1);
          hits[slot] = hit;
        }
        if (team.any(slot + Team::size >= room)) keep_best(team, hits, scratch.count, threshold);
      }
    }
    keep_best(team, hits, scratch.count, threshold);
    for (int i = team.rank(); hits != best && i < scratch.count; i += Team::size) best[i] = hits[i];
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    QueryState& state = queries.states[team.index()];
    bool gives_up = state.has_given_up || !state.is_valid || queries.has_overflowed(state) ||
                    state.found > queries.found.columns;
    Hit threshold = state.threshold;
    int kept = state.kept;
    if (!gives_up && state.found > 0) {
      merge(team, scratch, static_cast<int>(state.found), kept, threshold);
      kept = scratch.count;
    }
    team.barrier();
    if (team.rank() != 0) return;
    // Too few items beat a guess that was too high.
    gives_up |= is_last && kept < wanted && threshold.id != Hit{}.id;
    if (!state.is_valid) backend::atomic_add(queries.counts->invalid, 1U);
    state.has_given_up = gives_up;
    state.threshold = threshold;
    state.kept = kept;
    state.found = 0;
    if (!queries.chooses() && !gives_up) state.proposed = 0;
    queries.terms[team.index()].threshold = gives_up ? backend::infinity<float> : state.level();
  }
};

}  // namespace isokern::detail::search
