// The scores of an item N(m, v I) with log weight w for a query N(m_q, v_q I), in d dimensions.
// D is |m_q - m|^2, and V the variance of a typical item.
#pragma once

#include "core/src/search/formulas/key.hpp"

namespace isokern::detail::search {

/// What each dimension adds to its logarithm: ln 2 pi, twice for CODEC.
template <Score Which>
inline constexpr double log_constant = 1.8378770664093454836 * (Which == Score::codec ? 2 : 1);

/// The magnitude of one dimension's logarithms, for variances in the screen's range.
inline constexpr double log_size = 64;

/// w - D / 2s - (d/2) ln 2 pi s, with s = v_q + v.
template <Score Which>
struct Overlap {
  static constexpr FormulaId id = formula_id(Which);
  using Summand = Distance;
  using Features = Offsets;
  using Bound = OverlapBound;

  ISOKERN_INLINE static double log_term(double s, double d) {
    return -d / 2 * (backend::log(s) + log_constant<Which>);
  }
  ISOKERN_INLINE static Key key(Sums sums, ItemScalars item, const QueryScalars& query, double d) {
    const double s = query.variance + item.variance;
    return Key::sum(item.log_weight + log_term(s, d), -sums.first / s / 2);
  }
  ISOKERN_INLINE static ItemPart item_part(const Side& item) {
    const double for_logs = item.variance == item.typical_variance ? 0 : log_margin;
    return {item.own / 2, item.size, 1, item.variance,
            item.log_weight + item.dimension / 2 * for_logs};
  }
  ISOKERN_INLINE static QueryPart query_part(const Side& query) {
    const float s = static_cast<float>(query.typical_variance) + static_cast<float>(query.variance);
    return {log_term(query.variance + query.typical_variance, query.dimension),
            query.dimension * log_size,
            0.5,
            query.variance,
            backend::rough_log2(s),
            query.own / 2};
  }
};

/// w - (d/2) ln t - (D - v |m_q|^2 - v_q |m|^2) / 2t, with t = v_q + v - v_q v; -inf unless t > 0.
struct Posterior {
  static constexpr FormulaId id = formula_id(Score::posterior);
  using Summand = WithSquare<Distance>;
  using Features = OffsetsAndSquare;
  using Bound = PosteriorBound;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars item, const QueryScalars& query, double d) {
    const double t = backend::fused_multiply_add(item.variance, 1 - query.variance, query.variance);
    if (!(t > 0)) return {-backend::infinity<double>};
    const double exponent =
        sums.first - item.variance * query.square - query.variance * sums.second;
    return Key::sum(item.log_weight - d / 2 * backend::log(t), -exponent / t / 2);
  }
  ISOKERN_INLINE static ItemPart item_part(const Side& item) {
    return {item.own / 2,
            item.size,
            1,
            item.variance,
            item.log_weight + item.dimension / 2 * log_margin,
            item.square / 2};
  }
  ISOKERN_INLINE static QueryPart query_part(const Side& query) {
    return {0, 0, 0.5, query.variance, 1 - query.variance, query.own / 2, query.square / 2};
  }
};

/// w - D - d (sqrt v_q - sqrt v)^2. The screen measures both roots from sqrt V.
struct Wasserstein {
  static constexpr FormulaId id = formula_id(Score::wasserstein);
  using Summand = Distance;
  using Features = Offsets;
  using Bound = CrossedBound;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars item, const QueryScalars& query, double d) {
    const double gap = std::sqrt(query.variance) - std::sqrt(item.variance);
    return Key::sum(item.log_weight - d * gap * gap, -sums.first);
  }
  ISOKERN_INLINE static ItemPart item_part(const Side& item) {
    const double gap = std::sqrt(item.variance) - std::sqrt(item.typical_variance);
    const double loss = item.dimension * gap * gap;
    return {item.log_weight + item.own - loss, std::fabs(item.log_weight) + item.size + loss, 1,
            gap};
  }
  ISOKERN_INLINE static QueryPart query_part(const Side& query) {
    const double gap = std::sqrt(query.variance) - std::sqrt(query.typical_variance);
    const double loss = query.dimension * gap * gap;
    return {query.own - loss, query.size + loss, 1, 2 * query.dimension * gap};
  }
};

/// w - KL(1 || 2), where KL = D / 2 v_2 + (d/2) (v_1 / v_2 - 1 + ln(v_2 / v_1)).
ISOKERN_INLINE Key kl_key(double distance, double log_weight, double v_1, double v_2, double d) {
  const double each = (v_1 - v_2) / v_2 + (backend::log(v_2) - backend::log(v_1));
  return Key::sum(log_weight - d / 2 * each, -distance / v_2 / 2);
}

/// (d/2) ln(v / V).
ISOKERN_INLINE double log_ratio(const Side& side) {
  return side.dimension / 2 * (backend::log(side.variance) - backend::log(side.typical_variance));
}

/// The query is 1. The screen crosses 1/2v - 1/2V with the query's own part of -D - d v_q.
struct Kl {
  static constexpr FormulaId id = formula_id(Score::kl);
  using Summand = Distance;
  using Features = Offsets;
  using Bound = CrossedBound;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars item, const QueryScalars& query, double d) {
    return kl_key(sums.first, item.log_weight, query.variance, item.variance, d);
  }
  ISOKERN_INLINE static ItemPart item_part(const Side& item) {
    const double factor = 0.5 / item.variance;
    return {item.log_weight + factor * item.own - log_ratio(item),
            std::fabs(item.log_weight) + factor * item.size, factor,
            factor - 0.5 / item.typical_variance};
  }
  ISOKERN_INLINE static QueryPart query_part(const Side& query) {
    const double crossed = query.own - query.dimension * query.variance;
    const double typical = crossed * (0.5 / query.typical_variance);
    return {typical + query.dimension / 2 + log_ratio(query), query.dimension * log_size - typical,
            1, crossed};
  }
};

/// The item is 1. The screen crosses 1 / 2 v_q with the item's own part of -D - d (v - V).
struct ReverseKl {
  static constexpr FormulaId id = formula_id(Score::reverse_kl);
  using Summand = Distance;
  using Features = Offsets;
  using Bound = CrossedBound;

  ISOKERN_INLINE static Key key(Sums sums, ItemScalars item, const QueryScalars& query, double d) {
    return kl_key(sums.first, item.log_weight, item.variance, query.variance, d);
  }
  ISOKERN_INLINE static ItemPart item_part(const Side& item) {
    const double excess = item.dimension * (item.variance - item.typical_variance);
    return {item.log_weight + log_ratio(item), std::fabs(item.log_weight), 1,
            item.own - excess + slack_of(item.size + std::fabs(excess), item.dimension)};
  }
  ISOKERN_INLINE static QueryPart query_part(const Side& query) {
    const double factor = 0.5 / query.variance;
    const double typical = factor * (query.own - query.dimension * query.typical_variance);
    return {typical + query.dimension / 2 - log_ratio(query), query.dimension * log_size - typical,
            factor, factor};
  }
};

}  // namespace isokern::detail::search
