// Saves and loads a GaussianIndex. The host holds a few megabytes of it at a time. Link
// isokern::io and isokern::isokern.
#pragma once

#include "isokern/gaussian_index.hpp"
#include "isokern/io/index_file.hpp"

namespace isokern::io {

/// Replaces `file` in one step, and tells `listener`, if any, how far it has come.
template <class T, class Space>
void save_index(const Destination& file, const GaussianIndex<T, Space>& index,
                const ProgressListener& listener = {}) {
  detail::write_index<T>(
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

/// Adds a file's items to an index, which must be diagonal if they are. If that fails, the index
/// is as it was.
template <class T, class Space>
void add_saved(const IndexReader& saved, GaussianIndex<T, Space>& index, Part part = {},
               const ProgressListener& listener = {}) {
  const IndexShape& shape = saved.shape();
  constexpr const char* function = "isokern::io::add_saved";
  if (shape.dimension != index.dimension()) {
    throw Error(function, "saved",
                " has dimension " + std::to_string(shape.dimension) + "; expected the index's, " +
                    std::to_string(index.dimension()));
  }
  if (part.index < 0 || part.index >= part.count) {
    throw Error(function, "part",
                " is number " + std::to_string(part.index) + " of " + std::to_string(part.count) +
                    "; expected one that exists, counting from 0");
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
  if (part.count > 1)
    isokern::detail::search::LoadedPart::all_of(index).push_back(
        {saved.fingerprint(), part.index, part.count});
}

/// T must be the type that was saved; IndexReader::holds_doubles tells it. The index is diagonal if
/// the file or the options are.
template <class T, class Space>
GaussianIndex<T, Space> load_index(const Space& exec, const std::filesystem::path& file,
                                   GaussianIndexOptions options = {},
                                   const ProgressListener& listener = {}) {
  const IndexReader saved(file);
  if (saved.shape().variances == Variances::diagonal) options.variances = Variances::diagonal;
  GaussianIndex<T, Space> index(exec, saved.shape().dimension, options);
  add_saved(saved, index, Part(), listener);
  return index;
}

}  // namespace isokern::io
