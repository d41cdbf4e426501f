// An exact search engine over plain vectors.
#pragma once

#include <utility>

#include "isokern/index_base.hpp"

namespace isokern {

/// Items that either filter leaves out are never returned.
template <class Space = ExecutionSpace>
struct VectorSearchOptions {
  /// A flag for each id from 0 up to next_id().
  OptionalMask<1, Space> allowed{};
  /// The ids that may be found, in any order. Those that no item has do no harm.
  OptionalIds<Space> allowed_ids{};
};

namespace detail::search {

/// The calls that take Views, for a VectorIndex and a ShardedVectorIndex alike.
template <class Base, class T, class Space>
class VectorCalls : public Base {
 public:
  /// Takes n x d values.
  template <class Vectors>
  void add(const Vectors& vectors) {
    this->add_batch(batch_of(vectors), std::nullopt);
  }

  /// The same with an id for each, of std::int64_t. None may be -1 or in use.
  template <class Vectors, class IdView>
  void add(const Vectors& vectors, const IdView& ids) {
    this->add_batch(batch_of(vectors), as_vector<const std::int64_t, Space>(ids));
  }

  /// Goes through the device a block at a time.
  void add(const HostVectors<T>& items) { this->add_host({items.values, items.ids, nullptr}); }

  /// Writes each query's best k: products and cosines falling, distances rising, and ties by rising
  /// id. Where there are too few, the id is -1 and the score -inf, or the distance +inf.
  /// @param queries  queries x d
  /// @param scores   queries x k
  /// @param ids      queries x k, of std::int64_t
  template <class Queries, class Scores, class IdView>
  void search(const Queries& queries, const Scores& scores, const IdView& ids,
              const VectorSearchOptions<Space>& options = {}) {
    this->search_batch(batch_of(queries),
                       {as_matrix<T, Space>(scores), as_matrix<std::int64_t, Space>(ids)},
                       request_of(options));
  }

  /// Returns, in host memory, all items whose product or cosine is above the threshold, or whose
  /// squared distance is below it.
  template <class Queries>
  Matches<T> search_beyond(const Queries& queries, T threshold,
                           const VectorSearchOptions<Space>& options = {}) {
    return this->match_batch(batch_of(queries), threshold, request_of(options));
  }

  Metric metric() const { return this->kind().metric.value_or(Metric{}); }

 protected:
  template <class... Place>
  explicit VectorCalls(const VectorIndexOptions& options, const Place&... place)
      : Base(place..., IndexKind{options.metric, Variances::isotropic, options.workspace_limit}) {}

  template <class Vectors>
  Batch<T> batch_of(const Vectors& vectors) const {
    Batch<T> batch{Form::moments, Variances::isotropic, as_matrix<const T, Space>(vectors), {}};
    batch.kind = metric() == Metric::cosine ? RowKind::directions : RowKind::vectors;
    return batch;
  }

  static Request request_of(const VectorSearchOptions<Space>& options) {
    return {Score{}, matrix_of(options.allowed), matrix_of(options.allowed_ids)};
  }
};

}  // namespace detail::search

/// IndexBase and VectorCalls have the rest of its calls.
template <class T, class Space = ExecutionSpace>
class VectorIndex : public detail::search::VectorCalls<IndexBase<T, Space>, T, Space> {
 public:
  /// Starts empty, for vectors of 1 to 65536 dimensions. All work is queued on `exec`.
  VectorIndex(const Space& exec, std::int64_t dimension, const VectorIndexOptions& options = {})
      : VectorIndex::VectorCalls(options, exec, dimension) {}

  /// `count` vectors from the `first` on, in order of insertion, and their ids if has_own_ids().
  HostVectors<T> copy_to_host(std::int64_t first, std::int64_t count) const {
    HostGaussians<T> rows = this->copy_rows(first, count);
    return {std::move(rows.centres), std::move(rows.ids)};
  }

  /// Writes every item's score for every query, into queries x size(), in order of insertion.
  template <class Queries, class Scores>
  void score(const Queries& queries, const Scores& scores,
             const VectorSearchOptions<Space>& options = {}) {
    this->score_batch(this->batch_of(queries), detail::as_matrix<T, Space>(scores),
                      this->request_of(options));
  }
};

}  // namespace isokern
