// From the caller's values to a network's inputs.
#pragma once

#include <cmath>

#include "backends/kernel.hpp"
#include "isokern/model.hpp"

namespace isokern::detail::network {

enum class Column { input, target };

template <class T>
ISOKERN_INLINE T scaled(double value, const ColumnRange& range, Column kind) {
  // A far outlier saturates every neuron anyway, and must not make its sums overflow.
  constexpr double greatest = backend::largest<T> * 0x1p-24;
  if (backend::is_nan(value) && range.may_be_missing) return backend::not_a_number<T>;
  const double half_span = range.high / 2 - range.low / 2;
  const double given = backend::is_nan(value) ? range.mean : value;
  const double along = kind == Column::input
                           ? (given - (range.low / 2 + range.high / 2)) / half_span
                           : (given / 2 - range.low / 2) / half_span;
  return half_span > 0 ? static_cast<T>(backend::min(backend::max(along, -greatest), greatest)) : 0;
}

/// encoding.hpp has the formulas.
template <class T>
ISOKERN_INLINE T value_of(const Feature& feature, T given) {
  constexpr T far = 1e9;
  const T x = backend::is_nan(given) ? 0 : given;
  T value = 0;
  if (feature.kind == Feature::Kind::ramp) {
    value =
        backend::min<T>(backend::max<T>((x - feature.low) / (T{feature.high} - feature.low), 0), 1);
  } else if (feature.kind == Feature::Kind::squashed) {
    const T near = backend::min(backend::max(x, -far), far);
    value = near / std::sqrt(1 + near * near / 9);
  } else if (feature.kind == Feature::Kind::category) {
    value = given == feature.low ? 1 : 0;
  } else {
    value = backend::is_nan(given) ? 1 : 0;
  }
  return value - feature.mean;
}

/// A category's number, or -1 for any other value.
template <class T>
ISOKERN_INLINE int category_of(T given, int categories) {
  const int whole = given >= 0 && given < static_cast<T>(categories) ? static_cast<int>(given) : -1;
  return static_cast<T>(whole) == given ? whole : -1;
}

}  // namespace isokern::detail::network
