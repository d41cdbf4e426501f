#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "tests/reference/grid.hpp"

namespace reference {

struct Smoothed {
  Grid out;
  Grid radius;
  Grid norm;
  /// The largest |image / norm| under each pixel's kernel, which the error of `out` is relative to.
  Grid largest_share;
};

/// Calls visit(y, x) for the valid pixels of a box.
template <class Visit>
void for_box(const Grid& image, std::int64_t row, std::int64_t column, double radius,
             const Visit& visit) {
  const auto half = static_cast<std::int64_t>(radius);
  for (auto y = std::max<std::int64_t>(row - half, 0); y <= std::min(row + half, image.rows - 1);
       ++y) {
    for (auto x = std::max<std::int64_t>(column - half, 0);
         x <= std::min(column + half, image.columns - 1); ++x) {
      if (!std::isnan(image(y, x))) visit(y, x);
    }
  }
}

inline Smoothed smooth(const Grid& image, double counts, const std::vector<double>& radii,
                       bool drop) {
  const Grid blank(image.rows, image.columns, NAN);
  Smoothed result{blank, blank, blank, blank};
  const auto for_valid = [&](const auto& visit) {
    for_box(image, 0, 0, static_cast<double>(image.rows + image.columns), visit);
  };
  const auto is_dropped = [&](std::int64_t row, std::int64_t column, double radius) {
    const auto margin = std::min({row, column, image.rows - 1 - row, image.columns - 1 - column});
    return drop && static_cast<std::int64_t>(radius) > margin;
  };

  Grid weight(image.rows, image.columns);
  for_valid([&](auto row, auto column) {
    result.norm(row, column) = 0;
    for (const double radius : radii) {
      double sum = 0;
      double valid = 0;
      for_box(image, row, column, radius, [&](auto y, auto x) {
        sum += image(y, x);
        valid += 1;
      });
      result.radius(row, column) = radius;
      weight(row, column) = is_dropped(row, column, radius) ? 0 : 1 / valid;
      if (sum >= counts && !is_dropped(row, column, radius)) break;
    }
  });
  for_valid([&](auto row, auto column) {
    for_box(image, row, column, result.radius(row, column),
            [&](auto y, auto x) { result.norm(y, x) += weight(row, column); });
  });
  for_valid([&](auto row, auto column) {
    double sum = 0;
    double largest = 0;
    for_box(image, row, column, result.radius(row, column), [&](auto y, auto x) {
      const double share = image(y, x) / (result.norm(y, x) == 0 ? 1 : result.norm(y, x));
      sum += share;
      largest = std::max(largest, std::abs(share));
    });
    result.out(row, column) = sum * weight(row, column);
    result.largest_share(row, column) = largest;
  });
  return result;
}

}  // namespace reference
