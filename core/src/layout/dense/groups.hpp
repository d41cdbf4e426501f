// Moves groups of points between any layout in memory and one pack a component in registers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/layout/points.hpp"

namespace isokern::detail::layout {

template <class Space, class T, int Components, int Lanes>
struct Groups {
  using Team = backend::Team<Space>;
  static constexpr int lanes = Lanes;
  static constexpr bool in_memory = backend::Tuning<Space>::Layout::transposes_in_memory;
  static constexpr int warp_points = backend::Tuning<Space>::warp_size * lanes;
  static constexpr int team_points = Team::size * lanes;

  /// The points that one thread holds: all x, then all y, and so on.
  using Group = backend::Pack<T, lanes * Components>;
  struct Staging {
    T values[std::max<int>(team_points * Components,
                           backend::Tuning<Space>::Layout::copying_scratch_bytes / sizeof(T))];
  };

  /// Goes from runs of `run` points, fewer than a pack, to whole packs, or back.
  template <bool ToPacks, int Run = 1>
  ISOKERN_INLINE static void reorder(const T* from, T* to, int run) {
    if constexpr (2 * Run < lanes) {
      if (run != Run) return reorder<ToPacks, 2 * Run>(from, to, run);
    }
    if constexpr (Run == 1) {
      ISOKERN_SIMD
      for (int first = 0; first < lanes; ++first) move_run<ToPacks, Run>(from, to, first);
    } else {
      ISOKERN_UNROLL
      for (int first = 0; first < lanes; first += Run) move_run<ToPacks, Run>(from, to, first);
    }
  }

  template <bool ToPacks>
  ISOKERN_INLINE static void reorder_in_place(Group& group, int run) {
    const Group before = group;
    reorder<ToPacks>(before.lanes, group.lanes, run);
  }

  template <bool ToPacks, int Run>
  ISOKERN_INLINE static void move_run(const T* from, T* to, int first) {
    for (int c = 0; c < Components; ++c) {
      const int in_runs = first * Components + c * Run;
      const int in_packs = c * lanes + first;
      if constexpr (Run < 4) {
        for (int i = 0; i < Run; ++i)
          to[(ToPacks ? in_packs : in_runs) + i] = from[(ToPacks ? in_runs : in_packs) + i];
      } else {
        ISOKERN_SIMD
        for (int i = 0; i < Run; ++i)
          to[(ToPacks ? in_packs : in_runs) + i] = from[(ToPacks ? in_runs : in_packs) + i];
      }
    }
  }

  /// Reads the group that starts at `first`. Points past the end are zero.
  ISOKERN_INLINE static void load(const Points<const T>& points, const PackPlan& plan,
                                  std::int64_t first, Group (&group)[1]) {
    if (plan.is_wide && first + lanes <= points.size)
      return load_whole(points, plan, first, 0, group);
    load_points(points, first, 1, group[0]);
  }

  /// Reads whole groups from `first`, `first + step` and so on, under a plan that is wide.
  template <int Count>
  ISOKERN_INLINE static void load_whole(const Points<const T>& points, const PackPlan& plan,
                                        std::int64_t first, int step, Group (&groups)[Count]) {
    // All reads come before any reordering, so that they are in flight together.
    ISOKERN_UNROLL
    for (int i = 0; i < Count; ++i)
      load_packs(points.data + points.offset(first + i * step, 0), plan, groups[i]);
    if constexpr (!in_memory) {
      if (plan.run >= lanes) return;
      ISOKERN_UNROLL
      for (int i = 0; i < Count; ++i) reorder_in_place<true>(groups[i], plan.run);
    }
  }

  /// Reads points `first`, `first + step` and so on, one by one.
  ISOKERN_INLINE static void load_points(const Points<const T>& points, std::int64_t first,
                                         int step, Group& group) {
    ISOKERN_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      const std::int64_t index = first + lane * step;
      const Point<T, Components> point =
          index < points.size ? load_point<Components>(points, index) : Point<T, Components>{};
      for (int c = 0; c < Components; ++c) group[c * lanes + lane] = point.at[c];
    }
  }

  ISOKERN_INLINE static void load_packs(const T* start, const PackPlan& plan, Group& group) {
    if (in_memory && plan.run < lanes) {
      backend::prefetch_ahead<lanes * Components>(start);
      return reorder<true>(start, group.lanes, plan.run);
    }
    ISOKERN_UNROLL
    for (int c = 0; c < Components; ++c) {
      const auto pack = backend::load_wide<lanes>(start + c * plan.pack_stride);
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) group[c * lanes + lane] = pack[lane];
    }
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

  /// May reorder `group`.
  ISOKERN_INLINE static void store_planned(T* start, const PackPlan& plan, Group& group) {
    if (in_memory && plan.run < lanes) return reorder<false>(group.lanes, start, plan.run);
    if (plan.run < lanes) reorder_in_place<false>(group, plan.run);
    store_packs(start, plan.pack_stride, group);
  }

  /// Stores the groups of a whole team. Stores that leave gaps within a warp are slow, so those
  /// pass through scratch memory and are dealt out again in memory order.
  ISOKERN_INLINE static void store(const Team& team, Staging& staging, const Points<T>& points,
                                   const PackPlan& plan, Group& group) {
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
    } else if (in_memory || run_length(points) >= warp_points) {
      store_planned(points.data + points.offset(team_first + first, 0), plan, group);
    } else {
      store_planned(staging.values + points.offset(first, 0), plan, group);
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

}  // namespace isokern::detail::layout
