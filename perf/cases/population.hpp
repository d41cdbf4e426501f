// The items and queries of the search cases, and their plain scores in double.
#pragma once

#include <cmath>

#include "isokern/search_options.hpp"
#include "perf/data.hpp"

namespace isokern::perf {

enum class Scatter {
  random,
  /// Each item outweighs all before it.
  rising,
  /// 256 clusters, each a sixteenth as wide as they are apart.
  clustered,
  /// Two clusters, too narrow for a byte to tell their items apart.
  tight,
  shifted,
  /// Uneven dimensions and loose clusters, as real embeddings have.
  embedded,
};

enum class Items { isotropic, diagonal, vectors };

/// Every value is a function of its place, so the checks need no second copy of the items. Queries
/// are the rows below 0.
struct Population {
  std::int64_t size;
  Scatter scatter = Scatter::random;
  Items items = Items::isotropic;
  std::int64_t dimension = 256;
  Metric metric = Metric::l2;
  /// For Scatter::embedded: how many there are, and their width over their distance.
  std::int64_t clusters = 1;
  float spread = 1;

  KOKKOS_INLINE_FUNCTION float mean(std::int64_t row, std::int64_t k) const {
    const float value = random_unit(1, row * dimension + k);
    const auto centre = [&](std::int64_t cluster) {
      return random_unit(4, cluster * dimension + k);
    };
    switch (scatter) {
      case Scatter::clustered:
        return centre(row < 0 ? -row % 256 : row * 256 / size) + value / 16;
      case Scatter::tight:
        return centre(row & 1) + value / 32;
      case Scatter::shifted:
        return value + 1000;
      case Scatter::embedded:
        return (centre(static_cast<std::int64_t>(random_bits(5, row) % clusters)) - 0.4F +
                spread * (value - 0.5F)) /
               (0.2F + random_unit(6, k));
      default:
        return value;
    }
  }
  KOKKOS_INLINE_FUNCTION float variance(std::int64_t row, std::int64_t k) const {
    const float share =
        (1 + random_unit(2, items == Items::diagonal ? row * dimension + k : row)) / 2;
    return scatter == Scatter::clustered || scatter == Scatter::tight ? share / 1024 : share;
  }
  KOKKOS_INLINE_FUNCTION float log_weight(std::int64_t row) const {
    return scatter == Scatter::rising ? 128 * static_cast<float>(row) : -5 * random_unit(3, row);
  }

  /// The overlap or the metric, with distances negated.
  KOKKOS_INLINE_FUNCTION double key(std::int64_t query, std::int64_t row) const {
    double overlap = log_weight(row);
    double product = 0;
    double query_square = 0;
    double item_square = 0;
    for (std::int64_t k = 0; k < dimension; ++k) {
      const double asked = mean(-1 - query, k);
      const double held = mean(row, k);
      product += asked * held;
      query_square += asked * asked;
      item_square += held * held;
      if (items == Items::vectors) continue;
      const double s = double{variance(-1 - query, k)} + variance(row, k);
      overlap -= ((asked - held) * (asked - held) / s + std::log(2 * M_PI * s)) / 2;
    }
    return items != Items::vectors    ? overlap
           : metric == Metric::l2     ? 2 * product - query_square - item_square
           : metric == Metric::cosine ? product / std::sqrt(query_square * item_square)
                                      : product;
  }
};

}  // namespace isokern::perf
