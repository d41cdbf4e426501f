// What the kernels of a search share.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/search/index/item_store.hpp"

namespace isokern::detail::search {

/// Better comes first.
template <class T>
struct alignas(16) Hit {
  std::int64_t id = -1;
  T score = -backend::infinity<T>;

  ISOKERN_INLINE bool operator<(const Hit& other) const {
    return score > other.score || (score == other.score && id < other.id);
  }
};

/// Every `stride`-th item, from the `first` of those on. A position counts from there.
struct ItemRange {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t stride = 1;
  /// An earlier stage has dealt with one in so many of them. 0 if there was none.
  unsigned seen_every = 0;
  unsigned seen_phase = 0;
  Matrix<const std::uint8_t> allowed{};

  ISOKERN_INLINE std::int64_t id(std::int64_t position) const {
    return (first + position) * stride;
  }

  ISOKERN_INLINE bool wants(std::int64_t position) const {
    const bool is_seen =
        seen_every != 0 && (static_cast<unsigned>(position) + seen_phase) % seen_every == 0;
    return !is_seen && (allowed.data == nullptr || allowed(id(position), 0) != 0);
  }
};

template <class T>
struct alignas(2 * sizeof(T)) Candidate {
  T score;
  unsigned position;
};

template <class T>
struct QueryState {
  /// The k-th best so far, which an item must beat.
  Hit<T> threshold;
  /// |mean|^2.
  double square;
  T variance;
  /// The screen takes offset + centred_square - 2 product - error * length for the distance.
  T offset;
  T error;
  /// Whether a sum of variances might leave the normal range.
  bool has_extreme_variance;
  bool is_valid;
  int hits;
  int candidates;
};

/// The queries that are searched together.
template <class T>
struct QueryGroup {
  int count;
  Score score;
  QueryState<T>* states;
  /// A row for each query, padded with zeros. Only diagonal scoring has `variances`.
  Matrix<T> means;
  Matrix<T> variances;
  /// mean - origin, a column for each query, padded with zeros. Only screening has it.
  Matrix<T> centred;
  /// A row for each query, with room for every position of a range.
  Matrix<Candidate<T>> candidates;
  /// A row for each query: its best so far in order, then room to sort in.
  Matrix<Hit<T>> hits;

  /// The order of arrival varies, but that of hits is total, so it leaves no trace.
  ISOKERN_INLINE void propose(int query, T estimate, std::int64_t position) const {
    const int slot = backend::atomic_add(states[query].candidates, 1);
    candidates(query, slot) = {estimate, static_cast<unsigned>(position)};
  }
};

}  // namespace isokern::detail::search
