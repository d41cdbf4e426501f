// What formulas take and give.
#pragma once

#include "core/src/search/formulas/bounds.hpp"
#include "core/src/search/formulas/features.hpp"
#include "isokern/search_options.hpp"

namespace isokern::detail::search {

enum class FormulaId : int {};

constexpr FormulaId formula_id(Score score, Variances variances = Variances::isotropic) {
  return static_cast<FormulaId>(2 * static_cast<unsigned>(score) +
                                (variances == Variances::diagonal ? 1 : 0));
}
constexpr FormulaId formula_id(Metric metric) {
  return static_cast<FormulaId>(-1 - static_cast<int>(metric));
}

/// A score as the exact sum of two doubles, so that a large term that items share cannot swallow
/// the small one that orders them. `high` is the score rounded.
struct Key {
  double high;
  double low = 0;

  ISOKERN_INLINE static Key sum(double a, double b) {
    const double high = a + b;
    const double of_b = high - a;
    return {high, backend::is_finite(high) ? (a - (high - of_b)) + (b - of_b) : 0};
  }
};

/// `variance` is that of the first dimension.
struct ItemScalars {
  double variance;
  double log_weight;
};

struct QueryScalars {
  double variance;
  /// |mean|^2, and for diagonal variances the sum of their logarithms.
  double square;
  double logarithm;
};

/// What the screen knows of one side alone.
struct Side {
  double dimension;
  /// That of a typical item.
  double typical_variance;
  double variance;
  double log_weight;
  /// The sums over its features, and |mean|^2.
  double own;
  double size;
  double square;
};

/// A side's terms, before margins. `factor` multiplies its features.
struct ItemPart {
  double own;
  double size;
  double factor = 1;
  double spread = 0;
  double weight = 0;
  double square = 0;
};

struct QueryPart {
  double constant;
  double size;
  double factor = 1;
  double spread = 0;
  double extra = 0;
  double own = 0;
  double square = 0;
};

/// For a formula that is the sum over its features, plus the log weight.
struct SumOfFeatures {
  using Bound = LinearBound;

  ISOKERN_INLINE static ItemPart item_part(const Side& item) {
    return {item.own + item.log_weight, item.size + std::fabs(item.log_weight)};
  }
  ISOKERN_INLINE static QueryPart query_part(const Side& query) { return {query.own, query.size}; }
};

}  // namespace isokern::detail::search
