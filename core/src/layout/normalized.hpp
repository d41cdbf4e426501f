#pragma once

#include <cmath>
#include <type_traits>

#include "backends/math.hpp"
#include "core/src/layout/points.hpp"

namespace isokern::detail {

/// A power of two that brings `largest` to where squares neither overflow nor underflow.
template <class T>
ISOKERN_INLINE T safe_scale(T largest) {
  constexpr bool is_float = std::is_same_v<T, float>;
  constexpr T bound = is_float ? 0x1p40 : 0x1p400;
  constexpr T down = is_float ? 0x1p-80 : 0x1p-600;
  constexpr T up = is_float ? 0x1p100 : 0x1p700;
  return largest > bound ? down : largest < 1 / bound ? up : T{1};
}

/// Free of branches, so that a loop over points vectorises.
template <Divisor By, class T, int Components>
ISOKERN_INLINE Point<T, Components> normalized(Point<T, Components> point) {
  T largest = 0;
  for (int c = 0; c < Components; ++c) largest = backend::max(largest, std::fabs(point.at[c]));
  const T scale = safe_scale(largest);
  T squared_length = 0;
  for (int c = 0; c < Components; ++c) {
    point.at[c] *= scale;
    squared_length += point.at[c] * point.at[c];
  }
  const T divisor = By == Divisor::length ? std::sqrt(squared_length) : squared_length;
  const T factor = 1 / (squared_length == 0 ? T{1} : divisor);
  for (int c = 0; c < Components; ++c) {
    point.at[c] = By == Divisor::length ? point.at[c] * factor : point.at[c] * factor * scale;
  }
  return point;
}

}  // namespace isokern::detail
