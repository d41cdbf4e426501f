// Moves hits and items between ranks, through host memory.
#pragma once

#include <algorithm>
#include <vector>

#include "isokern/detail/hit.hpp"
#include "isokern/mpi/together.hpp"

namespace isokern::detail::search {

struct Ranks {
  MPI_Comm communicator;
  int own = 0;
  int count = 0;

  explicit Ranks(MPI_Comm given) : communicator(given) {
    MPI_Comm_rank(communicator, &own);
    MPI_Comm_size(communicator, &count);
  }

  std::int64_t join(std::int64_t value, MPI_Op operation) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT64_T, operation, communicator);
    return value;
  }

  std::int64_t sum_before(std::int64_t value) const {
    std::int64_t up_to_here = 0;
    MPI_Scan(&value, &up_to_here, 1, MPI_INT64_T, MPI_SUM, communicator);
    return up_to_here - value;
  }

  /// Gives every rank the values of `root`, however many. The others' `own_values` do not count.
  template <class Value>
  std::vector<Value> from(int root, const std::vector<Value>& own_values) const {
    auto size = static_cast<std::int64_t>(own_values.size());
    MPI_Bcast(&size, 1, MPI_INT64_T, root, communicator);
    std::vector<Value> values;
    mpi::together(communicator,
                  [&] { values = own == root ? own_values : std::vector<Value>(size); });
    constexpr std::int64_t at_once = 1 << 24;
    for (std::int64_t first = 0; first < size; first += at_once) {
      MPI_Bcast(&values[first], static_cast<int>(std::min(at_once, size - first) * sizeof(Value)),
                MPI_BYTE, root, communicator);
    }
    return values;
  }

  /// Rank 0 gets every rank's values, in order. They must come to less than 2 GiB.
  template <class Value>
  void collect(std::vector<Value>& values) const {
    const auto bytes = static_cast<int>(values.size() * sizeof(Value));
    std::vector<int> sizes(count);
    std::vector<int> starts(count + 1);
    MPI_Gather(&bytes, 1, MPI_INT, sizes.data(), 1, MPI_INT, 0, communicator);
    for (int rank = 0; rank < count; ++rank) starts[rank + 1] = starts[rank] + sizes[rank];
    std::vector<Value> all(starts.back() / sizeof(Value));
    MPI_Gatherv(values.data(), bytes, MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE,
                0, communicator);
    values = std::move(all);
  }

  /// Merges the ranks' sorted rows of k hits, and leaves the best k of each in every rank's `hits`.
  void merge_best(std::vector<Hit>& hits, std::int64_t k) const {
    constexpr std::int64_t hits_at_once = 1 << 16;
    constexpr int words_each = sizeof(Hit) / sizeof(std::uint64_t);
    const auto size = static_cast<std::int64_t>(hits.size());
    const std::int64_t step = std::min(std::max<std::int64_t>(hits_at_once / k, 1) * k, size);
    std::vector<Hit> all;
    std::vector<Hit> merged;
    mpi::together(communicator, [&] {
      all.resize(step * count);
      merged.resize(2 * k);
    });
    for (std::int64_t first = 0; first < size; first += step) {
      const std::int64_t length = std::min(step, size - first);
      const auto words = static_cast<int>(length * words_each);
      MPI_Allgather(&hits[first], words, MPI_UINT64_T, all.data(), words, MPI_UINT64_T,
                    communicator);
      for (std::int64_t row = 0; row < length; row += k) {
        Hit* const best = &hits[first + row];
        std::copy_n(&all[row], k, best);
        for (int rank = 1; rank < count; ++rank) {
          const Hit* const theirs = &all[rank * length + row];
          std::merge(best, best + k, theirs, theirs + k, merged.begin());
          std::copy_n(merged.begin(), k, best);
        }
      }
    }
  }

  /// Merges the ranks' sorted lists, for every rank.
  HitLists merge_all(const HitLists& lists) const {
    std::vector<std::size_t> own_sizes;
    std::vector<Hit> own_hits;
    mpi::together(communicator, [&] {
      for (const std::vector<Hit>& list : lists) {
        own_sizes.push_back(list.size());
        own_hits.insert(own_hits.end(), list.begin(), list.end());
      }
    });
    HitLists merged(lists.size());
    for (int root = 0; root < count; ++root) {
      const std::vector<std::size_t> sizes = from(root, own_sizes);
      const std::vector<Hit> hits = from(root, own_hits);
      mpi::together(communicator, [&] {
        const Hit* next = hits.data();
        for (std::size_t query = 0; query < merged.size(); next += sizes[query++]) {
          std::vector<Hit>& list = merged[query];
          const auto middle = list.insert(list.end(), next, next + sizes[query]);
          std::inplace_merge(list.begin(), middle, list.end());
        }
      });
    }
    return merged;
  }
};

}  // namespace isokern::detail::search
