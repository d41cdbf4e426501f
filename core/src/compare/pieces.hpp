// Cuts a comparison into pieces that strides describe. Views make one, and an Aosoa up to three.
#pragma once

#include <cstdint>
#include <vector>

#include "core/src/common/tiling.hpp"
#include "isokern/compare.hpp"

namespace isokern::detail::compare {

struct Piece {
  const void* actual;
  const void* expected;
  /// Those of `actual`, of `expected`, and of the elements' row-major indices.
  Axes axes;
  std::int64_t first_index;
};

/// The arrays must have one shape. Without `needs_indices` those mean nothing, and more axes merge.
std::vector<Piece> pieces_of(const Comparison& comparison, bool needs_indices);

}  // namespace isokern::detail::compare
