#include "perf/cases/points.hpp"

namespace isokern::perf {
namespace {

void generate(const PlainPoints& points, std::int64_t size, std::uint64_t seed) {
  for_all(
      size, KOKKOS_LAMBDA(std::int64_t i) {
        for (int c = 0; c < xyz; ++c) points(i, c) = TestPoints::value(seed, i, c);
      });
}

/// Whether a point is the unit vector of the one generated there.
KOKKOS_INLINE_FUNCTION bool is_unit_of(const PlainPoints& points, std::int64_t point,
                                       std::uint64_t seed) {
  double square = 0;
  for (int c = 0; c < xyz; ++c)
    square += double{TestPoints::value(seed, point, c)} * TestPoints::value(seed, point, c);
  bool is_close = true;
  for (int c = 0; c < xyz; ++c) {
    // Normalising again and again lets a few roundings add up.
    is_close = is_close && std::fabs(points(point, c) -
                                     TestPoints::value(seed, point, c) / std::sqrt(square)) < 1e-5;
  }
  return is_close;
}

}  // namespace

TestPoints::TestPoints(Arrangement arrangement, std::int64_t size, std::uint64_t seed)
    : arrangement_(arrangement), size_(size) {
  plain_.slots = arrangement == Arrangement::padded ? xyz + 1 : xyz;
  plain_.width = arrangement == Arrangement::soa     ? size
                 : arrangement == Arrangement::aosoa ? block_width
                                                     : 1;
  buffer_ = Floats((size + block_width) * plain_.slots);
  plain_.data = buffer_.data();
  generate(plain_, size, seed);
}

bool are_generated(PlainPoints points, std::int64_t size, std::uint64_t seed) {
  return sum_of(
             size * xyz, KOKKOS_LAMBDA(std::int64_t i) {
               const auto component = static_cast<int>(i % xyz);
               return points(i / xyz, component) != TestPoints::value(seed, i / xyz, component);
             }) == 0;
}

bool are_generated_units(PlainPoints points, std::int64_t size, std::uint64_t seed) {
  return sum_of(
             size, KOKKOS_LAMBDA(std::int64_t i) { return !is_unit_of(points, i, seed); }) == 0;
}

bool are_generated_sums(const ComponentSums<float>& sums, std::int64_t size, std::uint64_t seed) {
  for (int c = 0; c < xyz; ++c) {
    const double exact = sum_of(
        size, KOKKOS_LAMBDA(std::int64_t i) { return TestPoints::value(seed, i, c); });
    if (!sums_agree(sums[c], exact)) return false;
  }
  return true;
}

}  // namespace isokern::perf
