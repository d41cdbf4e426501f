// Saves and loads an index. The host holds a few megabytes of it at a time. Link isokern::io and
// isokern::isokern.
#pragma once

#include <utility>

#include "isokern/gaussian_index.hpp"
#include "isokern/io/index_file.hpp"
#include "isokern/vector_index.hpp"

namespace isokern::io {
namespace detail {

template <class Base, class T, class Space>
IndexShape shape_of(const isokern::detail::search::GaussianCalls<Base, T, Space>& index) {
  return {index.size(), index.dimension(),   index.variances(),
          std::nullopt, index.has_own_ids(), index.next_id()};
}

template <class Base, class T, class Space>
IndexShape shape_of(const isokern::detail::search::VectorCalls<Base, T, Space>& index) {
  return {index.size(),   index.dimension(),   Variances::isotropic,
          index.metric(), index.has_own_ids(), index.next_id()};
}

template <class T, class Index, class Add>
void add_part(const IndexReader& saved, Index& index, Part part, const ProgressListener& listener,
              const Add& add) {
  const RowSpan rows = rows_to_add(saved, shape_of(index), part);
  const std::int64_t old_size = index.size();
  index.reserve(old_size + rows.count);
  index.extend([&] {
    saved.read<T>(rows.first, rows.count, [&](const HostGaussians<T>& items) {
      add(items);
      if (listener)
        listener(static_cast<double>(index.size() - old_size) / static_cast<double>(rows.count));
    });
    const IndexShape& shape = saved.shape();
    isokern::detail::search::LoadedPart{saved.fingerprint(), part.index, part.count,
                                        shape.has_own_ids ? shape.next_id : 0}
        .note_in(index);
  });
}

}  // namespace detail

/// Replaces `file` in one step, and tells `listener`, if any, how far it has come.
template <class T, class Space>
void save_index(const Destination& file, const GaussianIndex<T, Space>& index,
                const ProgressListener& listener = {}) {
  detail::write_index<T>(
      file, detail::shape_of(index),
      [&](std::int64_t first, std::int64_t count) { return index.copy_to_host(first, count); },
      listener);
}

template <class T, class Space>
void save_index(const Destination& file, const VectorIndex<T, Space>& index,
                const ProgressListener& listener = {}) {
  const auto give = [&](std::int64_t first, std::int64_t count) {
    HostVectors<T> vectors = index.copy_to_host(first, count);
    HostGaussians<T> items{std::move(vectors.values), {}};
    items.ids = std::move(vectors.ids);
    return items;
  };
  detail::write_index<T>(file, detail::shape_of(index), give, listener);
}

/// Adds a file's items to an index, which must be diagonal if they are. They keep the ids that were
/// saved, if the index had its own, and else get the next ones. If that fails, the index is as it
/// was.
template <class T, class Space>
void add_saved(const IndexReader& saved, GaussianIndex<T, Space>& index, Part part = {},
               const ProgressListener& listener = {}) {
  detail::add_part<T>(saved, index, part, listener,
                      [&](const HostGaussians<T>& items) { index.add(items); });
}

/// The same for vectors, whatever metric they were saved with.
template <class T, class Space>
void add_saved(const IndexReader& saved, VectorIndex<T, Space>& index, Part part = {},
               const ProgressListener& listener = {}) {
  detail::add_part<T>(saved, index, part, listener, [&](const HostGaussians<T>& items) {
    index.add(HostVectors<T>{items.centres, items.ids});
  });
}

/// For Gaussians. T must be the type that was saved; IndexReader::holds_doubles tells it. The index
/// is diagonal if the file or the options are.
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

/// The same for vectors. The index has the metric that was saved.
template <class T, class Space>
VectorIndex<T, Space> load_vector_index(
    const Space& exec, const std::filesystem::path& file,
    std::size_t workspace_limit = VectorIndexOptions().workspace_limit,
    const ProgressListener& listener = {}) {
  const IndexReader saved(file);
  VectorIndex<T, Space> index(exec, saved.shape().dimension,
                              {saved.shape().metric.value_or(Metric{}), workspace_limit});
  add_saved(saved, index, Part(), listener);
  return index;
}

}  // namespace isokern::io
