// On a CPU a team is one thread. Its scratch is on the stack, and it has nobody to wait for.
#pragma once

#include <vector>

#include "backends/generic/launcher.hpp"
#include "backends/serial/fma.hpp"
#include "backends/serial/tuning.hpp"

namespace isokern::backend {
namespace serial {

struct LoneThread {
  static constexpr int size = 1;
  static constexpr bool adds_atomically = false;

  std::int64_t number;

  ISOKERN_INLINE std::int64_t index() const { return number; }
  ISOKERN_INLINE int rank() const { return 0; }
  ISOKERN_INLINE std::int64_t thread() const { return number; }
  ISOKERN_INLINE void barrier() const {}
  ISOKERN_INLINE int count(bool flag) const { return flag ? 1 : 0; }
  ISOKERN_INLINE bool any(bool flag) const { return flag; }

  template <class Integer>
  ISOKERN_INLINE Integer add(Integer& total, Integer amount) const {
    const Integer old = total;
    total += amount;
    return old;
  }
};

/// Runs consecutive teams. Inlined into Kokkos' own loop, which each version writes another way, a
/// kernel would run at another speed with each. The alignment fixes its place in a cache line.
template <class Body, bool Fuses>
struct Chunk {
  Body body;
  std::int64_t teams;
  std::int64_t length;

  [[gnu::noinline, gnu::aligned(64)]] void operator()(std::int64_t chunk) const {
    const KeepSubnormals ieee;
    const std::int64_t last = std::min(teams, (chunk + 1) * length);
    if constexpr (Fuses && lacks_fma) {
      if (processor_has_fma()) return with_fma(body, chunk * length, last);
    }
    for (std::int64_t team = chunk * length; team < last; ++team) body(team);
  }
};

template <class Space>
struct ChunkLauncher {
  static constexpr bool knows_multiprocessors = false;

  template <class Kernel>
  static void teams(const Space& exec, const char* label, std::int64_t teams,
                    const Kernel& kernel) {
    in_chunks<Kernel>(exec, label, teams, [kernel](std::int64_t team) { run(kernel, team); });
  }

  template <class Kernel>
  static std::int64_t sharing_teams(const Space& /*exec*/, std::int64_t items,
                                    std::int64_t item_bytes) {
    constexpr std::int64_t most_parts = 1024;
    return std::min(divide_up(items * item_bytes, Tuning<Kokkos::Serial>::launch_bytes),
                    most_parts);
  }

  /// Parts depend on the work alone and are joined in order, so the thread count changes no bit.
  template <class Kernel>
  static void reduce(const Space& exec, const char* label, std::int64_t items,
                     std::int64_t item_bytes, const Kernel& kernel,
                     typename Kernel::Result& total) {
    const std::int64_t each = divide_up(items, sharing_teams<Kernel>(exec, items, item_bytes));
    std::vector<typename Kernel::Result> parts(divide_up(items, each));
    in_chunks<Kernel>(
        exec, label, divide_up(items, each), [=, to = parts.data()](std::int64_t part) {
          to[part] = run(kernel, part, Share{part * each, std::min(items, (part + 1) * each), 1});
        });
    fence(exec, label);
    for (const auto& part : parts) total.join(part);
  }

 private:
  template <class Kernel, class... Arguments>
  [[gnu::always_inline]] static auto run(const Kernel& kernel, std::int64_t team,
                                         Arguments... arguments) {
    ScratchOf<Kernel> scratch;
    return backend::invoke(kernel, Team<Space>{{team}}, scratch, arguments...);
  }

  /// There are more chunks than threads, so one that finishes early takes over from the others.
  template <class Kernel, class Body>
  static void in_chunks(const Space& exec, const char* label, std::int64_t teams,
                        const Body& body) {
    constexpr int chunks_per_thread = 16;
    const std::int64_t threads = concurrency(exec);
    const std::int64_t length =
        threads == 1 ? teams : divide_up(teams, chunks_per_thread * threads);
    using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>,
                                      Kokkos::Schedule<Kokkos::Dynamic>>;
    Kokkos::parallel_for(label, Range(exec, 0, divide_up(teams, length)).set_chunk_size(1),
                         Chunk<Body, fuses_of<Kernel>>{body, teams, length});
  }
};

}  // namespace serial

template <>
struct Team<Kokkos::Serial> : serial::LoneThread {};
template <>
struct Launcher<Kokkos::Serial> : serial::ChunkLauncher<Kokkos::Serial> {};

}  // namespace isokern::backend
