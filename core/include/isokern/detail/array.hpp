// What the compiled kernels see of a View: a pointer, extents and strides.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "isokern/execution_space.hpp"

namespace isokern::detail {

inline constexpr int max_rank = 8;

template <class T>
struct Vector {
  T* data = nullptr;
  std::int64_t size = 0;
  std::int64_t stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION T& operator[](std::int64_t i) const { return data[i * stride]; }
};

template <class T>
struct Matrix {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t row_stride = 0;
  std::int64_t column_stride = 0;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset(std::int64_t row, std::int64_t column) const {
    return row * row_stride + column * column_stride;
  }
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(std::int64_t row, std::int64_t column) const {
    return data[offset(row, column)];
  }
  Matrix transposed() const { return {data, columns, rows, column_stride, row_stride}; }

  /// Whether walking down a column is the shorter step in memory.
  KOKKOS_FORCEINLINE_FUNCTION bool is_column_major() const {
    return rows > 1 && (columns <= 1 || row_stride < column_stride);
  }
};

/// Extents and strides of any rank. Entries past the rank mean nothing.
struct Shape {
  int rank = 0;
  std::int64_t extents[max_rank] = {};
  std::int64_t strides[max_rank] = {};

  std::int64_t size() const {
    std::int64_t product = 1;
    for (int d = 0; d < rank; ++d) product *= extents[d];
    return product;
  }
  bool has_extents_of(const Shape& other) const {
    return rank == other.rank && std::equal(extents, extents + rank, other.extents);
  }
  std::vector<std::int64_t> extent_list() const { return {extents, extents + rank}; }
};

template <class T>
struct Array {
  T* data = nullptr;
  Shape shape;
};

template <class View>
using ValueOf = std::remove_const_t<typename View::value_type>;

template <class View>
inline constexpr int rank_of = static_cast<int>(View::traits::rank);

template <class T>
inline constexpr bool is_real = std::is_same_v<T, float> || std::is_same_v<T, double>;

/// Names T without letting it be deduced from this argument.
template <class T>
using Exactly = typename std::common_type<T>::type;

/// Checks that `Space` can read, or unless T is const write, a View of T. With its type
/// deduced, it is compiled at once, so its errors come first.
template <class T, class Space, class View>
constexpr auto check_view() {
  static_assert(std::is_same_v<Space, ExecutionSpace> || std::is_same_v<Space, ReferenceSpace>,
                "isokern: the first argument must be an ExecutionSpace or a ReferenceSpace");
  static_assert(Kokkos::is_view<View>::value, "isokern: expected a Kokkos::View");
  static_assert(Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible,
                "isokern: the execution space cannot reach this View's memory");
  static_assert(std::is_same_v<ValueOf<View>, std::remove_const_t<T>>,
                "isokern: the Views of one call must have the same element type");
  static_assert(std::is_const_v<T> || !std::is_const_v<typename View::value_type>,
                "isokern: an output View must not be const");
}

template <class T, class Space, class View>
Array<T> as_array(const View& view) {
  check_view<T, Space, View>();
  static_assert(rank_of<View> <= max_rank, "isokern: expected a View of rank 0 to 8");
  Array<T> array{view.data(), {}};
  array.shape.rank = rank_of<View>;
  if constexpr (rank_of<View> != 0) {
    for (int d = 0; d < rank_of<View>; ++d) {
      array.shape.extents[d] = static_cast<std::int64_t>(view.extent(d));
      array.shape.strides[d] = static_cast<std::int64_t>(view.stride(d));
    }
  }
  return array;
}

template <class T, class Space, class View>
Vector<T> as_vector(const View& view) {
  static_assert(rank_of<View> == 1, "isokern: expected a View of rank 1");
  const auto [data, shape] = as_array<T, Space>(view);
  return {data, shape.extents[0], shape.strides[0]};
}

template <class T, class Space, class View>
Matrix<T> as_matrix(const View& view) {
  static_assert(rank_of<View> == 2, "isokern: expected a View of rank 2");
  const auto [data, shape] = as_array<T, Space>(view);
  return {data, shape.extents[0], shape.extents[1], shape.strides[0], shape.strides[1]};
}

}  // namespace isokern::detail
