// Inputs made on the device, and plain loops to check results there.
#pragma once

#include <cmath>
#include <cstdint>

#include "backends/kernel.hpp"
#include "backends/runtime/buffer.hpp"
#include "core/src/common/random.hpp"

namespace isokern::perf {

using detail::random_bits;
using detail::random_unit;
using Floats = backend::Buffer<float>;
using Range = Kokkos::RangePolicy<ExecutionSpace, Kokkos::IndexType<std::int64_t>>;

inline constexpr std::uint64_t first_seed = 1;
inline constexpr bool on_gpu =
    !Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible;

/// A CPU takes an eighth of a GPU's work, which is still far past its caches.
constexpr std::int64_t scaled(std::int64_t gpu_size) { return on_gpu ? gpu_size : gpu_size / 8; }

template <class Body>
void for_all(std::int64_t count, const Body& body) {
  Kokkos::parallel_for("perf::for_all", Range(0, count), body);
}

template <class Term>
struct AddTerm {
  Term term;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i, double& sum) const { sum += term(i); }
};

/// Also counts, given a condition.
template <class Term>
double sum_of(std::int64_t count, const Term& term) {
  double sum = 0;
  Kokkos::parallel_reduce("perf::sum_of", Range(0, count), AddTerm<Term>{term}, sum);
  return sum;
}

/// Element i is low + (high - low) * random_unit(seed, i).
Floats random_floats(std::int64_t count, std::uint64_t seed, float low = 0, float high = 1);

double plain_sum(const Floats& values);

/// Within a few roundings in float.
inline bool sums_agree(double found, double exact) {
  return std::abs(found - exact) <= 1e-6 * exact;
}

}  // namespace isokern::perf
