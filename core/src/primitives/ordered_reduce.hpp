// A reduction whose order depends on the amount of work and the device alone, so that it gives the
// same bits on every run and for any number of threads. It allocates no device memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "backends/bridge.hpp"
#include "backends/launch.hpp"

namespace isokern::detail {

/// Many threads: each takes every n-th item, and Kokkos joins them in a fixed tree.
template <class Space, class Kernel, class = backend::DemandOf<Kernel>>
struct InterleavedShares : backend::JoiningFunctor<typename Kernel::Result> {
  using Team = backend::Team<Space>;
  Kernel kernel;
  std::int64_t items;

  ISOKERN_INLINE void operator()(const typename Team::Member& member,
                                 typename Kernel::Result& result) const {
    const backend::Share share{Team(member.league_rank(), &member).thread(), items,
                               std::int64_t{member.league_size()} * Team::size};
    result.join(backend::invoke<Space>(kernel, member.league_rank(), &member, share));
  }
};

/// Few threads: consecutive runs of items leave partial results, which the caller joins in order.
template <class Space, class Kernel>
struct ConsecutiveShares {
  Kernel kernel;
  std::int64_t items;
  std::int64_t items_each;
  typename Kernel::Result* partials;

  ISOKERN_INLINE void operator()(std::int64_t part) const {
    const backend::Share share{part * items_each, backend::min(items, (part + 1) * items_each), 1};
    partials[part] = backend::invoke<Space>(kernel, part, nullptr, share);
  }
};

/// Joins kernel(share) over shares that cover [0, items), and waits for the result.
/// Kernel::Result starts as the identity and has a `join` member. `item_bytes`, about what an item
/// reads, tells a CPU how many items make a share worth starting.
template <class Space, class Kernel>
typename Kernel::Result ordered_reduce(const Space& exec, const char* label, std::int64_t items,
                                       std::int64_t item_bytes, const Kernel& kernel) {
  using Traits = backend::Traits<Space>;
  typename Kernel::Result total{};
  if (items == 0) return total;
  if constexpr (Traits::team_size > 1) {
    const std::int64_t resident = backend::concurrency(exec) / Traits::team_size *
                                  backend::resident_teams<Kernel, Space> /
                                  Traits::max_resident_teams;
    const std::int64_t teams =
        std::clamp<std::int64_t>(resident, 1, backend::divide_up(items, Traits::team_size));
    Kokkos::parallel_reduce(label, backend::team_policy<Kernel>(exec, teams),
                            InterleavedShares<Space, Kernel>{{}, kernel, items}, total);
  } else {
    const std::int64_t each = std::max(backend::divide_up(Traits::launch_bytes, item_bytes),
                                       backend::divide_up(items, Traits::max_partials));
    std::vector<typename Kernel::Result> partials(backend::divide_up(items, each));
    backend::for_each(exec, label, static_cast<std::int64_t>(partials.size()),
                      ConsecutiveShares<Space, Kernel>{kernel, items, each, partials.data()});
    backend::fence(exec, label);
    for (const auto& partial : partials) total.join(partial);
  }
  return total;
}

/// The result of a plain sum.
struct Total {
  double value = 0;

  ISOKERN_INLINE void join(const Total& other) { value += other.value; }
};

/// The result of a search for the lowest position at which something holds.
struct First {
  static constexpr std::int64_t none = backend::largest<std::int64_t>;
  std::int64_t position = none;

  ISOKERN_INLINE bool found() const { return position != none; }
  ISOKERN_INLINE void note(std::int64_t at) { position = backend::min(position, at); }
  ISOKERN_INLINE void join(const First& other) { note(other.position); }
};

template <class Predicate>
struct FindFirst {
  using Result = First;
  Predicate holds;

  ISOKERN_INLINE First operator()(backend::Share share) const {
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      if (holds(item)) return {item};
    }
    return {};
  }
};

template <class Space, class Predicate>
First find_first(const Space& exec, const char* label, std::int64_t items, const Predicate& holds) {
  return ordered_reduce(exec, label, items, sizeof(double), FindFirst<Predicate>{holds});
}

}  // namespace isokern::detail
