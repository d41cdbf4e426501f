// The random choices of training. Each is a pure function of a seed and a place, so a run needs no
// generator's state to go on, and any thread can make any of them.
#pragma once

#include <cstdint>

#include "backends/kernel/pack.hpp"
#include "core/src/common/random.hpp"

namespace isokern::detail::network {

/// Wellons' hash. Vector instructions can multiply 32 bits, but not 64.
ISOKERN_INLINE std::uint32_t mixed_word(std::uint32_t bits) {
  bits = (bits ^ bits >> 16) * 0x7feb352dU;
  bits = (bits ^ bits >> 15) * 0x846ca68bU;
  return bits ^ bits >> 16;
}

/// Draw number `n` from so many rows. Each pass over them is a shuffle of its own.
ISOKERN_INLINE int drawn_row(std::uint64_t seed, std::uint64_t n, std::uint32_t rows) {
  const std::uint64_t key = random_bits(mixed(seed + 1), n / rows);
  int half_bits = 1;
  while (std::uint64_t{1} << 2 * half_bits < rows) ++half_bits;
  const std::uint32_t mask = (1U << half_bits) - 1;
  auto row = static_cast<std::uint32_t>(n % rows);
  // A Feistel network shuffles a power of four. Going on from beyond the rows leads back to them.
  do {
    for (int shift = 0; shift < 64; shift += 16) {
      const std::uint32_t noise =
          mixed_word((row & mask) ^ static_cast<std::uint32_t>(key >> shift) << 16);
      row = (row & mask) << half_bits | ((row >> half_bits ^ noise) & mask);
    }
  } while (row >= rows);
  return static_cast<int>(row);
}

/// Switches neurons off at random, and scales the others to keep their mean.
template <class T>
class Dropout {
 public:
  ISOKERN_INLINE Dropout(double share, std::uint64_t seed, std::uint64_t update, int stage)
      : key_(static_cast<std::uint32_t>(random_bits(mixed(seed + 2) + stage, update))),
        threshold_(static_cast<std::uint32_t>(share * 0x1p32)),
        scale_(1 / (1 - static_cast<T>(share))) {}

  ISOKERN_INLINE T factor(std::uint32_t place) const {
    return scale_ * (mixed_word(key_ + place) < threshold_ ? T{0} : T{1});
  }

  /// For the neurons from `place` on.
  template <int Lanes>
  ISOKERN_INLINE void apply(std::uint32_t place, backend::Pack<T, Lanes>& values,
                            backend::Pack<T, Lanes>& slopes) const {
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) {
      const T own = factor(place + lane);
      values[lane] *= own;
      slopes[lane] *= own;
    }
  }

 private:
  std::uint32_t key_;
  std::uint32_t threshold_;
  T scale_;
};

}  // namespace isokern::detail::network
