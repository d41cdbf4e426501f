#pragma once

#include <cstdint>

#include "backends/math.hpp"
#include "isokern/detail/array.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail {

/// A dense row-major matrix that has no memory yet.
template <class T>
Matrix<T> unplaced(std::int64_t rows, std::int64_t columns) {
  return {nullptr, rows, columns, columns, 1};
}

/// Points each row-major matrix at a part of the workspace of its own.
template <class Space, class... T>
void divide_workspace(const Space& exec, Workspace<Space>& workspace, Matrix<T>&... parts) {
  constexpr std::int64_t alignment = 256;
  const auto bytes_of = [](const auto& part) {
    const auto bytes = static_cast<std::int64_t>(part.rows * part.row_stride * sizeof(*part.data));
    return backend::divide_up(bytes, alignment) * alignment;
  };
  auto* next = static_cast<unsigned char*>(workspace.reserve(exec, (bytes_of(parts) + ...)));
  ((parts.data = reinterpret_cast<T*>(next), next += bytes_of(parts)), ...);
}

}  // namespace isokern::detail
