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
  static Sky with_mean(std::int64_t rows, std::int64_t columns, double counts) {
    const Sky usual{rows, columns};
    const double total = sum_of(
        rows * columns, KOKKOS_LAMBDA(std::int64_t i) { return usual.mean(i); });
    return {rows, columns, counts * static_cast<double>(rows * columns) / total};
  }
};

/// Poisson counts. Above some hundreds a pixel, their noise is only of the right size.
inline Floats random_cluster(const Sky& sky) {
  Floats buffer(sky.rows * sky.columns);
  float* pixels = buffer.data();
  for_all(
      sky.rows * sky.columns, KOKKOS_LAMBDA(std::int64_t i) {
        const double mean = sky.mean(i);
        double left = random_unit(1, i);
        int count = 0;
        if (mean > 500) {
          count = static_cast<int>(mean + (left - 0.5) * std::sqrt(12 * mean));
        } else {
          for (double chance = std::exp(-mean); left >= chance; chance *= mean / ++count)
            left -= chance;
        }
        pixels[i] = static_cast<float>(count);
      });
  return buffer;
}

/// The first `size` pixels of a map that falls from `centre` to half of that in the corners.
inline Floats vignetting(const Sky& sky, std::int64_t size, float centre) {
  Floats buffer(size);
  float* pixels = buffer.data();
  for_all(
      size, KOKKOS_LAMBDA(std::int64_t i) {
        pixels[i] =
            centre * static_cast<float>(1 - sky.squared_distance(i) / sky.squared_distance(0) / 2);
      });
  return buffer;
}

}  // namespace isokern::perf
