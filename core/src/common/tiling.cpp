#include "core/src/common/tiling.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

namespace isokern::detail {
namespace {

using Shapes = std::array<const Shape*, Axes::arrays>;

bool continues(const Axes& axes, int axis, const Shapes& shapes, int d) {
  for (int a = 0; a < Axes::arrays; ++a) {
    if (shapes[a]->strides[d] != axes.strides[a].along[axis] * axes.extents[axis]) return false;
  }
  return true;
}

}  // namespace

void Axes::swap(int a, int b) {
  std::swap(extents[a], extents[b]);
  for (Strides& of_array : strides) std::swap(of_array.along[a], of_array.along[b]);
}

std::array<int, max_rank> by_rising_stride(const Shape& shape) {
  std::array<int, max_rank> order{};
  for (int d = 0; d < shape.rank; ++d) {
    int place = 0;
    for (int other = 0; other < shape.rank; ++other)
      place += std::pair(shape.strides[other], other) < std::pair(shape.strides[d], d) ? 1 : 0;
    order[place] = d;
  }
  return order;
}

Axes sorted_axes(const Shape& first, const Shape& second, const Shape& third) {
  const Shapes shapes{&first, &second, &third};
  Axes axes{};
  std::fill_n(axes.extents, max_rank, 1);
  int used = 0;
  const auto order = by_rising_stride(first);
  for (int place = 0; place < first.rank; ++place) {
    const int d = order[place];
    if (first.extents[d] == 1) continue;
    if (used > 0 && continues(axes, used - 1, shapes, d)) {
      axes.extents[used - 1] *= first.extents[d];
      continue;
    }
    axes.extents[used] = first.extents[d];
    for (int a = 0; a < Axes::arrays; ++a) axes.strides[a].along[used] = shapes[a]->strides[d];
    ++used;
  }

  if (axes.extents[0] < shortest_useful_row) {
    const auto longest = std::max_element(axes.extents, axes.extents + max_rank) - axes.extents;
    for (auto d = static_cast<int>(longest); d > 0; --d) axes.swap(d, d - 1);
  }
  return axes;
}

Tiling::Tiling(const Axes& axes, std::int64_t columns, std::int64_t rows, std::int64_t band)
    : axes_(axes),
      columns_(columns),
      rows_(rows),
      band_(
          std::max<std::int64_t>(1, std::min(band, backend::divide_up(axes.extents[0], columns)))),
      bands_(backend::divide_up(axes.extents[0], columns * band_)),
      down_(backend::divide_up(axes.extents[1], rows)),
      warps_(std::accumulate(axes.extents + 2, axes.extents + max_rank, band_ * bands_ * down_,
                             std::multiplies<>())),
      is_one_row_(warps_ == band_) {}

Tiling Tiling::of_rows(const Axes& axes, std::int64_t columns) {
  // Rows that share cache lines are walked together, or each line would be fetched once a row.
  const auto rows_interleave = [&](const Strides& strides) {
    return axes.extents[1] > 1 && strides.along[1] < strides.along[0];
  };
  const bool together = rows_interleave(axes.strides[0]) || rows_interleave(axes.strides[1]);
  return {axes, columns, 1, together ? 1 : backend::largest<std::int64_t>};
}

}  // namespace isokern::detail
