#pragma once

#include <cmath>

#include "backends/math.hpp"
#include "core/src/layout/points.hpp"

namespace isokern::detail {

/// The power of two that brings `largest` near 1, where squares neither overflow nor underflow.
template <class T>
ISOKERN_INLINE T safe_scale(T largest) {
  using Bits = backend::BitsOf<T>;
  const T bounded =
      backend::min(backend::max(largest, backend::least_normal<T>), 1 / backend::least_normal<T>);
  const Bits exponent =
      backend::bit_cast<Bits>(bounded) & backend::bit_cast<Bits>(backend::infinity<T>);
  return backend::bit_cast<T>(2 * backend::bit_cast<Bits>(T{1}) - exponent);
}

/// Free of branches, so that a loop over points vectorises.
template <Divisor By, class T, int Components>
ISOKERN_INLINE Point<T, Components> normalized(Point<T, Components> point) {
  T largest = 0;
  for (int c = 0; c < Components; ++c) largest = backend::max(largest, std::fabs(point.at[c]));
  const T scale = safe_scale(largest);
  // Too small to change any other sum, this spares a zero vector from dividing by zero.
  T squared_length = backend::least_normal<T>;
  for (int c = 0; c < Components; ++c) {
    point.at[c] *= scale;
    squared_length += point.at[c] * point.at[c];
  }
  const T divisor = By == Divisor::length ? std::sqrt(squared_length) : squared_length;
  const T factor = 1 / divisor;
  for (int c = 0; c < Components; ++c) {
    point.at[c] = By == Divisor::length ? point.at[c] * factor : point.at[c] * factor * scale;
  }
  return point;
}

}  // namespace isokern::detail
