#pragma once

#include "backends/kernel.hpp"
#include "isokern/layout.hpp"

namespace isokern::detail::layout {

/// Sums run in the values' own type for at most this many terms and go on in double. That bounds
/// the error of a float sum by 16 * 2^-24 < 1e-6 of the sum of magnitudes, at any length.
inline constexpr int longest_native_sum = 16;

struct ComponentTotals {
  double of[max_components] = {};

  ISOKERN_INLINE void join(const ComponentTotals& other) {
    for (int c = 0; c < max_components; ++c) of[c] += other.of[c];
  }

  template <class T>
  ComponentSums<T> rounded() const {
    return {static_cast<T>(of[0]), static_cast<T>(of[1]), static_cast<T>(of[2]),
            static_cast<T>(of[3])};
  }
};

}  // namespace isokern::detail::layout
