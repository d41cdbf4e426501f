// Terms that make sums hard.
#pragma once

#include <cmath>
#include <limits>
#include <vector>

#include "tests/support/placed.hpp"

namespace test {

/// Of either sign and with full mantissas, below 2^e for e from `lowest` to `highest`.
template <class T>
std::vector<T> random_terms(Random& random, int64_t count, int lowest, int highest) {
  std::vector<T> terms(count);
  for (T& term : terms) {
    const double mantissa = random.real(0.5, 0.9999);
    const auto exponent = static_cast<int>(lowest + random.below(highest - lowest + 1));
    term = static_cast<T>(std::ldexp(random.below(2) == 0 ? mantissa : -mantissa, exponent));
  }
  return terms;
}

template <class T>
inline constexpr int lowest_exponent =
    std::numeric_limits<T>::min_exponent - std::numeric_limits<T>::digits;
template <class T>
inline constexpr int highest_exponent = std::numeric_limits<T>::max_exponent;

/// A random order of 0 to count - 1.
inline std::vector<int> permutation(Random& random, int64_t count) {
  std::vector<int> order(count);
  for (int i = 0; i < count; ++i) {
    order[i] = i;
    std::swap(order[i], order[random.below(i + 1)]);
  }
  return order;
}

}  // namespace test
