// Counter-based random numbers: the n-th is a pure function of a seed and n, so any thread on any
// backend can compute it.
#pragma once

#include <cstdint>

#include "backends/kernel/compiler.hpp"

namespace isokern::detail {

/// The output function of SplitMix64 (Steele, Lea and Flood), with Stafford's constants.
ISOKERN_INLINE std::uint64_t mixed(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

ISOKERN_INLINE std::uint64_t random_bits(std::uint64_t seed, std::uint64_t counter) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return mixed(mixed(seed) + (counter + 1) * golden_ratio);
}

/// On [0, 1).
ISOKERN_INLINE float random_unit(std::uint64_t seed, std::uint64_t counter) {
  return static_cast<float>(static_cast<std::int32_t>(random_bits(seed, counter) >> 40)) * 0x1p-24F;
}

}  // namespace isokern::detail
