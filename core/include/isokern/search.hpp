// Scores isotropic Gaussians N(mean, variance * I) against a query Gaussian.
#pragma once

#include <optional>

#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"
#include "isokern/workspace.hpp"

namespace isokern {

/// Larger is better. With s = v_q + v, t = s - v_q v, d dimensions and an item's log weight w:
enum class Score {
  overlap,    ///< w - |m_q - m|^2 / 2s - (d/2) ln 2 pi s
  codec,      ///< overlap - (d/2) ln 2 pi
  posterior,  ///< w - (d/2) ln t - (|m_q - m|^2 - v |m_q|^2 - v_q |m|^2) / 2t; -inf where t <= 0
};

struct ScoreOptions {
  Score score = Score::overlap;
  /// The caller's promise that the values in all Views are valid, as an earlier call on the same
  /// items may have shown. Scores are then written directly, and the call does not wait.
  bool trust_parameters = false;
};

namespace detail {

/// Moments are a mean and a variance. Natural parameters are b = mean / variance, and a = -1 / 2
/// variance. Either way a Gaussian has a vector, its "centre", and a number, its "spread".
enum class Form { moments, natural };

}  // namespace detail

/// Many Gaussians, one a row. Make them with gaussians() or natural_gaussians().
template <class Centres, class Spreads, class LogWeights>
struct Gaussians {
  detail::Form form;
  Centres centres;
  Spreads spreads;
  std::optional<LogWeights> log_weights;
};

/// One Gaussian. Make it with gaussian() or natural_gaussian().
template <class Centre>
struct Gaussian {
  detail::Form form;
  Centre centre;
  double spread;
};

/// From n x d means and n variances.
template <class Means, class Variances>
Gaussians<Means, Variances, Variances> gaussians(const Means& means, const Variances& variances) {
  return {detail::Form::moments, means, variances, std::nullopt};
}

/// The same with n log weights, which may be -inf.
template <class Means, class Variances, class LogWeights>
Gaussians<Means, Variances, LogWeights> gaussians(const Means& means, const Variances& variances,
                                                  const LogWeights& log_weights) {
  return {detail::Form::moments, means, variances, log_weights};
}

/// From n values a = -1 / (2 variance) and n x d values b = mean / variance.
template <class A, class B>
Gaussians<B, A, A> natural_gaussians(const A& a, const B& b) {
  return {detail::Form::natural, b, a, std::nullopt};
}

template <class A, class B, class LogWeights>
Gaussians<B, A, LogWeights> natural_gaussians(const A& a, const B& b,
                                              const LogWeights& log_weights) {
  return {detail::Form::natural, b, a, log_weights};
}

/// From a rank-1 View and a number.
template <class Mean>
Gaussian<Mean> gaussian(const Mean& mean, double variance) {
  return {detail::Form::moments, mean, variance};
}

template <class B>
Gaussian<B> natural_gaussian(double a, const B& b) {
  return {detail::Form::natural, b, a};
}

namespace detail {

template <class T>
struct Items {
  Form form;
  Matrix<const T> centres;
  Vector<const T> spreads;
  /// Without data, all are zero.
  Vector<const T> log_weights;
};

template <class T>
using Query = Gaussian<Vector<const T>>;

template <class Space, class T>
void score(const Space& exec, Items<T> items, const std::optional<Vector<const T>>& log_weights,
           const Query<T>& query, const Vector<T>& scores, ScoreOptions options,
           Workspace<Space>* workspace);

}  // namespace detail

/// Writes every item's score for the query. Parameters are checked in the same pass that reads
/// them, so the call waits for `exec`, and takes n values of workspace .
template <class Space, class Centres, class Spreads, class LogWeights, class Centre, class Scores>
void score(const Space& exec, const Gaussians<Centres, Spreads, LogWeights>& items,
           const Gaussian<Centre>& query, const Scores& scores, ScoreOptions options = {},
           detail::Exactly<Workspace<Space>*> workspace = nullptr) {
  using detail::as_vector;
  using T = detail::ValueOf<Scores>;
  static_assert(detail::is_real<T>, "isokern: expected float or double");
  std::optional<detail::Vector<const T>> log_weights;
  if (items.log_weights) log_weights = as_vector<const T, Space>(*items.log_weights);
  detail::score<Space, T>(exec,
                          {items.form,
                           detail::as_matrix<const T, Space>(items.centres),
                           as_vector<const T, Space>(items.spreads),
                           {}},
                          log_weights,
                          {query.form, as_vector<const T, Space>(query.centre), query.spread},
                          as_vector<T, Space>(scores), options, workspace);
}

}  // namespace isokern
