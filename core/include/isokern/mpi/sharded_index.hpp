// An index spread over the ranks of an MPI communicator. Link isokern::mpi.
#pragma once

#include <functional>
#include <memory>

#include "isokern/gaussian_index.hpp"
#include "isokern/mpi/together.hpp"
#include "isokern/vector_index.hpp"

namespace isokern::mpi {

/// Every rank makes each call that is not const, in the same order, and an error on one is thrown
/// on all. Results are those of one index that added the same batches rank by rank, bit for bit.
/// It uses the communicator it is given, which must outlive it, for collective calls alone.
///
/// In add(), each rank gives its own items, perhaps none. Of those without ids, rank 0's get the
/// next ones, then rank 1's, and so on. In a search or in remove(), every rank gives the same
/// arguments and gets the whole result.
template <class Index, class T, class Space>
class ShardedBase {
 public:
  ShardedBase(ShardedBase&&) noexcept;
  ShardedBase& operator=(ShardedBase&&) noexcept;
  ~ShardedBase();

  /// As for one index with the items of all ranks.
  std::int64_t size() const;
  std::int64_t dimension() const { return shard().dimension(); }
  std::int64_t next_id() const { return shard().next_id(); }
  bool has_own_ids() const;

  /// This rank's number in the communicator, and how many it has.
  int rank() const;
  int ranks() const;

  /// This rank's items, under the ids that searches return.
  const Index& shard() const;

  /// As add(), where `fill` may reserve, load and add in many steps.
  void extend(const std::function<void(Index&)>& fill);

  /// Returns how many of the ids were found, on any rank.
  template <class IdView>
  std::int64_t remove(const IdView& ids) {
    return remove_ids(detail::as_vector<const std::int64_t, Space>(ids));
  }

  /// Follows this rank's part of the work. It need not be set on every rank.
  void on_progress(const ProgressListener& listener);

  /// Fetches `count` items from the `first` on, counted rank by rank. Vectors come as centres.
  using Fetch = std::function<HostGaussians<T>(std::int64_t first, std::int64_t count)>;

  /// Calls `use` on rank 0, while the others serve what it fetches. Every rank must make this call.
  void gather(const std::function<void(const Fetch&)>& use) const;

 protected:
  using Batch = detail::search::Batch<T>;
  using Request = detail::search::Request;

  ShardedBase(const Space& exec, MPI_Comm communicator, std::int64_t dimension,
              const detail::search::IndexKind& kind);

  const detail::search::IndexKind& kind() const { return shard().kind(); }
  void add_batch(const Batch& items, const std::optional<detail::search::Ids>& ids) {
    extend([&](Index& own) { own.add_batch(items, ids); });
  }
  void add_host(const detail::search::HostItems<T>& items) {
    extend([&](Index& own) { own.add_host(items); });
  }
  void search_batch(const Batch& queries, const detail::search::Results<T>& results,
                    const Request& request);
  Matches<T> match_batch(const Batch& queries, T threshold, const Request& request);

 private:
  std::int64_t remove_ids(const detail::search::Ids& ids);

  struct State;
  std::unique_ptr<State> state_;
};

/// For Gaussians. ShardedBase and GaussianCalls have its calls.
template <class T, class Space = ExecutionSpace>
class ShardedIndex
    : public detail::search::GaussianCalls<ShardedBase<GaussianIndex<T, Space>, T, Space>, T,
                                           Space> {
 public:
  ShardedIndex(const Space& exec, MPI_Comm communicator, std::int64_t dimension,
               const GaussianIndexOptions& options = {})
      : ShardedIndex::GaussianCalls(options, exec, communicator, dimension) {}
};

/// For plain vectors. ShardedBase and VectorCalls have its calls.
template <class T, class Space = ExecutionSpace>
class ShardedVectorIndex
    : public detail::search::VectorCalls<ShardedBase<VectorIndex<T, Space>, T, Space>, T, Space> {
 public:
  ShardedVectorIndex(const Space& exec, MPI_Comm communicator, std::int64_t dimension,
                     const VectorIndexOptions& options = {})
      : ShardedVectorIndex::VectorCalls(options, exec, communicator, dimension) {}
};

}  // namespace isokern::mpi
