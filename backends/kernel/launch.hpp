// The ways to start a kernel. kernel_traits.hpp says what a kernel is.
#pragma once

#include "backends/kernel/backend.hpp"

namespace isokern::backend {

/// How many teams can have a processor each.
template <class Space>
std::int64_t processors(const Space& exec) {
  if constexpr (Launcher<Space>::knows_multiprocessors) {
    return Launcher<Space>::multiprocessors(exec);
  } else {
    return divide_up(concurrency(exec), Tuning<Space>::processor_threads);
  }
}

/// Queues kernel(team) on every thread of `teams` teams.
template <class Space, class Kernel>
void for_each_team(const Space& exec, const char* label, std::int64_t teams, const Kernel& kernel) {
  if (teams > 0) on_device_of(exec, [&] { Launcher<Space>::teams(exec, label, teams, kernel); });
}

template <class Space, class Kernel>
struct EachItem {
  static constexpr int registers = registers_of<Kernel>;
  static constexpr bool fuses = fuses_of<Kernel>;
  Kernel kernel;
  std::int64_t items;

  ISOKERN_INLINE void operator()(const Team<Space>& team) const {
    NoScratch none;
    if (Team<Space>::size == 1 || team.thread() < items)
      backend::invoke(kernel, team, none, team.thread());
  }
};

/// Queues kernel(item) for each item in [0, items). If it exchanges values within warps, `items`
/// must be whole warps. This takes teams too, since Kokkos' blocks for a range are too small to
/// saturate a GPU's memory.
template <class Space, class Kernel>
void for_each(const Space& exec, const char* label, std::int64_t items, const Kernel& kernel) {
  for_each_team(exec, label, divide_up(items, Team<Space>::size),
                EachItem<Space, Kernel>{kernel, items});
}

template <class Space, class Kernel>
struct EachTeamsShare {
  using Scratch = ScratchOf<Kernel>;
  static constexpr int registers = registers_of<Kernel>;
  static constexpr bool fuses = fuses_of<Kernel>;
  Kernel kernel;
  std::int64_t items;
  std::int64_t teams;

  ISOKERN_INLINE void operator()(const Team<Space>& team, Scratch& scratch) const {
    Share share{team.thread(), items, teams * Team<Space>::size};
    if constexpr (Team<Space>::size == 1)
      share = {items * team.index() / teams, items * (team.index() + 1) / teams, 1};
    kernel(team, scratch, share);
  }
};

/// No team of for_each_share takes many more items than this.
inline constexpr std::int64_t most_shared_items = 1 << 20;

/// Queues kernel(team, scratch, share) over Shares that cover [0, items), on few teams.
/// `item_bytes`, about what an item reads, tells how many items are worth a thread.
template <class Space, class Kernel>
void for_each_share(const Space& exec, const char* label, std::int64_t items,
                    std::int64_t item_bytes, const Kernel& kernel) {
  if (items == 0) return;
  const std::int64_t wave =
      Launcher<Space>::template sharing_teams<Kernel>(exec, items, item_bytes);
  const std::int64_t teams = wave * divide_up(items, wave * most_shared_items);
  for_each_team(exec, label, teams, EachTeamsShare<Space, Kernel>{kernel, items, teams});
}

/// Joins kernel(share) over such Shares, and waits for the result. Kernel::Result starts as the
/// identity and has a `join` member. The order is the same on every run, but not on every backend.
template <class Space, class Kernel>
typename Kernel::Result ordered_reduce(const Space& exec, const char* label, std::int64_t items,
                                       std::int64_t item_bytes, const Kernel& kernel) {
  typename Kernel::Result total{};
  if (items > 0)
    on_device_of(exec,
                 [&] { Launcher<Space>::reduce(exec, label, items, item_bytes, kernel, total); });
  return total;
}

}  // namespace isokern::backend
