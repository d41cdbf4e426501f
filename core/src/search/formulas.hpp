#pragma once

#include <cmath>

#include "backends/kernel.hpp"
#include "isokern/search_options.hpp"

namespace isokern::detail::search {

ISOKERN_INLINE double variance_of(Form form, double spread) {
  return form == Form::natural ? -0.5 / spread : spread;
}

/// What a centre is multiplied by to give the mean.
ISOKERN_INLINE double mean_factor(Form form, double variance) {
  return form == Form::natural ? variance : 1.0;
}

/// For an a, the bound keeps the variance finite without dividing.
ISOKERN_INLINE bool is_valid_spread(Form form, double spread) {
  return backend::is_finite(spread) &&
         (form == Form::natural ? spread <= -backend::least_normal<double> : spread > 0);
}

ISOKERN_INLINE bool is_valid_log_weight(double log_weight) {
  return log_weight < backend::infinity<double>;
}

/// All that a score needs to know of two means.
struct Squares {
  double distance = 0;
  double item = 0;
  double query = 0;
};

/// What each dimension adds to its logarithm.
ISOKERN_INLINE double constant_of(Score score) {
  constexpr double log_two_pi = 1.8378770664093454836;
  return score == Score::codec ? 2 * log_two_pi : score == Score::overlap ? log_two_pi : 0;
}

/// The score of an item of log weight 0.
ISOKERN_INLINE double unweighted_score(Score score, const Squares& squares, double variance,
                                       double query_variance, double dimensions) {
  const double s = query_variance + variance;
  if (score == Score::posterior) {
    const double t = s - query_variance * variance;
    if (!(t > 0)) return -backend::infinity<double>;
    const double exponent =
        squares.distance - variance * squares.query - query_variance * squares.item;
    return -(dimensions * std::log(t) + exponent / t) / 2;
  }

  return -(squares.distance / s + dimensions * (std::log(s) + constant_of(score))) / 2;
}

}  // namespace isokern::detail::search
