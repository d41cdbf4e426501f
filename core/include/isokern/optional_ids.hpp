#pragma once

#include <cstdint>

#include "isokern/detail/optional_view.hpp"

namespace isokern {

/// A list of ids that may be left out. Assign it a rank-1 View of std::int64_t. It is true once it
/// has one.
template <class Space = ExecutionSpace>
class OptionalIds : public detail::OptionalView<const std::int64_t> {
 public:
  OptionalIds() = default;

  template <class Data, class... Properties>
  OptionalIds(const Kokkos::View<Data, Properties...>& view)
      : detail::OptionalView<const std::int64_t>(
            view, as_column(detail::as_vector<const std::int64_t, Space>(view))) {}

 private:
  static detail::Matrix<const std::int64_t> as_column(
      const detail::Vector<const std::int64_t>& ids) {
    return {ids.data, ids.size, 1, ids.stride, 1};
  }
};

}  // namespace isokern
