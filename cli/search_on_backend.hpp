// Builds and searches saved indexes on the backend.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/ranks.hpp"
#include "isokern/io/index_file.hpp"

namespace isokern::cli {

/// Saves the items of `old`, if there is one, and then `items`.
template <class T>
io::IndexShape index_on_backend(const io::Destination& file, const io::IndexReader* old,
                                const HostGaussians<T>& items, std::int64_t dimension);

template <class T>
struct SearchRequest {
  HostGaussians<T> queries;
  std::int64_t k;
  Score score;
  /// Empty if all are.
  std::vector<std::uint8_t> allowed;
};

template <class T>
struct SearchResults {
  std::vector<T> scores;
  std::vector<std::int64_t> ids;
};

/// Every rank must call.
template <class T>
SearchResults<T> search_on_backend(const Ranks& ranks, const io::IndexReader& saved,
                                   const SearchRequest<T>& request);

}  // namespace isokern::cli
