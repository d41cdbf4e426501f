// Launches kernels in the shape that suits each backend.
//
// A kernel is a function object. It may declare
//   struct Scratch;                        uninitialised memory that its team shares
//   static constexpr int resident_teams;   teams wanted on a GPU multiprocessor; bounds registers
// and one with Scratch is also passed its Team and that memory.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "backends/bridge.hpp"
#include "backends/ieee.hpp"
#include "backends/math.hpp"
#include "backends/team.hpp"

namespace isokern::backend {

template <class Kernel, class = void>
inline constexpr int scratch_bytes = 0;
template <class Kernel>
inline constexpr int scratch_bytes<Kernel, std::void_t<typename Kernel::Scratch>> =
    sizeof(typename Kernel::Scratch);

template <class Kernel, class = void>
inline constexpr int wanted_teams = 4;
template <class Kernel>
inline constexpr int wanted_teams<Kernel, std::void_t<decltype(Kernel::resident_teams)>> =
    Kernel::resident_teams;

/// What a kernel asks of a multiprocessor. It is part of each kernel's symbol, so that a test can
/// hold the compiled kernels to the limits of GPUs that they were not compiled for.
template <int Teams, int ScratchBytes>
struct Demand {};
template <class Kernel>
using DemandOf = Demand<wanted_teams<Kernel>, scratch_bytes<Kernel>>;

/// Kokkos refuses a launch whose bounds promise more teams than fit.
template <class Kernel, class Space>
inline constexpr int resident_teams =
    std::min(wanted_teams<Kernel>, Traits<Space>::template teams_that_fit<scratch_bytes<Kernel>>);

template <class Kernel, class Space>
auto team_policy(const Space& exec, std::int64_t teams) {
  constexpr int size = Team<Space>::size;
  make_current(exec);
  // The hint keeps the kernel out of constant memory, which makes streams wait for each other.
  return Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<size, resident_teams<Kernel, Space>>,
                            Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>(
      exec, static_cast<int>(teams), size, 1);
}

/// Calls kernel(arguments...), and hands it the team and its scratch memory if it wants them.
template <class Space, class Kernel, class... Arguments>
ISOKERN_INLINE auto invoke(const Kernel& kernel, std::int64_t team_index,
                           const typename Team<Space>::Member* member, Arguments... arguments) {
  [[maybe_unused]] const Team<Space> team(team_index, member);
  if constexpr (scratch_bytes<Kernel> == 0) {
    return kernel(arguments...);
#ifdef __CUDA_ARCH__
  } else if constexpr (Team<Space>::size > 1) {
    // The address of Kokkos' own scratch memory is known only at run time, which costs registers.
    __shared__ Pack<uint4, divide_up(sizeof(typename Kernel::Scratch), sizeof(uint4))> memory;
    return kernel(team, reinterpret_cast<typename Kernel::Scratch&>(memory), arguments...);
#endif
  } else {
    typename Kernel::Scratch scratch;
    return kernel(team, scratch, arguments...);
  }
}

/// Kokkos gives each team a block of its own, yet wraps a kernel in a loop over teams. The compiler
/// then holds in registers all that it can move out of that loop, and spills. This ends the loop.
template <class Member>
ISOKERN_INLINE void leave([[maybe_unused]] const Member& member) {
#ifdef __CUDA_ARCH__
  if (static_cast<int>(gridDim.x) != member.league_size()) __trap();
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}

template <class Space, class Kernel, class = DemandOf<Kernel>>
struct EachTeam {
  Kernel kernel;

  ISOKERN_INLINE void operator()(const typename Team<Space>::Member& member) const {
    backend::invoke<Space>(kernel, member.league_rank(), &member);
    if constexpr (Team<Space>::size > 1) leave(member);
  }
  ISOKERN_INLINE void operator()(std::int64_t team) const {
    backend::invoke<Space>(kernel, team, nullptr);
  }
};

template <class Space, class Kernel, class = DemandOf<Kernel>>
struct EachItem {
  Kernel kernel;
  std::int64_t items;

  ISOKERN_INLINE void operator()(const typename Team<Space>::Member& member) const {
    const std::int64_t item = Team<Space>(member.league_rank(), &member).thread();
    if (item < items) kernel(item);
    if constexpr (Team<Space>::size > 1) leave(member);
  }
  ISOKERN_INLINE void operator()(std::int64_t item) const { kernel(item); }
};

/// A host thread's consecutive teams. Inlined into Kokkos' own loop, which each version writes
/// another way, a kernel would compile to other code with each, and run at another speed.
/// The alignment puts its loops at the same place in a cache line in every build.
template <class Functor>
struct EachStretch {
  Functor functor;
  std::int64_t teams;
  std::int64_t length;

  [[gnu::noinline, gnu::aligned(64)]] void operator()(std::int64_t stretch) const {
    const KeepSubnormals ieee;
    const std::int64_t last = min(teams, (stretch + 1) * length);
    for (std::int64_t team = stretch * length; team < last; ++team) functor(team);
  }
};

template <class Kernel, class Space, class Functor>
void launch(const Space& exec, const char* label, std::int64_t teams, const Functor& functor) {
  if (teams == 0) return;
  if constexpr (Team<Space>::size > 1) {
    Kokkos::parallel_for(label, team_policy<Kernel>(exec, teams), functor);
  } else {
    using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>;
    const std::int64_t length = divide_up(teams, concurrency(exec));
    Kokkos::parallel_for(label, Range(exec, 0, divide_up(teams, length)),
                         EachStretch<Functor>{functor, teams, length});
  }
}

/// Calls kernel(team, scratch) on every thread of `teams` teams.
template <class Space, class Kernel>
void for_each_team(const Space& exec, const char* label, std::int64_t teams, const Kernel& kernel) {
  launch<Kernel>(exec, label, teams, EachTeam<Space, Kernel>{kernel});
}

/// Calls kernel(item) for each item in [0, items). A GPU gets teams here too, because the blocks
/// that Kokkos picks for a range are too small to saturate its memory.
template <class Space, class Kernel>
void for_each(const Space& exec, const char* label, std::int64_t items, const Kernel& kernel) {
  launch<Kernel>(exec, label, divide_up(items, Team<Space>::size),
                 EachItem<Space, Kernel>{kernel, items});
}

}  // namespace isokern::backend
