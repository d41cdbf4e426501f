// Images for the smoothing cases, made on the device.
#pragma once

#include <cmath>
#include <cstdint>

#include "perf/data.hpp"

namespace isokern::perf {

/// A galaxy cluster on a faint sky.
struct Sky {
  static constexpr double faint = 0.05;
  static constexpr double peak = 20;
  static constexpr double core_radius = 100;

  std::int64_t rows;
  std::int64_t columns;
  double brightness = 1;

  KOKKOS_INLINE_FUNCTION double squared_distance(std::int64_t pixel) const {
    const std::int64_t y = pixel / columns - rows / 2;
    const std::int64_t x = pixel % columns - columns / 2;
    return static_cast<double>(x * x + y * y);
  }
  KOKKOS_INLINE_FUNCTION double mean(std::int64_t pixel) const {
    return brightness *
           (faint +
            peak / std::pow(1 + squared_distance(pixel) / (core_radius * core_radius), 1.5));
  }

  /// With so many counts a pixel over the whole image.
  static Sky with_mean(std::int64_t rows, std::int64_t columns, double counts);
};

/// Poisson counts. Above some hundreds a pixel, their noise is only of the right size.
Floats random_cluster(const Sky& sky);

/// The first `size` pixels of a map that falls from `centre` to half of that in the corners.
Floats vignetting(const Sky& sky, std::int64_t size, float centre);

}  // namespace isokern::perf
