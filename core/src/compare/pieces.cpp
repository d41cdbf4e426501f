#include "core/src/compare/pieces.hpp"

#include <algorithm>

namespace isokern::detail::compare {
namespace {

using Side = Field<const void>;

Side row_major_indices(Shape shape) {
  std::int64_t stride = 1;
  for (int d = shape.rank - 1; d >= 0; --d) {
    shape.strides[d] = stride;
    stride *= shape.extents[d];
  }
  return {nullptr, 0, shape};
}

const void* address_of(const Side& side, std::int64_t point) {
  return static_cast<const char*>(side.data) + side.offset(point) * side.element_bytes;
}

}  // namespace

std::vector<Piece> pieces_of(const Comparison& comparison, bool needs_indices) {
  const Side& actual = comparison.actual;
  const Side& expected = comparison.expected;
  const Side indices = needs_indices ? row_major_indices(actual.shape) : actual;
  const std::int64_t wide = std::max(actual.block_width, expected.block_width);
  if (wide == 0)
    return {
        {actual.data, expected.data, sorted_axes(actual.shape, expected.shape, indices.shape), 0}};

  // Points go by wide blocks, narrow blocks within those, and places within those.
  const std::int64_t lesser = std::min(actual.block_width, expected.block_width);
  const std::int64_t narrow = lesser == 0 ? wide : lesser;
  const std::int64_t points = actual.shape.extents[0];
  std::vector<Piece> pieces;
  std::int64_t first = 0;
  const auto add_piece = [&](std::int64_t wide_blocks, std::int64_t narrow_blocks,
                             std::int64_t places) {
    if (wide_blocks * narrow_blocks * places == 0) return;
    const auto shape_of = [&](const Side& side) {
      return Shape{4,
                   {wide_blocks, narrow_blocks, places, side.shape.extents[1]},
                   {side.offset(wide), side.offset(narrow), side.offset(1), side.shape.strides[1]}};
    };
    pieces.push_back({address_of(actual, first), address_of(expected, first),
                      sorted_axes(shape_of(actual), shape_of(expected), shape_of(indices)),
                      indices.offset(first)});
    first += wide_blocks * narrow_blocks * places;
  };
  add_piece(points / wide, wide / narrow, narrow);
  add_piece(1, points % wide / narrow, narrow);
  add_piece(1, 1, points % narrow);
  return pieces;
}

}  // namespace isokern::detail::compare
