#pragma once

#include <cstdint>

#include "core/src/search/index/item_store.hpp"
#include "isokern/progress.hpp"

namespace isokern::detail::search {

/// One call's queries against an index's items. All but the queries' values have been checked.
template <class Space, class T>
struct Searcher {
  const Space& exec;
  const Call& call;
  const ItemStore<Space, T>& store;
  const Batch<T>& queries;
  Score score;
  Matrix<const std::uint8_t> allowed;
  Workspace<Space>& workspace;
  std::size_t workspace_limit;
  const ProgressListener& listener;

  void write_all(const Matrix<T>& scores) const;
  void write_best(const Matrix<T>& scores, const Matrix<std::int64_t>& ids) const;
};

}  // namespace isokern::detail::search
