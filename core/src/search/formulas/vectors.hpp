// The metrics of plain vectors.
#pragma once

#include "core/src/search/formulas/key.hpp"

namespace isokern::detail::search {

/// q.x
struct InnerProduct : SumOfFeatures {
  static constexpr FormulaId id = formula_id(Metric::inner_product);
  using Summand = Product;
  using Features = Projections;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars, const QueryScalars&, double) {
    return {sums.first};
  }
};

/// q.x / |q| |x|, which is 1 - |q' - x'|^2 / 2 for unit vectors q' and x'.
struct Cosine {
  static constexpr FormulaId id = formula_id(Metric::cosine);
  using Summand = WithSquare<Product>;
  using Features = UnitOffsets;
  using Bound = LinearBound;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars, const QueryScalars& query, double) {
    return {sums.first / (std::sqrt(sums.second) * std::sqrt(query.square))};
  }
  ISOKERN_INLINE static ItemPart item_part(const Side& item) { return {item.own / 2, 2}; }
  ISOKERN_INLINE static QueryPart query_part(const Side& query) {
    return {1 + query.own / 2, 2, 0.5};
  }
};

/// -|q - x|^2. The caller gets it without the sign.
struct SquaredL2 : SumOfFeatures {
  static constexpr FormulaId id = formula_id(Metric::l2);
  using Summand = Distance;
  using Features = Offsets;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars, const QueryScalars&, double) {
    return {-sums.first};
  }
};

}  // namespace isokern::detail::search
