#include "perf/peers/smooth_peer.hpp"

#include <algorithm>

namespace isokern::perf {

double smooth_by_definition(const std::vector<float>& image, std::int64_t side, float counts,
                            int max_radius) {
  std::vector<int> radii(image.size());
  std::vector<float> norm(image.size());
  std::vector<float> out(image.size());
  // Calls visit(index) over a box, unless it is dropped.
  const auto over_box = [&](std::int64_t row, std::int64_t column, int radius, const auto& visit) {
    if (radius > std::min({row, column, side - 1 - row, side - 1 - column})) return;
    for (std::int64_t y = row - radius; y <= row + radius; ++y) {
      for (std::int64_t x = column - radius; x <= column + radius; ++x) visit(y * side + x);
    }
  };
  const auto weight_of = [](int radius) {
    return 1 / static_cast<float>((2 * radius + 1) * (2 * radius + 1));
  };
  for (std::int64_t row = 0; row < side; ++row) {
    for (std::int64_t column = 0; column < side; ++column) {
      int radius = 0;
      for (float sum = 0; sum < counts && radius < max_radius;) {
        sum = 0;
        over_box(row, column, ++radius, [&](std::int64_t at) { sum += image[at]; });
      }
      radii[row * side + column] = radius;
      over_box(row, column, radius,
               [&, weight = weight_of(radius)](std::int64_t at) { norm[at] += weight; });
    }
  }
  for (std::int64_t row = 0; row < side; ++row) {
    for (std::int64_t column = 0; column < side; ++column) {
      const int radius = radii[row * side + column];
      float sum = 0;
      over_box(row, column, radius,
               [&](std::int64_t at) { sum += image[at] / (norm[at] == 0 ? 1 : norm[at]); });
      out[row * side + column] = sum * weight_of(radius);
    }
  }
  return out[image.size() / 2 + side / 2];
}

}  // namespace isokern::perf
