#pragma once

#include <cstdint>

#include "core/src/search/screen/code_cache.hpp"
#include "isokern/index_base.hpp"

namespace isokern::detail::search {

/// One call's queries against an index's items. All but the queries' values have been checked.
template <class Space, class T>
struct Searcher {
  const Space& exec;
  const Call& call;
  const ItemStore<Space, T>& store;
  CodeCache<Space, T>& cache;
  const Batch<T>& queries;
  FormulaId formula;
  /// A bit for each row, or null if all may be found.
  const std::uint64_t* allowed;
  Workspace<Space>& workspace;
  std::size_t workspace_limit;
  const ProgressListener& listener;

  void write_all(const Matrix<T>& scores) const;
  void write_best(const Results<T>& results) const;
  /// Those whose reported score is better than the threshold, in order.
  HitLists find_beyond(T threshold) const;
};

}  // namespace isokern::detail::search
