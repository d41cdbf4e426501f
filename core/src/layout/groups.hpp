// Moves groups of points between any layout in memory and one pack a component in registers.
#pragma once

#include <cstdint>

#include "backends/team.hpp"
#include "core/src/layout/points.hpp"

namespace isokern::detail {

template <class Space, class T, int Components>
struct Groups {
  using Team = backend::Team<Space>;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int gang_points = backend::Traits<Space>::gang_size * lanes;
  static constexpr int team_points = Team::size * lanes;

  /// The points that one thread holds: all x, then all y, and so on.
  using Group = backend::Pack<T, lanes * Components>;
  struct Staging {
    T values[team_points * Components];
  };

  /// Goes from runs of `run` points to whole packs, or back.
  template <bool ToPacks, int Run = 1>
  ISOKERN_INLINE static Group reordered(const Group& from, int run) {
    if constexpr (Run >= lanes) {
      return from;
    } else {
      if (run != Run) return reordered<ToPacks, 2 * Run>(from, run);
      Group to;
      const auto move_run = [&](int first) {
        for (int c = 0; c < Components; ++c) {
          for (int i = 0; i < Run; ++i) {
            const int in_runs = first * Components + c * Run + i;
            const int in_packs = c * lanes + first + i;
            to[ToPacks ? in_packs : in_runs] = from[ToPacks ? in_runs : in_packs];
          }
        }
      };
      if constexpr (Run == 1) {
        ISOKERN_SIMD
        for (int first = 0; first < lanes; ++first) move_run(first);
      } else {
        ISOKERN_UNROLL
        for (int first = 0; first < lanes; first += Run) move_run(first);
      }
      return to;
    }
  }

  /// Points past the end read as zero.
  ISOKERN_INLINE static Group load(const Points<const T>& points, const PackPlan& plan,
                                   std::int64_t first) {
    Group group;
    if (plan.is_wide && first + lanes <= points.size) {
      const T* start = points.data + points.offset(first, 0);
      ISOKERN_UNROLL
      for (int c = 0; c < Components; ++c) {
        const auto pack = backend::load_wide<lanes>(start + c * plan.pack_stride);
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) group[c * lanes + lane] = pack[lane];
      }
      return reordered<true>(group, plan.run);
    }
    ISOKERN_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      ISOKERN_UNROLL
      for (int c = 0; c < Components; ++c) {
        group[c * lanes + lane] = first + lane < points.size ? points(first + lane, c) : T{};
      }
    }
    return group;
  }

  ISOKERN_INLINE static void store_packs(T* start, std::int64_t pack_stride, const Group& group) {
    ISOKERN_UNROLL
    for (int c = 0; c < Components; ++c) {
      backend::Pack<T, lanes> pack;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) pack[lane] = group[c * lanes + lane];
      backend::store_wide(start + c * pack_stride, pack);
    }
  }

  /// Stores the groups of a whole team. A GPU pays dearly for stores that leave gaps, so those pass
  /// through scratch memory and are dealt out again in memory order.
  ISOKERN_INLINE static void store(const Team& team, Staging& staging, const Points<T>& points,
                                   const PackPlan& plan, const Group& group) {
    const std::int64_t team_first = team.index() * team_points;
    const int first = team.rank() * lanes;
    if (!plan.is_wide || team_first + team_points > points.size) {
      store_packs(staging.values + first, team_points, group);
      team.barrier();
      for (int i = team.rank(); i < team_points && team_first + i < points.size; i += Team::size) {
        for (int c = 0; c < Components; ++c) {
          points(team_first + i, c) = staging.values[c * team_points + i];
        }
      }
    } else if (Team::size == 1 || (points.point_stride == 1 &&
                                   (std::int64_t{gang_points} >> points.log2_width) <= 1)) {
      store_packs(points.data + points.offset(team_first + first, 0), plan.pack_stride,
                  reordered<false>(group, plan.run));
    } else {
      store_packs(staging.values + points.offset(first, 0), plan.pack_stride,
                  reordered<false>(group, plan.run));
      team.barrier();
      ISOKERN_UNROLL
      for (int c = 0; c < Components; ++c) {
        const int slot = c * team_points + first;
        backend::store_wide(points.data + team_first * Components + slot,
                            backend::load_wide<lanes>(staging.values + slot));
      }
    }
  }
};

}  // namespace isokern::detail
