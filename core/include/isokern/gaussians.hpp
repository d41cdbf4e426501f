// How Views are handed over as Gaussians N(mean, variance).
#pragma once

#include <type_traits>

#include "isokern/detail/array.hpp"
#include "isokern/search_options.hpp"

namespace isokern {
namespace detail::search {

struct NoWeights {};

}  // namespace detail::search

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
Gaussians<Means, Variances, detail::search::NoWeights> gaussians(const Means& means,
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
Gaussians<B, A, detail::search::NoWeights> natural_gaussians(const A& a, const B& b) {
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

namespace detail::search {

/// Directions are vectors whose length does not count.
enum class RowKind { gaussians, vectors, directions };

/// Isotropic spreads are one column with a stride of 0, so that spreads(row, k) always serves.
template <class T>
struct Batch {
  Form form;
  Variances variances;
  Matrix<const T> centres;
  Matrix<const T> spreads;
  bool has_weights = false;
  Vector<const T> log_weights{};
  RowKind kind = RowKind::gaussians;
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

}  // namespace detail::search
}  // namespace isokern
