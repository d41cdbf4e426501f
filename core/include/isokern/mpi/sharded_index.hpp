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
///
/// In add(), each rank gives its own items, perhaps none: rank 0's get the next ids, then rank 1's,
/// and so on. In search(), every rank gives the same queries and gets the whole result. Ids, those
/// of `options.allowed` too, count over all ranks.
template <class T, class Space = ExecutionSpace>
class ShardedIndex : public detail::search::FrontEnd<ShardedIndex<T, Space>, T, Space> {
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

  /// As add(), where `fill` may reserve, load and add in many steps.
  void extend(const std::function<void(GaussianIndex<T, Space>&)>& fill);

  /// Follows this rank's part of the work. It need not be set on every rank.
  void on_progress(const ProgressListener& listener);

 private:
  friend class detail::search::FrontEnd<ShardedIndex, T, Space>;

  template <class Items>
  void add_batch(const Items& items) {
    extend([&](GaussianIndex<T, Space>& own) { own.add_batch(items); });
  }
  void search_batch(const detail::search::Batch<T>& queries, const detail::Matrix<T>& scores,
                    const detail::Matrix<std::int64_t>& ids, const SearchOptions<Space>& options);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace isokern::mpi
