#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace reference {

struct Gaussian {
  std::vector<double> mean;
  double variance = 1;
  double log_weight = 0;
  /// If not empty, these take the place of `variance`.
  std::vector<double> diagonal{};

  static Gaussian natural(double a, std::vector<double> b, double log_weight = 0) {
    const double variance = -1 / (2 * a);
    for (double& value : b) value *= variance;
    return {b, variance, log_weight};
  }
};

enum class Formula { overlap, codec, posterior };

struct Scored {
  double value = 0;
  /// What the error of a float score is relative to.
  double largest_term = 0;
};

inline Scored score(Formula formula, const Gaussian& query, const Gaussian& item) {
  double distance = 0;
  double query_square = 0;
  double item_square = 0;
  for (std::size_t k = 0; k < item.mean.size(); ++k) {
    distance += std::pow(query.mean[k] - item.mean[k], 2);
    query_square += std::pow(query.mean[k], 2);
    item_square += std::pow(item.mean[k], 2);
  }
  const double half_d = static_cast<double>(item.mean.size()) / 2;
  const double s = query.variance + item.variance;
  const double t = s - query.variance * item.variance;
  if (formula == Formula::posterior && t <= 0) return {-HUGE_VAL, 0};

  std::vector<double> terms{-distance / (2 * s), -half_d * std::log(2 * M_PI * s)};
  if (!query.diagonal.empty() || !item.diagonal.empty()) {
    terms = {0, 0};
    for (std::size_t k = 0; k < item.mean.size(); ++k) {
      const double sum = (query.diagonal.empty() ? query.variance : query.diagonal[k]) +
                         (item.diagonal.empty() ? item.variance : item.diagonal[k]);
      terms[0] -= std::pow(query.mean[k] - item.mean[k], 2) / (2 * sum);
      terms[1] -= std::log(2 * M_PI * sum) / 2;
    }
  }
  if (formula == Formula::codec) terms.push_back(-half_d * std::log(2 * M_PI));
  if (formula == Formula::posterior) {
    terms = {-half_d * std::log(t), -distance / (2 * t), item.variance * query_square / (2 * t),
             query.variance * item_square / (2 * t)};
  }
  terms.push_back(item.log_weight);
  Scored scored;
  for (const double term : terms) {
    scored.value += term;
    if (std::isfinite(term)) scored.largest_term = std::max(scored.largest_term, std::abs(term));
  }
  return scored;
}

}  // namespace reference
