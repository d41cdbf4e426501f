// What a kernel declares, and how it is called.
//
// A kernel is a function object. It may declare
//   struct Scratch;                   uninitialised memory that its team shares
//   static constexpr int registers;   how many each thread needs, on a GPU; 64 by default
//   static constexpr bool fuses;      whether fused multiply-adds take much of its time
// Its call takes the Team first if it wants it, and then its Scratch if it has one.
#pragma once

#include <cstdint>
#include <type_traits>

#include "backends/kernel/compiler.hpp"

namespace isokern::backend {

struct NoScratch {};

template <class Kernel, class = void>
struct DeclaredScratch {
  using Type = NoScratch;
};
template <class Kernel>
struct DeclaredScratch<Kernel, std::void_t<typename Kernel::Scratch>> {
  using Type = typename Kernel::Scratch;
};
template <class Kernel>
using ScratchOf = typename DeclaredScratch<Kernel>::Type;

template <class Kernel>
inline constexpr int scratch_bytes = std::is_same_v<ScratchOf<Kernel>, NoScratch>
                                         ? 0
                                         : sizeof(ScratchOf<Kernel>);

template <class Kernel, class = void>
inline constexpr int registers_of = 64;
template <class Kernel>
inline constexpr int registers_of<Kernel, std::void_t<decltype(Kernel::registers)>> =
    Kernel::registers;

template <class Kernel, class = void>
inline constexpr bool fuses_of = false;
template <class Kernel>
inline constexpr bool fuses_of<Kernel, std::void_t<decltype(Kernel::fuses)>> = Kernel::fuses;

/// The items that one thread of a reduction takes: first, first + step, ... below last.
/// Neighbouring threads of a team take neighbouring items.
struct Share {
  std::int64_t first;
  std::int64_t last;
  std::int64_t step;
};

template <class Kernel, class Team, class... Arguments>
ISOKERN_INLINE auto invoke(const Kernel& kernel, const Team& team, ScratchOf<Kernel>& scratch,
                           Arguments... arguments) {
  if constexpr (scratch_bytes<Kernel> != 0) {
    return kernel(team, scratch, arguments...);
  } else if constexpr (std::is_invocable_v<const Kernel&, const Team&, Arguments...>) {
    return kernel(team, arguments...);
  } else {
    return kernel(arguments...);
  }
}

}  // namespace isokern::backend
