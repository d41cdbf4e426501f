// A team is a CUDA block, with the hardware's barriers and shuffles and static shared memory.
#pragma once

#include "backends/cuda/architectures.hpp"
#include "backends/cuda/tuning.hpp"
#include "backends/generic/launcher.hpp"

namespace isokern::backend {

template <>
struct Team<Kokkos::Cuda> {
  static constexpr int size = Tuning<Kokkos::Cuda>::team_size;
  static constexpr bool adds_atomically = true;
  static constexpr unsigned whole_warp = ~0U;

  const Kokkos::TeamPolicy<Kokkos::Cuda>::member_type& member;

  ISOKERN_INLINE std::int64_t index() const { return member.league_rank(); }
  ISOKERN_INLINE int rank() const { return member.team_rank(); }
  ISOKERN_INLINE std::int64_t thread() const { return index() * size + rank(); }
  ISOKERN_INLINE void barrier() const { ISOKERN_ON_DEVICE(__syncthreads();) }

  ISOKERN_INLINE int count(int flag) const {
    ISOKERN_ON_DEVICE(flag = __syncthreads_count(flag);)
    return flag;
  }
  ISOKERN_INLINE bool any(bool flag) const {
    ISOKERN_ON_DEVICE(flag = __syncthreads_or(flag) != 0;)
    return flag;
  }
  template <class Integer>
  ISOKERN_INLINE Integer add(Integer& total, Integer amount) const {
    return atomic_add(total, amount);
  }
  template <class T>
  ISOKERN_INLINE T from_lane(T value, [[maybe_unused]] int lane) const {
    ISOKERN_ON_DEVICE(value = __shfl_sync(whole_warp, value, lane);)
    return value;
  }
  template <class T>
  ISOKERN_INLINE T from_partner(T value, [[maybe_unused]] int bits) const {
    ISOKERN_ON_DEVICE(value = __shfl_xor_sync(whole_warp, value, bits);)
    return value;
  }
  template <class T>
  ISOKERN_INLINE T from_before(T value, [[maybe_unused]] int distance) const {
    ISOKERN_ON_DEVICE(value = __shfl_up_sync(whole_warp, value, distance);)
    return value;
  }
};

namespace cuda {

using Block = Team<Kokkos::Cuda>;
using Member = Kokkos::TeamPolicy<Kokkos::Cuda>::member_type;

template <class Kernel>
inline constexpr int wanted_teams =
    registers_per_multiprocessor / Block::size / registers_of<Kernel>;

/// Kokkos refuses a launch whose bounds promise more teams than fit.
template <class Kernel>
inline constexpr int resident_teams =
    std::min(wanted_teams<Kernel>, teams_that_fit(built, Block::size, scratch_bytes<Kernel>));

/// What a kernel asks of a multiprocessor. It is part of each kernel's symbol, so that a test can
/// hold the compiled kernels to the limits of GPUs that they were not compiled for.
template <int Teams, int ScratchBytes>
struct Demand {};
template <class Kernel>
using DemandOf = Demand<wanted_teams<Kernel>, scratch_bytes<Kernel>>;

/// The hint keeps the kernel out of constant memory, which makes streams wait for each other.
template <class Kernel>
using Policy =
    Kokkos::TeamPolicy<Kokkos::Cuda, Kokkos::LaunchBounds<Block::size, resident_teams<Kernel>>,
                       Kokkos::Experimental::WorkItemProperty::HintLightWeight_t>;

template <class Kernel, class... Arguments>
ISOKERN_INLINE auto run(const Kernel& kernel, const Member& member, Arguments... arguments) {
#ifdef __CUDA_ARCH__
  if constexpr (scratch_bytes<Kernel> != 0) {
    // The address of Kokkos' own scratch memory is known only at run time, which costs registers.
    using Memory = Pack<uint4, divide_up(scratch_bytes<Kernel>, sizeof(uint4))>;
    alignas(Memory) alignas(ScratchOf<Kernel>) __shared__ Memory memory;
    return backend::invoke(kernel, Block{member}, reinterpret_cast<ScratchOf<Kernel>&>(memory),
                           arguments...);
  } else
#endif
  {
    ScratchOf<Kernel> scratch;
    return backend::invoke(kernel, Block{member}, scratch, arguments...);
  }
}

template <class Kernel, class = DemandOf<Kernel>>
struct EachTeam {
  Kernel kernel;

  ISOKERN_INLINE void operator()(const Member& member) const {
    cuda::run(kernel, member);
#ifdef __CUDA_ARCH__
    // Kokkos gives each team a block of its own, yet wraps the kernel in a loop over teams. The
    // compiler would hold in registers all that it can move out of that loop, and spill.
    if (static_cast<int>(gridDim.x) != member.league_size()) __trap();
    asm volatile("exit;");
    __builtin_unreachable();
#endif
  }
};

template <class Kernel, class = DemandOf<Kernel>>
struct EachShare : JoiningFunctor<typename Kernel::Result> {
  Kernel kernel;
  std::int64_t items;

  ISOKERN_INLINE void operator()(const Member& member, typename Kernel::Result& result) const {
    const Share share{Block{member}.thread(), items,
                      std::int64_t{member.league_size()} * Block::size};
    result.join(cuda::run(kernel, member, share));
  }
};

}  // namespace cuda

template <>
struct Launcher<Kokkos::Cuda> {
  static constexpr bool knows_multiprocessors = true;

  static std::int64_t multiprocessors(const Kokkos::Cuda& exec) {
    return concurrency(exec) / cuda::built.threads;
  }

  template <class Kernel>
  static void teams(const Kokkos::Cuda& exec, const char* label, std::int64_t teams,
                    const Kernel& kernel) {
    Kokkos::parallel_for(label, cuda::Policy<Kernel>(exec, teams, cuda::Block::size, 1),
                         cuda::EachTeam<Kernel>{kernel});
  }

  /// As many as fit at once.
  template <class Kernel>
  static std::int64_t sharing_teams(const Kokkos::Cuda& exec, std::int64_t items,
                                    std::int64_t /*item_bytes*/) {
    return std::clamp<std::int64_t>(multiprocessors(exec) * cuda::resident_teams<Kernel>, 1,
                                    divide_up(items, cuda::Block::size));
  }

  /// Kokkos joins the teams in a fixed tree. A range would do, but racecheck reports hazards inside
  /// the range reduction of Kokkos 3.4.
  template <class Kernel>
  static void reduce(const Kokkos::Cuda& exec, const char* label, std::int64_t items,
                     std::int64_t item_bytes, const Kernel& kernel,
                     typename Kernel::Result& total) {
    const std::int64_t teams = sharing_teams<Kernel>(exec, items, item_bytes);
    Kokkos::parallel_reduce(label, cuda::Policy<Kernel>(exec, teams, cuda::Block::size, 1),
                            cuda::EachShare<Kernel>{{}, kernel, items}, total);
  }
};

}  // namespace isokern::backend
