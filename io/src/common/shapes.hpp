// How much an array of a given shape holds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "isokern/io/host_array.hpp"

namespace isokern::io::detail {

/// Nothing if the product overflows. Zeros aside, so that strides cannot overflow either.
inline std::optional<std::int64_t> data_bytes(const std::vector<std::int64_t>& shape,
                                              std::int64_t element_bytes) {
  std::int64_t bytes = element_bytes;
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, std::max<std::int64_t>(extent, 1), &bytes))
      return std::nullopt;
  }
  return std::count(shape.begin(), shape.end(), 0) > 0 ? 0 : bytes;
}

inline std::int64_t value_count(const HostArray& array) {
  return std::visit([](const auto& values) { return static_cast<std::int64_t>(values.size()); },
                    array.values);
}

/// A caller fills in an array's shape and values apart, so they may disagree.
inline bool fills_its_shape(const HostArray& array) {
  return data_bytes(array.shape, 1) == value_count(array);
}

}  // namespace isokern::io::detail
