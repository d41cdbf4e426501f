#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "isokern/tolerance.hpp"

namespace reference {

/// Wide enough for the difference of any two 64-bit integers.
using Wide = long double;

struct Pair {
  bool is_equal = false;
  bool is_nan[2] = {};
  bool is_finite[2] = {};
  Wide distance = 0;
  double magnitude[2] = {};
  /// Steps from one to the other, counted up to a little past any tolerance in the tests.
  std::int64_t ulps = 0;
};

template <class T>
Pair pair_of(T x, T y) {
  Pair pair{x == y};
  std::complex<double> wide[2];
  for (int side = 0; side < 2; ++side) {
    const T value = side == 0 ? x : y;
    wide[side] = {static_cast<double>(std::real(value)), static_cast<double>(std::imag(value))};
    pair.is_nan[side] = std::isnan(wide[side].real()) || std::isnan(wide[side].imag());
    pair.is_finite[side] = std::isfinite(wide[side].real()) && std::isfinite(wide[side].imag());
    pair.magnitude[side] = std::abs(wide[side]);
  }
  pair.distance = std::abs(wide[0] - wide[1]);
  if constexpr (std::is_integral_v<T>)
    pair.distance = std::abs(static_cast<Wide>(x) - static_cast<Wide>(y));
  if constexpr (std::is_floating_point_v<T>) {
    for (; x != y && pair.ulps < 20; ++pair.ulps) x = std::nextafter(x, y);
  }
  return pair;
}

inline bool passes(const Pair& pair, const isokern::Tolerance& tolerance) {
  if (pair.is_equal || (tolerance.equal_nan && pair.is_nan[0] && pair.is_nan[1])) return true;
  if (!pair.is_finite[0] || !pair.is_finite[1]) return false;
  const bool absolute = pair.distance <= tolerance.abs;
  const bool relative =
      pair.distance <= tolerance.rel * std::max(pair.magnitude[0], pair.magnitude[1]);
  const volatile double unfused = tolerance.rel * pair.magnitude[1];
  switch (tolerance.rule) {
    case isokern::Rule::absolute:
      return absolute;
    case isokern::Rule::relative:
      return relative;
    case isokern::Rule::either:
      return absolute || relative;
    case isokern::Rule::both:
      return absolute && relative;
    case isokern::Rule::numpy:
      return pair.distance <= tolerance.abs + unfused;
    default:
      return absolute || pair.ulps <= tolerance.ulps;
  }
}

/// Indices are row-major, and -1 where there is none.
struct Report {
  std::int64_t mismatches = 0;
  std::int64_t first = -1;
  Wide absolute = 0;
  std::int64_t absolute_at = -1;
  double relative = 0;
  std::int64_t relative_at = -1;
  std::int64_t nan[2] = {};
  std::int64_t infinite[2] = {};

  void add(const Pair& pair, std::int64_t index, const isokern::Tolerance& tolerance) {
    if (!passes(pair, tolerance) && mismatches++ == 0) first = index;
    for (int side = 0; side < 2; ++side) {
      nan[side] += pair.is_nan[side] ? 1 : 0;
      infinite[side] += pair.is_nan[side] || pair.is_finite[side] ? 0 : 1;
    }
    if (pair.is_equal || !pair.is_finite[0] || !pair.is_finite[1]) return;
    if (pair.distance > absolute) {
      absolute = pair.distance;
      absolute_at = index;
    }
    const double ratio =
        static_cast<double>(pair.distance) / std::max(pair.magnitude[0], pair.magnitude[1]);
    if (ratio > relative) {
      relative = ratio;
      relative_at = index;
    }
  }
};

/// What the default tolerance stands for with these arrays.
template <class T>
isokern::Tolerance default_tolerance(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (std::is_integral_v<T>) return isokern::Tolerance::exact();
  double largest = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const Pair pair = pair_of(actual[i], expected[i]);
    for (int side = 0; side < 2; ++side)
      largest = std::max(largest, pair.is_finite[side] ? pair.magnitude[side] : 0);
  }
  return isokern::Tolerance::either(1e-8 * std::min(1.0, largest), 1e-5);
}

template <class T>
Report compare(const std::vector<T>& actual, const std::vector<T>& expected,
               const isokern::Tolerance& tolerance) {
  Report report;
  for (std::size_t i = 0; i < actual.size(); ++i)
    report.add(pair_of(actual[i], expected[i]), static_cast<std::int64_t>(i), tolerance);
  return report;
}

}  // namespace reference
