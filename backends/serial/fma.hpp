// A build for any x86-64 processor has no fused multiply-add instruction, and std::fma is then a
// slow call. So a kernel that declares `fuses` is compiled a second time, for processors that have
// one.
#pragma once

#include <cstdint>

namespace isokern::backend::serial {

#if defined(__x86_64__) && !defined(__FMA__)
#define ISOKERN_WITH_FMA __attribute__((target("avx2,fma"), flatten))
inline constexpr bool lacks_fma = true;
inline bool processor_has_fma() {
  return __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2");
}
#else
#define ISOKERN_WITH_FMA
inline constexpr bool lacks_fma = false;
inline bool processor_has_fma() { return true; }
#endif

template <class Body>
ISOKERN_WITH_FMA void with_fma(const Body& body, std::int64_t first, std::int64_t last) {
  for (std::int64_t team = first; team < last; ++team) body(team);
}

#undef ISOKERN_WITH_FMA

}  // namespace isokern::backend::serial
