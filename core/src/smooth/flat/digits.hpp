// Real values as integers. Sums of those are exact, so a summed-area table loses nothing however
// bright the rest of the image is. Values that span more bits than a cell has take several digits.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "backends/kernel.hpp"

namespace isokern::detail::smooth {

/// As two factors, since the exponent may be more than a double has.
class PowerOfTwo {
 public:
  PowerOfTwo() = default;
  explicit PowerOfTwo(int exponent)
      : half_(std::ldexp(1.0, exponent / 2)), rest_(std::ldexp(1.0, exponent - exponent / 2)) {}

  ISOKERN_INLINE double times(double value) const { return value * half_ * rest_; }

 private:
  double half_ = 1;
  double rest_ = 1;
};

/// One digit of each value, with the value's sign, as the source of a summed-area table.
template <class Cell>
struct Digit {
  const double* values;
  double ceiling;
  PowerOfTwo per_unit;
  double base;
  double per_base;

  ISOKERN_INLINE Cell operator()(std::int64_t index) const {
    const double units = per_unit.times(backend::min(values[index], ceiling));
    // A value that overflows here has no bits as low as this digit.
    const double digit =
        backend::is_finite(units) ? units - std::trunc(units * per_base) * base : 0;
    return static_cast<Cell>(static_cast<std::make_signed_t<Cell>>(digit));
  }
};

/// Digits for values up to `largest`, so narrow that a kernel's sum of them fits a signed Cell.
template <class Cell>
class Digits {
 public:
  Digits(double largest, double total_weight)
      : largest_(largest),
        width_(8 * static_cast<int>(sizeof(Cell)) - 1 - bits_of(total_weight)),
        top_(bits_of(largest)) {}

  /// The least n with magnitude < 2^n.
  static int bits_of(double magnitude) { return magnitude > 0 ? std::ilogb(magnitude) + 1 : 0; }

  /// How many it takes to get down to 2^exponent.
  int count_to(int exponent) const {
    return std::max(1, static_cast<int>(backend::divide_up(top_ - exponent, width_)));
  }

  PowerOfTwo unit(int place) const { return PowerOfTwo(exponent(place)); }

  /// Place 0 is the highest. Values above `largest` count as that.
  Digit<Cell> digit(int place, const double* values) const {
    return {values, largest_, PowerOfTwo(-exponent(place)), std::ldexp(1.0, width_),
            std::ldexp(1.0, -width_)};
  }

 private:
  int exponent(int place) const { return top_ - (place + 1) * width_; }

  double largest_;
  int width_;
  int top_;
};

}  // namespace isokern::detail::smooth
