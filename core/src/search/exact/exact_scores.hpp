// The one kernel that gives an index's scores, so that an item and a query get the same bits
// however they came to meet.
#pragma once

#include "core/src/search/select/query_group.hpp"

namespace isokern::detail::search {

enum class ScoringTask {
  write_all,  ///< Every item's score goes to the caller.
  sift,       ///< Items of the range that beat the threshold are found.
  rescore,    ///< The same for the items that were proposed, or chosen.
};

template <class T>
struct ScoringJob {
  ScoringTask task;
  Rows<T> items;
  const std::int64_t* ids;
  QueryGroup queries;
  ItemRange range;
  /// About how many items each query has to rescore.
  std::int64_t expected = 0;
  /// Queries x items.
  Matrix<T> scores{};
};

template <class Space, class T>
void score_exactly(const Space& exec, const ScoringJob<T>& job);

}  // namespace isokern::detail::search
