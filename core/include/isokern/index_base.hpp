// What a GaussianIndex and a VectorIndex have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "isokern/detail/hit.hpp"
#include "isokern/error.hpp"
#include "isokern/gaussians.hpp"
#include "isokern/optional_ids.hpp"
#include "isokern/optional_mask.hpp"
#include "isokern/progress.hpp"

namespace isokern {
namespace detail::search {

using Ids = Vector<const std::int64_t>;

/// An index without a metric holds Gaussians.
struct IndexKind {
  std::optional<Metric> metric;
  Variances variances;
  std::size_t workspace_limit;
};

/// The options of a search.
struct Request {
  Score score;
  std::optional<Matrix<const std::uint8_t>> allowed;
  std::optional<Matrix<const std::int64_t>> allowed_ids;
};

/// Items in host memory. Vectors have no Gaussians.
template <class T>
struct HostItems {
  const std::vector<T>& centres;
  const std::vector<std::int64_t>& ids;
  const HostGaussians<T>* gaussians;
};

/// Queries x k. They go to `hits` if that has data, and else to the other two.
template <class T>
struct Results {
  Matrix<T> scores;
  Matrix<std::int64_t> ids;
  Hit* hits = nullptr;
};

/// A part of a file that an index was given.
struct LoadedPart {
  std::uint64_t file_fingerprint;
  int index;
  int count;
  /// The file's next_id(), or 0 if it has no ids.
  std::int64_t next_id;

  /// Call it within extend().
  template <class Index>
  void note_in(Index& index_given) const {
    index_given.note_loaded(*this);
  }
};

template <class Space, class T>
class IndexState;

}  // namespace detail::search

namespace mpi {
template <class Index, class T, class Space>
class ShardedBase;
}  // namespace mpi

/// Holds a copy of its items on the device. Each has a 64-bit id: the caller's own, or else the
/// next in a count from 0. Every call waits for the index's `exec`, and one that throws changes
/// nothing.
template <class T, class Space>
class IndexBase {
  static_assert(detail::is_real<T>, "isokern: expected float or double");

 public:
  IndexBase(IndexBase&&) noexcept;
  IndexBase& operator=(IndexBase&&) noexcept;
  ~IndexBase();

  std::int64_t dimension() const;
  std::int64_t size() const;
  std::int64_t capacity() const;
  /// The memory that holds capacity() items.
  std::size_t storage_bytes() const;
  std::size_t workspace_bytes() const;

  /// What the next item without an id of its own gets. It is above every id so far, removed or not.
  std::int64_t next_id() const;
  /// False while the ids are just 0 to size() - 1, as counted.
  bool has_own_ids() const;

  /// Makes room for so many items in all. Without it, growing copies the index.
  void reserve(std::int64_t capacity);

  /// Forgets all but the first `size` items. Unless has_own_ids(), their ids are used again.
  void truncate(std::int64_t size);

  /// Removes the items that have one of these ids, and returns how many there were. The others keep
  /// their ids and their order.
  /// @param ids  a rank-1 View of std::int64_t
  template <class IdView>
  std::int64_t remove(const IdView& ids) {
    return remove_ids(detail::as_vector<const std::int64_t, Space>(ids));
  }

  /// Makes one step of all that `fill` adds: ids are checked for repeats once, at the end, and if
  /// anything throws the index is as it was before.
  void extend(const std::function<void()>& fill);

  /// For searches, and for adding from the host.
  void on_progress(const ProgressListener& listener);

 protected:
  using Batch = detail::search::Batch<T>;
  using Request = detail::search::Request;

  IndexBase(const Space& exec, std::int64_t dimension, const detail::search::IndexKind& kind);

  const detail::search::IndexKind& kind() const;
  void add_batch(const Batch& items, const std::optional<detail::search::Ids>& ids);
  void add_host(const detail::search::HostItems<T>& items);
  /// Vectors come as centres.
  HostGaussians<T> copy_rows(std::int64_t first, std::int64_t count) const;
  void score_batch(const Batch& queries, const detail::Matrix<T>& scores, const Request& request);
  void search_batch(const Batch& queries, const detail::search::Results<T>& results,
                    const Request& request);
  Matches<T> match_batch(const Batch& queries, T threshold, const Request& request);

 private:
  template <class, class, class>
  friend class mpi::ShardedBase;
  friend struct detail::search::LoadedPart;

  std::int64_t remove_ids(const detail::search::Ids& ids);
  void note_loaded(const detail::search::LoadedPart& part);

  std::unique_ptr<detail::search::IndexState<Space, T>> state_;
};

}  // namespace isokern
