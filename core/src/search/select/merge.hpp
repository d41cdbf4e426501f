// Merges each query's candidates into its best k, a team to a query, and raises its threshold.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/search/index/search_state.hpp"

namespace isokern::detail::search {

/// Unsigned integers that rise as the scores do.
template <class T>
struct ScoreKey {
  using Bits = backend::BitsOf<T>;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);

  ISOKERN_INLINE static Bits of(T score) {
    const auto bits = backend::bit_cast<Bits>(score);
    return (bits & sign) != 0 ? ~bits : bits | sign;
  }
  ISOKERN_INLINE static T score(Bits key) {
    return backend::bit_cast<T>((key & sign) != 0 ? key & ~sign : ~key);
  }
};

template <class Space, class T>
struct MergeCandidates {
  using Team = backend::Team<Space>;
  static constexpr int registers = 128;
  static constexpr int scratch_hits = 2048;
  static constexpr int at_once = backend::Tuning<Space>::Search::merge_reads;
  /// A round of the merge may add a hit for each thread.
  static constexpr int least_spare_hits = 384;
  static_assert(Team::size < least_spare_hits);

  struct Scratch {
    Hit<T> hits[scratch_hits];
    int count;
  };

  QueryGroup<T> queries;
  ItemRange range;
  int k;

  /// Room for the best k, and enough more that sorting is rare.
  static std::int64_t row_length(std::int64_t k) {
    return backend::power_of_two_from(k + backend::max<std::int64_t>(k, least_spare_hits));
  }

  /// A score that k candidates reach: the k-th greatest among the greatest of each of many groups.
  /// It takes no sorting, and leaves little more than k of them.
  ISOKERN_INLINE T floor_of(const Team& team, const Candidate<T>* candidates, int count) const {
    using Key = ScoreKey<T>;
    if (2 * k > at_once * Team::size || count < 2 * backend::max(k, int{Team::size}))
      return -backend::infinity<T>;
    typename Key::Bits greatest[at_once];
    ISOKERN_UNROLL
    for (auto& key : greatest) key = Key::of(-backend::infinity<T>);
    for (int first = team.rank(); first < count; first += at_once * Team::size) {
      ISOKERN_UNROLL
      for (int i = 0; i < at_once; ++i) {
        const T score = first + i * Team::size < count ? candidates[first + i * Team::size].score
                                                       : -backend::infinity<T>;
        if (!backend::is_nan(score)) greatest[i] = backend::max(greatest[i], Key::of(score));
      }
    }
    const int groups = 2 * k <= Team::size ? 1 : at_once;
    ISOKERN_UNROLL
    for (const auto key : greatest)
      greatest[0] = groups == 1 ? backend::max(greatest[0], key) : greatest[0];
    typename Key::Bits floor = 0;
    ISOKERN_NO_UNROLL
    for (auto bit = Key::sign; bit != 0; bit /= 2) {
      int reaching = 0;
      ISOKERN_UNROLL
      for (int i = 0; i < at_once; ++i) {
        if (i == groups) break;
        reaching += team.count(greatest[i] >= (floor | bit));
      }
      if (reaching >= k) floor |= bit;
    }
    return Key::score(floor);
  }

  /// Sorts the hits and keeps the best k. Returns the new threshold.
  ISOKERN_INLINE Hit<T> keep_best(const Team& team, Hit<T>* hits, int& count) const {
    const int gathered = count;
    team.barrier();
    backend::team_sort(team, hits, gathered);
    const Hit<T> threshold = gathered >= k ? hits[k - 1] : Hit<T>{};
    if (team.rank() == 0) count = backend::min(gathered, k);
    team.barrier();
    return threshold;
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    QueryState<T>& state = queries.states[team.index()];
    const int count = state.candidates;
    if (count == 0) return;
    const Candidate<T>* const candidates = &queries.candidates(team.index(), 0);
    Hit<T>* const kept = &queries.hits(team.index(), 0);
    const auto room = static_cast<int>(queries.hits.columns);
    Hit<T>* const hits = room <= scratch_hits ? scratch.hits : kept;
    for (int i = team.rank(); hits != kept && i < state.hits; i += Team::size) hits[i] = kept[i];
    Hit<T> threshold = state.threshold;
    const T floor = floor_of(team, candidates, count);
    // Old hits below the floor would only lengthen the sort.
    int above_floor = 0;
    for (int i = team.rank(); i - team.rank() < state.hits; i += Team::size)
      above_floor += team.count(i < state.hits && hits[i].score >= floor);
    if (team.rank() == 0) scratch.count = above_floor;
    team.barrier();

    for (int first = team.rank(); first - team.rank() < count; first += at_once * Team::size) {
      Candidate<T> read[at_once];
      ISOKERN_UNROLL
      for (int i = 0; i < at_once; ++i)
        read[i] = candidates[backend::min(first + i * Team::size, count - 1)];
      unsigned passing = 0;
      ISOKERN_UNROLL
      for (int i = 0; i < at_once; ++i)
        passing |=
            first + i * Team::size < count && read[i].score >= backend::max(floor, threshold.score)
                ? 1U << i
                : 0;
      // Each round takes one from every thread that has any, so there is always room for it.
      while (team.any(passing != 0)) {
        const unsigned lowest = passing & -passing;
        Candidate<T> next{-backend::infinity<T>, 0};
        ISOKERN_UNROLL
        for (int i = 0; i < at_once; ++i) next = lowest == 1U << i ? read[i] : next;
        passing -= lowest;
        const Hit<T> hit{range.id(next.position), next.score};
        int slot = 0;
        if (hit < threshold) {
          slot = team.add(scratch.count, 1);
          hits[slot] = hit;
        }
        if (team.any(slot + Team::size >= room)) threshold = keep_best(team, hits, scratch.count);
      }
    }
    threshold = keep_best(team, hits, scratch.count);
    for (int i = team.rank(); hits != kept && i < scratch.count; i += Team::size) kept[i] = hits[i];
    if (team.rank() != 0) return;
    state.threshold = threshold;
    state.hits = scratch.count;
    state.candidates = 0;
  }
};

}  // namespace isokern::detail::search
