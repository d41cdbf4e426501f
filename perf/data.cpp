#include "perf/data.hpp"

namespace isokern::perf {

Floats random_floats(std::int64_t count, std::uint64_t seed, float low, float high) {
  Floats buffer(count);
  float* values = buffer.data();
  for_all(
      count,
      KOKKOS_LAMBDA(std::int64_t i) { values[i] = low + (high - low) * random_unit(seed, i); });
  return buffer;
}

double plain_sum(const Floats& values) {
  const float* data = values.data();
  return sum_of(
      static_cast<std::int64_t>(values.size()), KOKKOS_LAMBDA(std::int64_t i) { return data[i]; });
}

}  // namespace isokern::perf
