#pragma once

#include "isokern/detail/optional_view.hpp"

namespace isokern {

/// An argument that may be left out. Assign it a rank-2 View of any layout. It is true once it has
/// one.
template <class T, class Space = ExecutionSpace>
class OptionalMatrix : public detail::OptionalView<T> {
 public:
  OptionalMatrix() = default;

  template <class Data, class... Properties>
  OptionalMatrix(const Kokkos::View<Data, Properties...>& view)
      : detail::OptionalView<T>(view, detail::as_matrix<T, Space>(view)) {}
};

}  // namespace isokern
