#include "tests/support/placed.hpp"

#include "core/src/common/random.hpp"

namespace test {

const Extents& awkward_sizes() {
  static const Extents sizes = [] {
    Extents all{0, 1, 2, 13, 97, 1021, 20011};
    for (int64_t width = 4; width <= 2048; width *= 2)
      all.insert(all.end(), {width - 1, width, width + 1});
    return all;
  }();
  return sizes;
}

Arrangement::Arrangement(const Extents& shape, const Placement& placement)
    : extents(shape), strides(shape.size()), offsets{placement.lead}, lead(placement.lead) {
  const auto rank = static_cast<int>(shape.size());
  int64_t stride = placement.step;
  for (int step = 0; step < rank; ++step) {
    const int d = placement.is_column_major ? step : rank - 1 - step;
    strides[d] = stride;
    stride = stride * std::max<int64_t>(shape[d], 1) + placement.padding;
  }
  span = lead + stride;
  for (int d = 0; d < rank; ++d) {
    Extents deeper;
    for (const int64_t offset : offsets) {
      for (int64_t i = 0; i < shape[d]; ++i) deeper.push_back(offset + i * strides[d]);
    }
    offsets = deeper;
  }
}

Kokkos::LayoutStride Arrangement::layout() const {
  Kokkos::LayoutStride layout;
  std::copy(extents.begin(), extents.end(), layout.dimension);
  std::copy(strides.begin(), strides.end(), layout.stride);
  return layout;
}

double Random::real(double low, double high) {
  return low + (high - low) *
                   static_cast<double>(isokern::detail::random_bits(seed_, count_++) >> 11) *
                   0x1p-53;
}

reference::Grid Random::grid(int64_t rows, int64_t columns, double low, double high) {
  reference::Grid grid(rows, columns);
  for (double& value : grid.values) value = static_cast<float>(real(low, high));
  return grid;
}

}  // namespace test
