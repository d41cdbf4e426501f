// A GaussianIndex spread over the ranks of an MPI communicator. Link isokern::mpi.
#pragma once

#include <functional>
#include <memory>

#include "isokern/gaussian_index.hpp"
#include "isokern/mpi/together.hpp"

namespace isokern::mpi {

/// Every rank makes each call that is not const, in the same order, and an error on one is thrown
/// on all. Results are those of one index that added the same batches rank by rank, bit for bit.
/// It uses the communicator it is given, which must outlive it, for collective calls alone.
template <class T, class Space = ExecutionSpace>
class ShardedIndex {
 public:
  ShardedIndex(const Space& exec, MPI_Comm communicator, std::int64_t dimension,
               const GaussianIndexOptions& options = {});
  ShardedIndex(ShardedIndex&&) noexcept;
  ShardedIndex& operator=(ShardedIndex&&) noexcept;
  ~ShardedIndex();

  /// The items on all ranks.
  std::int64_t size() const;

  /// This rank's items.
  const GaussianIndex<T, Space>& shard() const;

  /// Each rank adds its own items, perhaps none, in any way that GaussianIndex::add takes. Rank 0's
  /// get the next ids, then rank 1's, and so on.
  template <class... Items>
  void add(const Items&... items) {
    extend([&](GaussianIndex<T, Space>& own) { own.add(items...); });
  }

  /// The same, where `fill` may reserve, load and add in many steps.
  void extend(const std::function<void(GaussianIndex<T, Space>&)>& fill);

  /// Every rank passes the same queries and gets the whole result. Ids, those of `options.allowed`
  /// too, count over all ranks.
  template <class Centres, class Spreads, class Scores, class Ids>
  void search(const Gaussians<Centres, Spreads, detail::NoWeights>& queries, const Scores& scores,
              const Ids& ids, const SearchOptions<Space>& options = {}) {
    search_batch(detail::as_batch<T, Space>(queries), detail::as_matrix<T, Space>(scores),
                 detail::as_matrix<std::int64_t, Space>(ids), options);
  }

  template <class Means, class VarianceView, class Scores, class Ids,
            class = detail::ValueOf<Means>>
  void search(const Means& query_means, const VarianceView& query_variances, const Scores& scores,
              const Ids& ids, const SearchOptions<Space>& options = {}) {
    search(gaussians(query_means, query_variances), scores, ids, options);
  }

  /// Follows this rank's part of the work. It need not be set on every rank.
  void on_progress(const ProgressListener& listener);

 private:
  void search_batch(const detail::Batch<T>& queries, const detail::Matrix<T>& scores,
                    const detail::Matrix<std::int64_t>& ids, const SearchOptions<Space>& options);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace isokern::mpi
