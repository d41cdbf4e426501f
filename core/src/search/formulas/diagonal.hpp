// The scores of Gaussians with a variance for each dimension. Sums run over those.
#pragma once

#include "core/src/search/formulas/isotropic.hpp"

namespace isokern::detail::search {

/// w - sum ((m_q - m)^2 / s + ln 2 pi s) / 2, with s = v_q + v. It is no inner product, so it has
/// no features, and screen/overlap_estimates.cpp stands in for the bytes.
template <Score Which>
struct DiagonalOverlap {
  static constexpr FormulaId id = formula_id(Which, Variances::diagonal);
  using Summand = OverlapQuotients;
  using Features = void;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars item, const QueryScalars&, double d) {
    return Key::sum(item.log_weight - (sums.second + d * log_constant<Which>) / 2, -sums.first / 2);
  }
};

/// w - sum (m_q - m)^2 + (sqrt v_q - sqrt v)^2.
struct DiagonalWasserstein : SumOfFeatures {
  static constexpr FormulaId id = formula_id(Score::wasserstein, Variances::diagonal);
  using Summand = BothDistances;
  using Features = BothOffsets;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars item, const QueryScalars&, double) {
    return Key::sum(item.log_weight - sums.second, -sums.first);
  }
};

/// w - sum ((v_1 + (m_1 - m_2)^2) / v_2 - 1 + ln(v_2 / v_1)) / 2.
template <Score Which>
struct DiagonalKl : SumOfFeatures {
  static constexpr FormulaId id = formula_id(Which, Variances::diagonal);
  static constexpr bool query_is_first = Which == Score::kl;
  using Summand = KlQuotients<query_is_first>;
  using Features = MomentsAndParameters<query_is_first>;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars item, const QueryScalars& query, double) {
    const double ratio = (sums.second - query.logarithm) / 2;
    return Key::sum(item.log_weight + (query_is_first ? -ratio : ratio), -sums.first / 2);
  }
};

}  // namespace isokern::detail::search
