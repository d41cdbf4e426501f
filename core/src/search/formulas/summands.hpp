// What a formula sums over the dimensions, to score a pair exactly.
#pragma once

#include <cmath>

#include "backends/kernel.hpp"

namespace isokern::detail::search {

/// One dimension of an item or a query. An isotropic variance serves each, and a plain vector's
/// is 1.
struct Coordinate {
  double mean;
  double variance;
};

struct Sums {
  double first = 0;
  double second = 0;
};

/// A summand that fills so many of the Sums, with add(first, second, item, query).
template <int Count, bool IsDiagonal = false>
struct Adds {
  static constexpr int count = Count;
  static constexpr bool is_diagonal = IsDiagonal;
  static constexpr bool divides = false;
};

struct Distance : Adds<1> {
  ISOKERN_INLINE static void add(double& distance, double&, Coordinate item, Coordinate query) {
    backend::add_product(distance, item.mean - query.mean, item.mean - query.mean);
  }
};

struct Product : Adds<1> {
  ISOKERN_INLINE static void add(double& product, double&, Coordinate item, Coordinate query) {
    backend::add_product(product, item.mean, query.mean);
  }
};

/// The second sum is |item|^2.
template <class Summand>
struct WithSquare : Adds<2> {
  ISOKERN_INLINE static void add(double& sum, double& square, Coordinate item, Coordinate query) {
    Summand::add(sum, square, item, query);
    backend::add_product(square, item.mean, item.mean);
  }
};

/// The squared distances between the means, and between the standard deviations.
struct BothDistances : Adds<2, true> {
  ISOKERN_INLINE static void add(double& of_means, double& of_deviations, Coordinate item,
                                 Coordinate query) {
    const double gap = std::sqrt(item.variance) - std::sqrt(query.variance);
    backend::add_product(of_means, item.mean - query.mean, item.mean - query.mean);
    backend::add_product(of_deviations, gap, gap);
  }
};

/// The first sum takes numerator / divisor, and the second ln factor. Kept apart, several share one
/// division, and all share one logarithm.
struct Quotient {
  double numerator = 0;
  double divisor = 1;
  double factor = 1;
};

/// A summand with quotient(item, query).
struct Divides {
  static constexpr int count = 2;
  static constexpr bool is_diagonal = true;
  static constexpr bool divides = true;
};

struct OverlapQuotients : Divides {
  ISOKERN_INLINE static Quotient quotient(Coordinate item, Coordinate query) {
    const double s = item.variance + query.variance;
    return {(item.mean - query.mean) * (item.mean - query.mean), s, s};
  }
};

/// KL(1 || 2) takes ((m_1 - m_2)^2 + v_1 - v_2) / v_2. The logarithms are of the item's variances.
template <bool QueryIsFirst>
struct KlQuotients : Divides {
  ISOKERN_INLINE static Quotient quotient(Coordinate item, Coordinate query) {
    const double first = QueryIsFirst ? query.variance : item.variance;
    const double second = QueryIsFirst ? item.variance : query.variance;
    const double gap = item.mean - query.mean;
    return {backend::fused_multiply_add(gap, gap, first - second), second, item.variance};
  }
};

}  // namespace isokern::detail::search
