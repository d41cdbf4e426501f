#pragma once

#include <optional>

#include "isokern/detail/array.hpp"

namespace isokern {

/// An argument that may be left out. Assign it a rank-2 View of any layout. It does not keep the
/// View's memory alive.
template <class T, class Space = ExecutionSpace>
class OptionalMatrix : public std::optional<detail::Matrix<T>> {
 public:
  OptionalMatrix() = default;

  template <class Data, class... Properties>
  OptionalMatrix(const Kokkos::View<Data, Properties...>& view)
      : std::optional<detail::Matrix<T>>(detail::as_matrix<T, Space>(view)) {}
};

}  // namespace isokern
