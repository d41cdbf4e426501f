// Scores isotropic Gaussians N(mean, variance * I) against a query Gaussian.
#pragma once

#include <type_traits>

#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"
#include "isokern/search_options.hpp"
#include "isokern/workspace.hpp"

namespace isokern {

struct ScoreOptions {
  Score score = Score::overlap;
  /// The caller's promise that the values in all Views are valid, as an earlier call on the same
  /// items may have shown. Scores are then written directly, and the call does not wait.
  bool trust_parameters = false;
};

namespace detail {

struct NoWeights {};

}  // namespace detail

/// Many Gaussians, one a row. Make them with gaussians() or natural_gaussians().
template <class Centres, class Spreads, class LogWeights>
struct Gaussians {
  Form form;
  Centres centres;
  Spreads spreads;
  LogWeights log_weights;
};

/// One Gaussian. Make it with gaussian() or natural_gaussian().
template <class Centre>
struct Gaussian {
  Form form;
  Centre centre;
  double spread;
};

/// From n x d means and n variances; for a GaussianIndex, n x d variances too.
template <class Means, class Variances>
Gaussians<Means, Variances, detail::NoWeights> gaussians(const Means& means,
                                                         const Variances& variances) {
  return {Form::moments, means, variances, {}};
}

/// The same with n log weights, which may be -inf.
template <class Means, class Variances, class LogWeights>
Gaussians<Means, Variances, LogWeights> gaussians(const Means& means, const Variances& variances,
                                                  const LogWeights& log_weights) {
  return {Form::moments, means, variances, log_weights};
}

/// From n values a = -1 / (2 variance) and n x d values b = mean / variance.
template <class A, class B>
Gaussians<B, A, detail::NoWeights> natural_gaussians(const A& a, const B& b) {
  return {Form::natural, b, a, {}};
}

template <class A, class B, class LogWeights>
Gaussians<B, A, LogWeights> natural_gaussians(const A& a, const B& b,
                                              const LogWeights& log_weights) {
  return {Form::natural, b, a, log_weights};
}

/// From a rank-1 View and a number.
template <class Mean>
Gaussian<Mean> gaussian(const Mean& mean, double variance) {
  return {Form::moments, mean, variance};
}

template <class B>
Gaussian<B> natural_gaussian(double a, const B& b) {
  return {Form::natural, b, a};
}

namespace detail {

/// Isotropic spreads are one column with a stride of 0, so that spreads(row, k) always serves.
template <class T>
struct Batch {
  Form form;
  Variances variances;
  Matrix<const T> centres;
  Matrix<const T> spreads;
  bool has_weights = false;
  Vector<const T> log_weights{};
};

template <class T, class Space, class Centres, class Spreads, class LogWeights>
Batch<T> as_batch(const Gaussians<Centres, Spreads, LogWeights>& given) {
  Batch<T> batch{given.form, Variances::diagonal, as_matrix<const T, Space>(given.centres), {}};
  if constexpr (rank_of<Spreads> == 2) {
    batch.spreads = as_matrix<const T, Space>(given.spreads);
  } else {
    const auto spreads = as_vector<const T, Space>(given.spreads);
    batch.variances = Variances::isotropic;
    batch.spreads = {spreads.data, spreads.size, 1, spreads.stride, 0};
  }
  if constexpr (!std::is_same_v<LogWeights, NoWeights>) {
    batch.has_weights = true;
    batch.log_weights = as_vector<const T, Space>(given.log_weights);
  }
  return batch;
}

template <class T>
using Query = Gaussian<Vector<const T>>;

template <class Space, class T>
void score(const Space& exec, const Batch<T>& items, const Query<T>& query, const Vector<T>& scores,
           ScoreOptions options, Workspace<Space>* workspace);

}  // namespace detail

/// Writes every item's score for the query. Parameters are checked in the same pass that reads
/// them, so the call waits for `exec`, and takes n values of workspace.
template <class Space, class Centres, class Spreads, class LogWeights, class Centre, class Scores>
void score(const Space& exec, const Gaussians<Centres, Spreads, LogWeights>& items,
           const Gaussian<Centre>& query, const Scores& scores, ScoreOptions options = {},
           detail::Exactly<Workspace<Space>*> workspace = nullptr) {
  using detail::as_vector;
  using T = detail::ValueOf<Scores>;
  static_assert(detail::is_real<T>, "isokern: expected float or double");
  static_assert(detail::rank_of<Spreads> == 1, "isokern: diagonal variances need a GaussianIndex");
  detail::score<Space, T>(exec, detail::as_batch<T, Space>(items),
                          {query.form, as_vector<const T, Space>(query.centre), query.spread},
                          as_vector<T, Space>(scores), options, workspace);
}

}  // namespace isokern
