// These cannot be inline: under nvcc, a KOKKOS_LAMBDA that two files share may crash.
#include "perf/cases/skies.hpp"

namespace isokern::perf {

Sky Sky::with_mean(std::int64_t rows, std::int64_t columns, double counts) {
  const Sky usual{rows, columns};
  const double total = sum_of(
      rows * columns, KOKKOS_LAMBDA(std::int64_t i) { return usual.mean(i); });
  return {rows, columns, counts * static_cast<double>(rows * columns) / total};
}

Floats random_cluster(const Sky& sky) {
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

Floats vignetting(const Sky& sky, std::int64_t size, float centre) {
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
