// What a formula turns an item and a query into, so that the screen can work with one inner
// product.
//
// Each dimension gives `count` features. Over all of them, item.value * query.value + item.own +
// query.own adds up to the sum that the struct names, whatever the Axis. A good Axis makes the
// values small, and with them the error of rounding them to bytes.
#pragma once

#include <cmath>

#include "core/src/search/formulas/summands.hpp"

namespace isokern::detail::search {

/// What is typical of one dimension of the items.
struct Axis {
  double origin;
  double variance;
  /// Of `variance`.
  double root;
  double logarithm;
  /// variance + (mean - origin)^2, and 1 / sqrt(2 moment variance).
  double moment;
  double balance;
};

struct Feature {
  double value;
  double own;
  /// The magnitude of all that was rounded on the way to `own`.
  double size;
};

template <int Count>
struct Gives {
  static constexpr int count = Count;
  /// Whether each vector is first divided by its length.
  static constexpr bool normalizes = false;
  /// Whether the formula reads Side::square.
  static constexpr bool has_square = false;
};

/// -|query - item|^2.
struct Offsets : Gives<1> {
  ISOKERN_INLINE static Feature of(bool is_query, int, Coordinate given, const Axis& axis) {
    const double offset = given.mean - axis.origin;
    return {is_query ? 2 * offset : offset, -offset * offset, offset * offset};
  }
};

struct UnitOffsets : Offsets {
  static constexpr bool normalizes = true;
};

struct OffsetsAndSquare : Offsets {
  static constexpr bool has_square = true;
};

/// query . item.
struct Projections : Gives<1> {
  ISOKERN_INLINE static Feature of(bool is_query, int, Coordinate given, const Axis& axis) {
    const double along = given.mean * axis.origin;
    if (is_query) return {given.mean, along, std::fabs(along)};
    return {given.mean - axis.origin, 0, 0};
  }
};

/// Offsets of the means, and of the standard deviations.
struct BothOffsets : Gives<2> {
  ISOKERN_INLINE static Feature of(bool is_query, int which, Coordinate given, Axis axis) {
    if (which == 0) return Offsets::of(is_query, 0, given, axis);
    axis.origin = axis.root;
    return Offsets::of(is_query, 0, {std::sqrt(given.variance), 1}, axis);
  }
};

/// -KL(1 || 2): the first Gaussian's moments times the second's natural parameters. With means m
/// from the origin, t = v_1 + m_1^2, p = 1 / v_2, and the axis' moment S and variance V, twice that
/// is
///   2 m_1 m_2 p - (t - S) (p - 1/V) - (t - S) / V + ln(v_1 / V) - (S + m_2^2) p + 1 - ln(v_2 / V).
template <bool QueryIsFirst>
struct MomentsAndParameters : Gives<2> {
  ISOKERN_INLINE static Feature of(bool is_query, int which, Coordinate given, const Axis& axis) {
    const bool is_first = is_query == QueryIsFirst;
    const double m = given.mean - axis.origin;
    if (which == 0) return {is_first ? m / axis.root : m * axis.root / given.variance, 0, 0};

    const double logarithm = backend::log(given.variance);
    const double ratio = logarithm - axis.logarithm;
    const double size = 1 + std::fabs(logarithm) + std::fabs(axis.logarithm);
    if (is_first) {
      const double t = given.variance + m * m;
      return {(t - axis.moment) * axis.balance, (ratio - (t - axis.moment) / axis.variance) / 2,
              size + (t + axis.moment) / axis.variance};
    }
    const double loss = (axis.moment + m * m) / given.variance;
    return {(1 / axis.variance - 1 / given.variance) / (2 * axis.balance), (1 - loss - ratio) / 2,
            size + loss};
  }
};

}  // namespace isokern::detail::search
