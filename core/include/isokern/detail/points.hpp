// What the compiled layout kernels see of points and of indices.
#pragma once

#include <cstdint>
#include <type_traits>

#include "isokern/aosoa.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail::layout {

inline constexpr int max_components = 4;

/// Rounded down.
inline int log2_of(std::int64_t number) {
  int bits = 0;
  while (number >> bits > 1) ++bits;
  return bits;
}

/// Points in any layout. A View is a single endless block, and plain values have one component.
template <class T>
struct Points {
  static constexpr int endless = 62;

  T* data = nullptr;
  std::int64_t size = 0;
  std::int64_t components = 1;
  std::int64_t point_stride = 1;
  std::int64_t component_stride = 0;
  int log2_width = endless;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t offset(std::int64_t point, int component) const {
    const std::int64_t in_block = point & ((std::int64_t{1} << log2_width) - 1);
    return (point - in_block) * components + in_block * point_stride + component * component_stride;
  }
  KOKKOS_FORCEINLINE_FUNCTION T& operator()(std::int64_t point, int component) const {
    return data[offset(point, component)];
  }
};

template <class T, class Space, class Data, class... Properties>
Points<T> as_points(const Kokkos::View<Data, Properties...>& view) {
  static_assert(is_real<std::remove_const_t<T>>, "isokern: expected float or double");
  if constexpr (rank_of<Kokkos::View<Data, Properties...>> == 1) {
    const Vector<T> values = as_vector<T, Space>(view);
    return {values.data, values.size, 1, values.stride};
  } else {
    const Matrix<T> points = as_matrix<T, Space>(view);
    return {points.data, points.rows, points.columns, points.row_stride, points.column_stride};
  }
}

template <class T, class Space, class Value, class MemorySpace>
Points<T> as_points(const Aosoa<Value, MemorySpace>& blocks) {
  return {as_points<T, Space>(blocks.storage()).data,
          blocks.size(),
          blocks.components(),
          1,
          blocks.width(),
          log2_of(blocks.width())};
}

/// Indices of any 32- or 64-bit integer type, which spares a kernel for each.
struct Indices {
  const void* data = nullptr;
  std::int64_t size = 0;
  std::int64_t stride = 1;
  bool is_64_bit = true;
  bool is_signed = true;

  /// Reads positions `first`, `first + step` and so on. An unsigned index past 2^63 reads as
  /// negative, so it is out of range too.
  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void read(std::int64_t first, int step,
                                        std::int64_t (&indices)[Count]) const {
    if (is_64_bit) {
      const auto* from = static_cast<const std::int64_t*>(data) + first * stride;
      for (int i = 0; i < Count; ++i) indices[i] = from[stride * step * i];
    } else {
      const auto* from = static_cast<const std::int32_t*>(data) + first * stride;
      const std::int64_t kept_bits = is_signed ? -1 : std::int64_t{UINT32_MAX};
      for (int i = 0; i < Count; ++i) indices[i] = from[stride * step * i] & kept_bits;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](std::int64_t position) const {
    std::int64_t index[1];
    read(position, 1, index);
    return index[0];
  }
};

template <class View>
using IfIndices = std::enable_if_t<std::is_integral_v<typename View::value_type>, int>;

template <class Space, class View>
Indices as_indices(const View& view) {
  using Index = ValueOf<View>;
  static_assert(std::is_integral_v<Index> && sizeof(Index) >= sizeof(std::int32_t),
                "isokern: indices must be 32- or 64-bit integers");
  const auto indices = as_vector<const Index, Space>(view);
  return {indices.data, indices.size, indices.stride, sizeof(Index) == sizeof(std::int64_t),
          std::is_signed_v<Index>};
}

}  // namespace isokern::detail::layout
