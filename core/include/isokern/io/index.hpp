// Saves and loads a GaussianIndex. The host holds a few megabytes of it at a time.
#pragma once

#include "isokern/gaussian_index.hpp"
#include "isokern/io/index_file.hpp"

namespace isokern::io {

template <class T, class Space>
void save_index(const std::filesystem::path& file, const GaussianIndex<T, Space>& index,
                const ProgressListener& listener = {}) {
  write_index<T>(
      file, {index.size(), index.dimension(), index.variances()},
      [&](std::int64_t first, std::int64_t count) {
        if (listener)
          listener(static_cast<double>(first + count) / static_cast<double>(index.size()));
        return index.copy_to_host(first, count);
      });
}

/// One of so many equal parts of a file's items, counted from 0.
struct Part {
  int index = 0;
  int count = 1;
};

/// Adds a file's items to an index that may have any options. If that fails, it is as it was.
template <class T, class Space>
void add_saved(const IndexReader& saved, GaussianIndex<T, Space>& index, Part part = {},
               const ProgressListener& listener = {}) {
  const IndexShape& shape = saved.shape();
  if (shape.dimension != index.dimension() || part.index < 0 || part.index >= part.count) {
    throw Error("isokern::io::add_saved: got part " + std::to_string(part.index) + " of " +
                std::to_string(part.count) + " in dimension " + std::to_string(shape.dimension) +
                "; expected a part that exists, in dimension " + std::to_string(index.dimension()));
  }
  const auto start_of = [&](std::int64_t n) {
    return shape.size / part.count * n + shape.size % part.count * n / part.count;
  };
  const std::int64_t count = start_of(part.index + 1) - start_of(part.index);
  const std::int64_t old_size = index.size();
  index.reserve(old_size + count);
  try {
    saved.read<T>(start_of(part.index), count, [&](const HostGaussians<T>& items) {
      index.add(items);
      if (listener)
        listener(static_cast<double>(index.size() - old_size) / static_cast<double>(count));
    });
  } catch (...) {
    index.truncate(old_size);
    throw;
  }
}

/// T must be the type that was saved; IndexReader::holds_doubles tells it.
template <class T, class Space>
GaussianIndex<T, Space> load_index(const Space& exec, const std::filesystem::path& file,
                                   const ProgressListener& listener = {}) {
  const IndexReader saved(file);
  GaussianIndex<T, Space> index(exec, saved.shape().dimension,
                                GaussianIndexOptions{saved.shape().variances});
  add_saved(saved, index, Part(), listener);
  return index;
}

}  // namespace isokern::io
