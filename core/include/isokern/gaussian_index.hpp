// An exact search engine over Gaussians.
#pragma once

#include "isokern/index_base.hpp"

namespace isokern {

/// Items that either filter leaves out score -inf, and so are never returned.
template <class Space = ExecutionSpace>
struct SearchOptions {
  Score score = Score::overlap;
  /// A flag for each id from 0 up to next_id().
  OptionalMask<1, Space> allowed{};
  /// The ids that may be found, in any order. Those that no item has do no harm.
  OptionalIds<Space> allowed_ids{};
};

namespace detail::search {

template <class Space>
Request request_of(const SearchOptions<Space>& options) {
  return {options.score, matrix_of(options.allowed), matrix_of(options.allowed_ids)};
}

/// The calls that take Views, for a GaussianIndex and a ShardedIndex alike.
template <class Base, class T, class Space>
class GaussianCalls : public Base {
 public:
  /// Takes what gaussians() or natural_gaussians() returns.
  template <class Centres, class Spreads, class LogWeights>
  void add(const Gaussians<Centres, Spreads, LogWeights>& items) {
    this->add_batch(as_batch<T, Space>(items), std::nullopt);
  }

  /// The same with an id for each, of std::int64_t. None may be -1 or in use.
  template <class Centres, class Spreads, class LogWeights, class IdView>
  void add(const Gaussians<Centres, Spreads, LogWeights>& items, const IdView& ids) {
    this->add_batch(as_batch<T, Space>(items), as_vector<const std::int64_t, Space>(ids));
  }

  /// Takes n x d means, n or n x d variances, and optionally n log weights.
  template <class Means, class VarianceView, class... LogWeights, class = ValueOf<Means>>
  void add(const Means& means, const VarianceView& variances, const LogWeights&... log_weights) {
    add(gaussians(means, variances, log_weights...));
  }

  /// Goes through the device a block at a time.
  void add(const HostGaussians<T>& items) { this->add_host({items.centres, items.ids, &items}); }

  /// Writes each query's best k, by falling score and then rising id, and where there are too few,
  /// -inf and -1.
  /// @param queries  from gaussians() or natural_gaussians(), without weights
  /// @param scores   queries x k
  /// @param ids      queries x k, of std::int64_t
  template <class Centres, class Spreads, class Scores, class IdView>
  void search(const Gaussians<Centres, Spreads, NoWeights>& queries, const Scores& scores,
              const IdView& ids, const SearchOptions<Space>& options = {}) {
    this->search_batch(as_batch<T, Space>(queries),
                       {as_matrix<T, Space>(scores), as_matrix<std::int64_t, Space>(ids)},
                       request_of(options));
  }

  /// The same for queries x d means, and a variance for each query or for each mean.
  template <class Means, class VarianceView, class Scores, class IdView, class = ValueOf<Means>>
  void search(const Means& query_means, const VarianceView& query_variances, const Scores& scores,
              const IdView& ids, const SearchOptions<Space>& options = {}) {
    search(gaussians(query_means, query_variances), scores, ids, options);
  }

  /// Returns, in host memory, all items that score above the threshold.
  template <class Centres, class Spreads>
  Matches<T> search_beyond(const Gaussians<Centres, Spreads, NoWeights>& queries, T threshold,
                           const SearchOptions<Space>& options = {}) {
    return this->match_batch(as_batch<T, Space>(queries), threshold, request_of(options));
  }

  Variances variances() const { return this->kind().variances; }

 protected:
  template <class... Place>
  explicit GaussianCalls(const GaussianIndexOptions& options, const Place&... place)
      : Base(place..., IndexKind{std::nullopt, options.variances, options.workspace_limit}) {}
};

}  // namespace detail::search

/// IndexBase and GaussianCalls have the rest of its calls.
template <class T, class Space = ExecutionSpace>
class GaussianIndex : public detail::search::GaussianCalls<IndexBase<T, Space>, T, Space> {
 public:
  /// Starts empty, for Gaussians of 1 to 65536 dimensions. All work is queued on `exec`.
  GaussianIndex(const Space& exec, std::int64_t dimension, const GaussianIndexOptions& options = {})
      : GaussianIndex::GaussianCalls(options, exec, dimension) {}

  /// The means, variances and log weights of `count` items from the `first` on, in order of
  /// insertion, and their ids if has_own_ids().
  HostGaussians<T> copy_to_host(std::int64_t first, std::int64_t count) const {
    return this->copy_rows(first, count);
  }

  /// Writes every item's score for every query, into queries x size(), in order of insertion.
  template <class Centres, class Spreads, class Scores>
  void score(const Gaussians<Centres, Spreads, detail::search::NoWeights>& queries,
             const Scores& scores, const SearchOptions<Space>& options = {}) {
    this->score_batch(detail::search::as_batch<T, Space>(queries),
                      detail::as_matrix<T, Space>(scores), detail::search::request_of(options));
  }
};

}  // namespace isokern
