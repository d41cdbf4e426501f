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

  bool operator==(const Gaussian& other) const {
    return mean == other.mean && variance == other.variance && log_weight == other.log_weight &&
           diagonal == other.diagonal;
  }

  static Gaussian natural(double a, std::vector<double> b, double log_weight = 0) {
    const double variance = -1 / (2 * a);
    for (double& value : b) value *= variance;
    return {b, variance, log_weight};
  }
};

/// The scores in their order, and then the metrics. Distances are negated, so larger is better.
enum class Formula { overlap, codec, posterior, wasserstein, kl, reverse_kl, product, cosine, l2 };

struct Scored {
  double value = 0;
  /// What the error of a float score is relative to.
  double largest_term = 0;
};

inline std::vector<double> terms_of(Formula formula, const Gaussian& query, const Gaussian& item) {
  using Side = const Gaussian&;
  const auto sum = [&](const auto& term) {
    double total = 0;
    for (std::size_t k = 0; k < item.mean.size(); ++k) total += term(k);
    return total;
  };
  const auto v = [](Side side, std::size_t k) {
    return side.diagonal.empty() ? side.variance : side.diagonal[k];
  };
  const auto gap = [&](std::size_t k) { return std::pow(query.mean[k] - item.mean[k], 2); };
  const auto dot = [&](Side a, Side b) {
    return sum([&](auto k) { return a.mean[k] * b.mean[k]; });
  };
  const double half_d = static_cast<double>(item.mean.size()) / 2;
  const auto negated_kl = [&](Side one, Side two) -> std::vector<double> {
    return {-sum([&](auto k) { return (v(one, k) + gap(k)) / v(two, k); }) / 2, half_d,
            -sum([&](auto k) { return std::log(v(two, k)); }) / 2,
            sum([&](auto k) { return std::log(v(one, k)); }) / 2};
  };
  const double t = query.variance + item.variance - query.variance * item.variance;
  switch (formula) {
    case Formula::overlap:
    case Formula::codec:
      return {-sum([&](auto k) { return gap(k) / (v(query, k) + v(item, k)); }) / 2,
              -sum([&](auto k) { return std::log(2 * M_PI * (v(query, k) + v(item, k))); }) / 2,
              formula == Formula::codec ? -half_d * std::log(2 * M_PI) : 0};
    case Formula::posterior:
      if (t <= 0) return {-HUGE_VAL};
      return {-half_d * std::log(t), -sum(gap) / (2 * t),
              item.variance * dot(query, query) / (2 * t),
              query.variance * dot(item, item) / (2 * t)};
    case Formula::wasserstein:
      return {-sum(gap), -sum([&](auto k) {
                return std::pow(std::sqrt(v(query, k)) - std::sqrt(v(item, k)), 2);
              })};
    case Formula::kl:
      return negated_kl(query, item);
    case Formula::reverse_kl:
      return negated_kl(item, query);
    case Formula::l2:
      return {-sum(gap)};
    default:
      break;
  }
  const double lengths =
      formula == Formula::cosine ? std::sqrt(dot(query, query)) * std::sqrt(dot(item, item)) : 1;
  return {sum([&](auto k) { return std::max(query.mean[k] * item.mean[k], 0.0); }) / lengths,
          sum([&](auto k) { return std::min(query.mean[k] * item.mean[k], 0.0); }) / lengths};
}

inline Scored score(Formula formula, const Gaussian& query, const Gaussian& item) {
  std::vector<double> terms = terms_of(formula, query, item);
  terms.push_back(item.log_weight);
  Scored scored;
  for (const double term : terms) {
    scored.value += term;
    if (std::isfinite(term)) scored.largest_term = std::max(scored.largest_term, std::abs(term));
  }
  return scored;
}

}  // namespace reference
