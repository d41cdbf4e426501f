// Upper bounds on a pair's key, from the integer product of its features rounded to bytes.
//
// A pair is dropped if its bound lies below the threshold, and nothing else rests on a bound. So
// results are exact if  key <= constant + slack + bound,  where the first two belong to the query.
//
// 1. Let the features be x = a + e and y = b + f, where a and b are the bytes times their scales.
//    Each scale is that of least squares, so e is at right angles to a, and |a| <= |x|; likewise f.
//    Then x.y - a.b = e.y + a.f, which by Cauchy-Schwarz is at most |e| |y| + |x| |f|. The integers
//    give a.b exactly, `residual` is at least |e| or |f|, and `length` at least |x| or |y|. So
//    without rounding, gain() is at least x.y + item.own.
//    Also x.y - a.b = e.b + a.f + e.f, where e meets only the part of b that is at right angles to
//    a, and f likewise. So that error shrinks by the sine between a and b, if |e| |f| is added.
//    This is close_gain(). The sine would also shrink step 3's margin, which is part of each
//    residual, so that is added again.
// 2. Each bound below rises with the gain, and with x.y + item.own in its place it is the formula's
//    key less the constant.
// 3. A term is rounded to float once and passes through at most 14 float operations, those of
//    Fraction::value among them, which moves it by under 2^-19 of its magnitude. The product's
//    magnitude is at most the two lengths'. Each term is raised by `margin` = 2^-18 of its
//    magnitude beforehand, and the threshold is lowered likewise.
// 4. The features, and the key itself, are rounded in double: by under (d + 64) 2^-52 of what was
//    summed. Each side adds up that magnitude as its `size`, and is raised by 4 times as much.
// 5. A rough_log2 of a number within 2^+-90 is off by under 2^-15, and `log_margin` covers two.
// 6. Terms are kept within ranges in which no product overflows or underflows. One that is too
//    small is rounded up, or the most that it could give is added. One that is too large makes the
//    bound NaN, and no comparison drops that.
#pragma once

#include <cmath>

#include "backends/kernel.hpp"

namespace isokern::detail::search {

inline constexpr double margin = 0x1p-18;
inline constexpr double log_margin = 0x1p-13;

/// The ranges of step 6.
inline constexpr double largest_scalar = 0x1p40;
inline constexpr double largest_factor = 0x1p50;
inline constexpr double least_factor = 0x1p-60;
inline constexpr double least_term = 0x1p-90;

ISOKERN_INLINE double slack_of(double size, double dimension) {
  return (dimension + 64) * 0x1p-50 * size;
}

/// `residual` and `length` are in units of the scale, where they vary so little that neighbours can
/// share their greatest. `spread` and `square` mean what the bound says.
struct ItemTerms {
  float scale;
  float residual;
  float length;
  float own;
  float spread;
  float weight;
  float square;
};

struct alignas(16) QueryTerms {
  float scale;
  float residual;
  float length;
  /// What a bound must reach.
  float threshold;
  float own;
  float spread;
  float extra;
  float square;
};

/// A bound, kept so that testing it takes no division. The divisor is positive.
struct Fraction {
  float numerator;
  float divisor = 1;

  ISOKERN_INLINE bool is_below(float threshold) const { return numerator < threshold * divisor; }
  /// For a bound that is kept, to be ranked and tested later. It is never NaN.
  ISOKERN_INLINE float value() const {
    const float quotient = numerator * backend::rough_reciprocal(divisor);
    return backend::is_nan(quotient) ? backend::infinity<float> : quotient;
  }
};

/// |e| |y| + |x| |f| of step 1, in units of the item's scale.
ISOKERN_INLINE float product_error(const ItemTerms& item, const QueryTerms& query) {
  return backend::fused_multiply_add(item.residual, query.length, item.length * query.residual);
}

ISOKERN_INLINE float gain(int product, const ItemTerms& item, const QueryTerms& query) {
  const float error = product_error(item, query);
  const float units = backend::fused_multiply_add(static_cast<float>(product), query.scale, error);
  return backend::fused_multiply_add(units, item.scale, item.own);
}

/// Slower, and tighter for the pairs that matter most: those that point much the same way.
ISOKERN_INLINE float close_gain(int product, const ItemTerms& item, const QueryTerms& query) {
  // Two planes round their product up by 2 at most, and their largest bytes are 63 or more. That
  // moves the squared cosine by 2^-10, and rounding moves it by far less.
  constexpr float squared_sine_margin = 0x1p-8;
  const float lengths = item.length * query.length;
  const float a_dot_b = static_cast<float>(product) * query.scale;
  const float cosine = lengths > 0 ? a_dot_b * backend::rough_reciprocal(lengths) : 0;
  const float sine = std::sqrt(1 + squared_sine_margin - cosine * cosine);
  const float error = sine * product_error(item, query) + item.residual * query.residual +
                      float{2 * margin} * lengths;
  return backend::fused_multiply_add(a_dot_b + error, item.scale, item.own);
}

/// -(d/2) ln 2, which each bound below takes as `per_log2`.
inline float per_log2_of(int dimension) {
  return static_cast<float>(-backend::log_two / 2 * dimension);
}

struct LinearBound {
  ISOKERN_INLINE static Fraction of(float gain, const ItemTerms&, const QueryTerms&, float) {
    return {gain};
  }
};

/// The gain, plus the product of the two spreads.
struct CrossedBound {
  ISOKERN_INLINE static Fraction of(float gain, const ItemTerms& item, const QueryTerms& query,
                                    float) {
    const float crossed = item.spread * query.spread;
    return {gain + backend::fused_multiply_add(float{margin}, std::fabs(crossed), crossed)};
  }
};

/// Spreads are variances. `extra` is the rough_log2 of s for the index's typical variance, so an
/// item with that variance meets no error from logarithms, and needs no margin for them.
struct OverlapBound {
  ISOKERN_INLINE static Fraction of(float gain, const ItemTerms& item, const QueryTerms& query,
                                    float per_log2) {
    const float s = item.spread + query.spread;
    const float rest =
        backend::fused_multiply_add(per_log2, backend::rough_log2(s) - query.extra, item.weight);
    return {backend::fused_multiply_add(s, rest, gain + query.own), s};
  }
};

/// Spreads are variances, squares are |mean|^2 / 2, and `extra` is 1 - v_q.
struct PosteriorBound {
  ISOKERN_INLINE static Fraction of(float gain, const ItemTerms& item, const QueryTerms& query,
                                    float per_log2) {
    const float t = backend::fused_multiply_add(item.spread, query.extra, query.spread);
    float sum = gain + query.own;
    backend::add_product(sum, item.spread, query.square);
    backend::add_product(sum, query.spread, item.square);
    backend::add_product(
        sum, t, backend::fused_multiply_add(per_log2, backend::rough_log2(t), item.weight));
    // A t that has cancelled further is too rough to judge by, unless it is plainly negative.
    const bool is_sound = t > query.spread / 4;
    const float otherwise = t < -query.spread / 1024 && !backend::is_nan(gain)
                                ? -backend::infinity<float>
                                : backend::not_a_number<float>;
    return {is_sound ? sum : otherwise, is_sound ? t : 1};
  }
};

}  // namespace isokern::detail::search
