// Saves an index that is spread over MPI ranks as one file, and loads one. Link isokern::io and
// isokern::mpi.
#pragma once

#include "isokern/io/index.hpp"
#include "isokern/mpi/sharded_index.hpp"

namespace isokern::io {
namespace detail {

template <class T, class Sharded>
void save_shards(const Destination& file, const Sharded& index, const ProgressListener& listener) {
  index.gather([&](const typename Sharded::Fetch& fetch) {
    write_index<T>(file, shape_of(index), fetch, listener);
  });
}

}  // namespace detail

/// Every rank must call. Rank 0 writes the file, and only its `listener` is told.
template <class T, class Space>
void save_index(const Destination& file, const mpi::ShardedIndex<T, Space>& index,
                const ProgressListener& listener = {}) {
  detail::save_shards<T>(file, index, listener);
}

template <class T, class Space>
void save_index(const Destination& file, const mpi::ShardedVectorIndex<T, Space>& index,
                const ProgressListener& listener = {}) {
  detail::save_shards<T>(file, index, listener);
}

/// Every rank must call, and reads only its own part of the file.
template <class Index, class T, class Space>
void add_saved(const std::filesystem::path& file, mpi::ShardedBase<Index, T, Space>& index,
               const ProgressListener& listener = {}) {
  index.extend([&](Index& shard) {
    add_saved(IndexReader(file), shard, {index.rank(), index.ranks()}, listener);
  });
}

}  // namespace isokern::io
