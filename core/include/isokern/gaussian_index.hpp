// An exact search engine over Gaussians.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "isokern/error.hpp"
#include "isokern/gaussians.hpp"
#include "isokern/optional_mask.hpp"
#include "isokern/progress.hpp"

namespace isokern {

namespace mpi {
template <class T, class Space>
class ShardedIndex;
}  // namespace mpi

namespace detail::search {

/// A part of a file that an index was given, so that ranks can see that they share one.
struct LoadedPart {
  std::uint64_t file_fingerprint;
  int index;
  int count;

  template <class Index>
  static std::vector<LoadedPart>& all_of(Index& index) {
    return index.loaded_parts_;
  }
};

}  // namespace detail::search

template <class Space = ExecutionSpace>
struct SearchOptions {
  Score score = Score::overlap;
  /// A flag for each id. Items whose flag is 0 score -inf, and so are never returned.
  OptionalMask<1, Space> allowed{};
};

namespace detail::search {

/// The calls that take Views, for a GaussianIndex and a ShardedIndex alike.
template <class Index, class T, class Space>
class FrontEnd {
  static_assert(is_real<T>, "isokern: expected float or double");

 public:
  /// Takes what gaussians() or natural_gaussians() returns.
  template <class Centres, class Spreads, class LogWeights>
  void add(const Gaussians<Centres, Spreads, LogWeights>& items) {
    static_cast<Index*>(this)->add_batch(as_batch<T, Space>(items));
  }

  /// Takes n x d means, n or n x d variances, and optionally n log weights.
  template <class Means, class VarianceView, class... LogWeights>
  void add(const Means& means, const VarianceView& variances, const LogWeights&... log_weights) {
    add(gaussians(means, variances, log_weights...));
  }

  /// Goes through the device a block at a time.
  void add(const HostGaussians<T>& items) { static_cast<Index*>(this)->add_batch(items); }

  /// Writes each query's best k, by falling score and then rising id, and where there are too few,
  /// -inf and -1.
  /// @param queries  from gaussians() or natural_gaussians(), without weights
  /// @param scores   queries x k
  /// @param ids      queries x k, of std::int64_t
  template <class Centres, class Spreads, class Scores, class Ids>
  void search(const Gaussians<Centres, Spreads, NoWeights>& queries, const Scores& scores,
              const Ids& ids, const SearchOptions<Space>& options = {}) {
    static_cast<Index*>(this)->search_batch(as_batch<T, Space>(queries),
                                            as_matrix<T, Space>(scores),
                                            as_matrix<std::int64_t, Space>(ids), options);
  }

  /// The same for queries x d means, and a variance for each query or for each mean.
  template <class Means, class VarianceView, class Scores, class Ids, class = ValueOf<Means>>
  void search(const Means& query_means, const VarianceView& query_variances, const Scores& scores,
              const Ids& ids, const SearchOptions<Space>& options = {}) {
    search(gaussians(query_means, query_variances), scores, ids, options);
  }
};

}  // namespace detail::search

/// Holds a copy of its items on the device. Ids count from 0 in order of insertion. Every call
/// waits for `exec` while it checks its arguments, and one that throws changes nothing.
template <class T, class Space = ExecutionSpace>
class GaussianIndex : public detail::search::FrontEnd<GaussianIndex<T, Space>, T, Space> {
 public:
  /// Starts empty, for Gaussians of 1 to 65536 dimensions. All work is queued on `exec`.
  GaussianIndex(const Space& exec, std::int64_t dimension,
                const GaussianIndexOptions& options = {});
  GaussianIndex(GaussianIndex&&) noexcept;
  GaussianIndex& operator=(GaussianIndex&&) noexcept;
  ~GaussianIndex();

  std::int64_t dimension() const;
  Variances variances() const;
  std::int64_t size() const;
  std::int64_t capacity() const;
  /// The memory that holds capacity() items.
  std::size_t storage_bytes() const;
  std::size_t workspace_bytes() const;

  /// Makes room for so many items in all. Without it, growing copies the index.
  void reserve(std::int64_t capacity);

  /// Forgets the items from id `size` on.
  void truncate(std::int64_t size);

  /// The means, variances and log weights of `count` items from id `first` on.
  HostGaussians<T> copy_to_host(std::int64_t first, std::int64_t count) const;

  /// Writes every item's score for every query, into queries x size().
  template <class Centres, class Spreads, class Scores>
  void score(const Gaussians<Centres, Spreads, detail::search::NoWeights>& queries,
             const Scores& scores, const SearchOptions<Space>& options = {}) {
    score_batch(detail::search::as_batch<T, Space>(queries), detail::as_matrix<T, Space>(scores),
                options);
  }

  /// For searches, and for adding from the host.
  void on_progress(const ProgressListener& listener);

 private:
  template <class, class>
  friend class mpi::ShardedIndex;
  friend struct detail::search::LoadedPart;
  friend class detail::search::FrontEnd<GaussianIndex, T, Space>;

  void add_batch(const detail::search::Batch<T>& items);
  void add_batch(const HostGaussians<T>& items);
  void score_batch(const detail::search::Batch<T>& queries, const detail::Matrix<T>& scores,
                   const SearchOptions<Space>& options);
  void search_batch(const detail::search::Batch<T>& queries, const detail::Matrix<T>& scores,
                    const detail::Matrix<std::int64_t>& ids, const SearchOptions<Space>& options);

  struct State;
  std::unique_ptr<State> state_;
  std::vector<detail::search::LoadedPart> loaded_parts_;
};

}  // namespace isokern
