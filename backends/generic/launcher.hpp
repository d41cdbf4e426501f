// Runs kernels as a plain Kokkos::TeamPolicy, with Kokkos' own team scratch.
#pragma once

#include "backends/generic/team.hpp"
#include "backends/kernel/ieee.hpp"
#include "backends/kernel/kernel_traits.hpp"
#include "backends/runtime/bridge.hpp"

namespace isokern::backend {
namespace generic {

template <class Space, class Kernel>
struct EachTeam {
  /// Without the hint, a large kernel goes through one buffer of constant memory, which Kokkos 3.4
  /// does not guard against several host threads.
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<Team<Space>::size>,
                                    Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;
  using Member = typename Policy::member_type;
  static constexpr std::size_t alignment = 16;
  struct Memory {
    alignas(alignment) ScratchOf<Kernel> scratch;
    std::uint64_t mailboxes[Team<Space>::size];
  };
  static constexpr int bytes = sizeof(Memory) + alignment;

  Kernel kernel;
  int scratch_level = bytes <= Policy::scratch_size_max(0) ? 0 : 1;

  Policy policy(const Space& exec, std::int64_t teams) const {
    if (concurrency(exec) < Team<Space>::size)
      throw Error(ErrorKind::device, "isokern: a portable build needs at least two threads");
    return Policy(exec, static_cast<int>(teams), Team<Space>::size)
        .set_scratch_size(scratch_level, Kokkos::PerTeam(bytes));
  }

  template <class... Arguments>
  ISOKERN_INLINE auto run(const Member& member, Arguments... arguments) const {
    ISOKERN_ON_HOST(const KeepSubnormals ieee;)
    // Old versions of Kokkos align scratch to 8 bytes only.
    char* start = static_cast<char*>(member.team_scratch(scratch_level).get_shmem(int{bytes}));
    start += -reinterpret_cast<std::uintptr_t>(start) % alignment;
    Memory& memory = *reinterpret_cast<Memory*>(start);
    // These threads may just have served another team, in the same scratch.
    member.team_barrier();
    return backend::invoke(kernel, Team<Space>{member, memory.mailboxes}, memory.scratch,
                           arguments...);
  }

  ISOKERN_INLINE void operator()(const Member& member) const { run(member); }
};

template <class Space, class Kernel>
struct EachShare : JoiningFunctor<typename Kernel::Result> {
  EachTeam<Space, Kernel> teams;
  std::int64_t items;

  ISOKERN_INLINE void operator()(const typename EachTeam<Space, Kernel>::Member& member,
                                 typename Kernel::Result& result) const {
    constexpr std::int64_t size = Team<Space>::size;
    result.join(teams.run(member, Share{member.league_rank() * size + member.team_rank(), items,
                                        member.league_size() * size}));
  }
};

}  // namespace generic

/// kernel/launch.hpp says what each of these does.
template <class Space>
struct Launcher {
  static constexpr bool knows_multiprocessors = false;

  template <class Kernel>
  static void teams(const Space& exec, const char* label, std::int64_t teams,
                    const Kernel& kernel) {
    const generic::EachTeam<Space, Kernel> functor{kernel};
    Kokkos::parallel_for(label, functor.policy(exec, teams), functor);
  }

  template <class Kernel>
  static std::int64_t sharing_teams(const Space& exec, std::int64_t items,
                                    std::int64_t /*item_bytes*/) {
    return divide_up(std::min(items, concurrency(exec)), Team<Space>::size);
  }

  template <class Kernel>
  static void reduce(const Space& exec, const char* label, std::int64_t items,
                     std::int64_t item_bytes, const Kernel& kernel,
                     typename Kernel::Result& total) {
    const std::int64_t teams = sharing_teams<Kernel>(exec, items, item_bytes);
    const generic::EachShare<Space, Kernel> functor{{}, {kernel}, items};
    Kokkos::parallel_reduce(label, functor.teams.policy(exec, teams), functor, total);
  }
};

}  // namespace isokern::backend
