// Builds and searches saved indexes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "isokern/io/index_file.hpp"

namespace isokern::jobs {

/// Is told a step, such as "loading", and the fraction of it that is done.
using StepListener = std::function<void(const char*, double)>;

/// Saves the items of `old`, unless that is null, and then `items`. Returns the new file's shape.
template <class T>
io::IndexShape save_items(const io::Destination& file, const io::IndexReader* old,
                          const HostGaussians<T>& items, std::int64_t dimension,
                          const StepListener& listener = {});

template <class T>
struct SearchRequest {
  HostGaussians<T> queries;
  std::int64_t k = 1;
  Score score = Score::overlap;
  /// A flag for each id, or nothing if all may be found.
  std::vector<std::uint8_t> allowed{};
  /// Whether every rank of MPI_COMM_WORLD makes this call, and takes a part of the file.
  bool is_sharded = false;
  StepListener listener{};
};

/// Queries x k, row-major.
template <class T>
struct SearchResults {
  std::vector<T> scores;
  std::vector<std::int64_t> ids;
};

/// T must be the file's type.
template <class T>
SearchResults<T> search_saved(const io::IndexReader& saved, const SearchRequest<T>& request);

}  // namespace isokern::jobs
