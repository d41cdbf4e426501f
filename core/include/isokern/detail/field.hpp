// What the compiled kernels see of a View or an Aosoa whose element type does not matter to them.
#pragma once

#include <cstdint>
#include <type_traits>

#include "isokern/aosoa.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail {

/// `Void` is void or const void.
template <class Void>
struct Field {
  Void* data = nullptr;
  int element_bytes = 0;
  /// For an Aosoa: points x components, with the strides within a block.
  Shape shape;
  /// 0 for a View.
  std::int64_t block_width = 0;

  /// The elements before entry `first` of dimension 0.
  std::int64_t offset(std::int64_t first) const {
    if (block_width == 0) return first * shape.strides[0];
    return first / block_width * block_width * shape.extents[1] + first % block_width;
  }
};

template <class T>
using FieldOf = Field<std::conditional_t<std::is_const_v<T>, const void, void>>;

template <class T, class Space, class View>
FieldOf<T> as_field(const View& view) {
  const Array<T> array = as_array<T, Space>(view);
  return {array.data, sizeof(T), array.shape};
}

template <class T, class Space, class Value, class MemorySpace>
FieldOf<T> as_field(const Aosoa<Value, MemorySpace>& blocks) {
  return {as_array<T, Space>(blocks.storage()).data,
          sizeof(T),
          {2, {blocks.size(), blocks.components()}, {1, blocks.width()}},
          blocks.width()};
}

}  // namespace isokern::detail
