#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/detail/array.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail {

/// A dense row-major matrix that has no memory yet.
template <class T>
Matrix<T> unplaced(std::int64_t rows, std::int64_t columns) {
  return {nullptr, rows, columns, columns, 1};
}

/// What a row-major matrix takes in a workspace, where each starts on a multiple of 256 bytes.
template <class T>
std::int64_t bytes_of(const Matrix<T>& part) {
  constexpr std::int64_t alignment = 256;
  return backend::divide_up(part.rows * part.row_stride * static_cast<std::int64_t>(sizeof(T)),
                            alignment) *
         alignment;
}

/// Points each row-major matrix at a part of the workspace of its own.
template <class Space, class... T>
void divide_workspace(const Space& exec, Workspace<Space>& workspace, Matrix<T>&... parts) {
  auto* next = static_cast<unsigned char*>(workspace.reserve(exec, (bytes_of(parts) + ...)));
  ((parts.data = reinterpret_cast<T*>(next), next += bytes_of(parts)), ...);
}

}  // namespace isokern::detail
