// Builds, changes and searches saved indexes. Vectors go as the centres of HostGaussians.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "isokern/io/index_file.hpp"

namespace isokern::jobs {

/// Is told a step, such as "loading", and the fraction of it that is done.
using StepListener = std::function<void(const char*, double)>;

/// Removing comes first, so one change can replace the items of some ids.
template <class T>
struct IndexChange {
  HostGaussians<T> added{};
  std::vector<std::int64_t> removed{};
  StepListener listener{};
};

/// Saves a new index of vectors if there is a metric, and else of Gaussians. Returns its shape.
template <class T>
io::IndexShape create_index(const io::Destination& file, std::int64_t dimension,
                            std::optional<Metric> metric, IndexChange<T> change);

/// Saves `old` with a change. T must be its type.
template <class T>
io::IndexShape change_index(const io::Destination& file, const io::IndexReader& old,
                            IndexChange<T> change);

/// As the members of SearchOptions.
struct AllowedItems {
  std::optional<std::vector<std::uint8_t>> flags{};
  std::optional<std::vector<std::int64_t>> ids{};
};

template <class T>
struct SearchRequest {
  HostGaussians<T> queries;
  std::int64_t k = 1;
  /// If set, all items beyond it are found, whatever k is.
  std::optional<T> threshold{};
  /// For Gaussians. Vectors have the metric that was saved.
  Score score = Score::overlap;
  AllowedItems allowed{};
  /// Whether every rank of MPI_COMM_WORLD makes this call, and takes a part of the file.
  bool is_sharded = false;
  StepListener listener{};
};

/// T must be the file's type. Without a threshold each list has k places, and those that no item
/// fills have the id -1.
template <class T>
Matches<T> search_saved(const io::IndexReader& saved, const SearchRequest<T>& request);

}  // namespace isokern::jobs
