// Finds the Gaussians or vectors that best match a query: in an index, or by scoring Views where
// they lie.
#pragma once

#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"
#include "isokern/gaussian_index.hpp"
#include "isokern/gaussians.hpp"
#include "isokern/vector_index.hpp"
#include "isokern/workspace.hpp"

namespace isokern {

struct ScoreOptions {
  Score score = Score::overlap;
  /// The caller's promise that the values in all Views are valid, as an earlier call on the same
  /// items may have shown. Scores are then written directly, and the call does not wait.
  bool trust_parameters = false;
};

namespace detail::search {

template <class T>
using Query = Gaussian<Vector<const T>>;

template <class Space, class T>
void score(const Space& exec, const Batch<T>& items, const Query<T>& query, const Vector<T>& scores,
           ScoreOptions options, Workspace<Space>* workspace);

}  // namespace detail::search

/// Writes every item's score for the query. Parameters are checked in the same pass that reads
/// them, so the call waits for `exec`, and takes n values of workspace.
/// @param items      n isotropic Gaussians, from gaussians() or natural_gaussians()
/// @param query      one of the same dimension, from gaussian() or natural_gaussian()
/// @param scores     n values
/// @param workspace  kept from call to call; if null, the call allocates its own
template <class Space, class Centres, class Spreads, class LogWeights, class Centre, class Scores>
void score(const Space& exec, const Gaussians<Centres, Spreads, LogWeights>& items,
           const Gaussian<Centre>& query, const Scores& scores, ScoreOptions options = {},
           detail::Exactly<Workspace<Space>*> workspace = nullptr) {
  using detail::as_vector;
  using T = detail::ValueOf<Scores>;
  static_assert(detail::is_real<T>, "isokern: expected float or double");
  static_assert(detail::rank_of<Spreads> == 1, "isokern: diagonal variances need a GaussianIndex");
  detail::search::score<Space, T>(
      exec, detail::search::as_batch<T, Space>(items),
      {query.form, as_vector<const T, Space>(query.centre), query.spread},
      as_vector<T, Space>(scores), options, workspace);
}

}  // namespace isokern
