// What becomes of one point p:
//
//   convert                   p
//   Divisor::length           p / |p|
//   Divisor::squared_length   p / |p|^2
//
// A zero vector stays zero. None has a branch, so that a loop over points vectorises.
#pragma once

#include <cmath>

#include "backends/kernel.hpp"
#include "core/src/common/formula_list.hpp"
#include "core/src/layout/points.hpp"

namespace isokern::detail::layout {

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

/// Multiplies a point by its safe scale, which it also sets, and returns the new squared length.
template <class T, int Components>
ISOKERN_INLINE T rescale(Point<T, Components>& point, T& scale) {
  T largest = 0;
  for (int c = 0; c < Components; ++c) largest = backend::max(largest, std::fabs(point.at[c]));
  scale = safe_scale(largest);
  // Too small to change any other sum, this spares a zero vector from dividing by zero.
  T squared_length = backend::least_normal<T>;
  for (int c = 0; c < Components; ++c) {
    point.at[c] *= scale;
    squared_length += point.at[c] * point.at[c];
  }
  return squared_length;
}

struct ByLength {
  static constexpr Divisor id = Divisor::length;

  template <class T, int Components>
  ISOKERN_INLINE static void apply(Point<T, Components>& point) {
    T scale;
    const T factor = 1 / std::sqrt(rescale(point, scale));
    for (T& component : point.at) component = backend::with_plain_nan(component * factor);
  }
};

struct BySquaredLength {
  static constexpr Divisor id = Divisor::squared_length;

  template <class T, int Components>
  ISOKERN_INLINE static void apply(Point<T, Components>& point) {
    T scale;
    const T factor = 1 / rescale(point, scale);
    for (T& component : point.at) component = backend::with_plain_nan(component * factor * scale);
  }
};

using Divisors = FormulaList<ByLength, BySquaredLength>;

inline void check_divisor(const Call& call, Divisor divisor) {
  if (!Divisors::has(divisor)) call.fail("options.divisor", "is unknown", "a Divisor");
}

}  // namespace isokern::detail::layout
