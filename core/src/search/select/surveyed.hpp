// Proposes items by the bounds that a survey has written down.
#pragma once

#include "core/src/search/select/query_group.hpp"

namespace isokern::detail::search {

/// Sets a threshold that few more than `wanted` bounds reach, a team to a query.
template <class Space>
struct CutSurvey {
  using Team = backend::Team<Space>;
  static constexpr int most_tiles = backend::TeamCut<Space>::groups;

  struct Scratch {
    backend::TeamCut<Space> cut;
    int tiles[most_tiles];
    int count;
  };

  QueryGroup queries;
  int wanted;

  /// A bound of +inf says nothing of its item, which is scored besides those wanted.
  ISOKERN_INLINE static float rank_of(float bound) {
    return backend::is_finite(bound) ? bound : -backend::infinity<float>;
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const float* const greatest = &queries.survey.greatest(team.index(), 0);
    const auto tiles = static_cast<int>(queries.survey.greatest.columns);
    if (team.rank() == 0) scratch.count = 0;
    team.barrier();
    const float by_tiles =
        scratch.cut(team, tiles, wanted, [&](int tile) { return rank_of(greatest[tile]); });

    // Where the best items are neighbours, far more rows than tiles reach that.
    for (int tile = team.rank(); tile < tiles; tile += Team::size) {
      if (greatest[tile] < backend::max(by_tiles, -backend::largest<float>)) continue;
      if (const int slot = team.add(scratch.count, 1); slot < most_tiles)
        scratch.tiles[slot] = tile;
    }
    team.barrier();
    const float* const bounds = &queries.survey.bounds(team.index(), 0);
    const int rows = backend::min(scratch.count, int{most_tiles}) * tile_rows;
    const float by_rows = scratch.cut(team, rows, wanted, [&](int i) {
      return rank_of(bounds[scratch.tiles[i / tile_rows] * tile_rows + i % tile_rows]);
    });
    if (team.rank() == 0) queries.terms[team.index()].threshold = backend::max(by_tiles, by_rows);
  }
};

/// Proposes the items whose bounds reach the threshold, none twice. A thread takes a run of rows.
struct ProposeSurveyed {
  static constexpr int run = 16;

  QueryGroup queries;

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    const Survey& survey = queries.survey;
    const auto runs = static_cast<unsigned>(survey.bounds.columns / run);
    const auto query = static_cast<int>(static_cast<unsigned>(item) / runs);
    const std::int64_t first = static_cast<unsigned>(item) % runs * run;
    const float threshold = queries.terms[query].threshold;
    if (survey.greatest(query, first / tile_rows) < threshold) return;
    const auto bounds = backend::load_wide<run>(&survey.bounds(query, first));
    unsigned reaching = 0;
    ISOKERN_UNROLL
    for (int i = 0; i < run; ++i)
      reaching |= backend::is_nan(bounds[i]) || bounds[i] < threshold ? 0 : 1U << i;
    for (; reaching != 0; reaching &= reaching - 1) {
      const std::int64_t row = first + backend::lowest_bit(reaching);
      if (!queries.propose(query, row, survey.bounds(query, row))) return;
      survey.bounds(query, row) = Survey::settled;
    }
  }
};

}  // namespace isokern::detail::search
