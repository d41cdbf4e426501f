// Adds the terms that a thread holds to a long sum. Terms of like size, which most are, are first
// summed in one or two doubles, where it is proven that nothing is rounded.
//
// Let the 2^h terms be below 2^top, and all be multiples of 2^bottom.
//  - Their partial sums are multiples of 2^bottom below 2^(top + h), so one double holds them if
//    top - bottom <= 53 - h.
//  - A sum that starts at 3 * 2^(top + h) keeps its last place u = 2^(top + h - 51). What each
//    addition rounds away is found exactly, and is at most u / 2. A second double holds the sum of
//    those if top - bottom <= 105 - 2 h.
#pragma once

#include <cmath>

#include "core/src/common/exact/long_sum.hpp"

namespace isokern::detail::exact {

/// The most terms in a batch.
inline constexpr int batch_bits = 10;

template <class T, int Lanes, int Packs>
struct Batch {
  static_assert(Lanes * Packs <= 1 << batch_bits);
  backend::Pack<T, Lanes> packs[Packs];

  /// Calls visit(lane, term) for all terms.
  template <class Visit>
  ISOKERN_INLINE void for_each(const Visit& visit) const {
    ISOKERN_UNROLL
    for (int i = 0; i < Packs; ++i) {
      ISOKERN_SIMD
      for (int lane = 0; lane < Lanes; ++lane) visit(lane, packs[i][lane]);
    }
  }

  /// A GPU cannot loop over registers, so a loop that is too long to unroll takes such a copy.
  ISOKERN_INLINE void copy_to(T (&list)[Lanes * Packs]) const {
    ISOKERN_UNROLL
    for (int i = 0; i < Lanes * Packs; ++i) list[i] = packs[i / Lanes][i % Lanes];
  }
};

ISOKERN_INLINE constexpr int bits_to_count(int count) {
  int bits = 0;
  while (1 << bits < count) ++bits;
  return bits;
}

/// Adds to a long sum, which is slow, only what a thread's own two doubles cannot hold. It must end
/// with flush().
template <class LongAdder>
struct CachingAdder : LongAdder {
  double high = 0;
  double low = 0;

  ISOKERN_INLINE void add_cached(double x) {
    constexpr double far_from_overflow = 0x1p960;
    if (std::fabs(x) < far_from_overflow) x = rounded_away(low, rounded_away(high, x));
    this->add(x);
  }

  ISOKERN_INLINE void flush() const {
    this->add(high);
    this->add(low);
  }

 private:
  /// Adds x to `sum`, and returns exactly what that lost.
  ISOKERN_INLINE static double rounded_away(double& sum, double x) {
    const double before = sum;
    sum += x;
    const double taken = sum - before;
    return (before - (sum - taken)) + (x - taken);
  }
};

/// The greatest magnitude, and just under the least that is not zero. NaNs may be passed over.
template <class T>
struct Extremes {
  T greatest = 0;
  T least = backend::infinity<T>;
};

template <class T, int Lanes, int Packs>
ISOKERN_INLINE Extremes<T> extremes_of(const Batch<T, Lanes, Packs>& batch) {
  using Bits = backend::BitsOf<T>;
  // Magnitudes are ordered like their bits. The least of 32-bit integers takes one instruction.
  using Ordered = std::conditional_t<sizeof(T) == sizeof(float), Bits, T>;
  backend::Pack<T, Lanes> greatest{};
  auto least = backend::broadcast<Lanes>(backend::bit_cast<Ordered>(backend::infinity<T>));
  batch.for_each([&](int lane, T term) {
    greatest[lane] = backend::max(std::fabs(term), greatest[lane]);
    // Just below 0 in bits is a NaN, or the greatest integer. That spares a test for zero.
    const auto below = backend::bit_cast<Ordered>(backend::bit_cast<Bits>(std::fabs(term)) - 1);
    least[lane] = below < least[lane] ? below : least[lane];
  });
  return {backend::lane_max(greatest), backend::bit_cast<T>(backend::lane_min(least))};
}

/// No term may have more than `Digits` significant bits.
template <int Digits, class T, int Lanes, int Packs, class Adder>
ISOKERN_INLINE void add_batch(const Batch<T, Lanes, Packs>& batch, Adder& adder) {
  constexpr int h = bits_to_count(Lanes * Packs);
  const Extremes<T> extremes = extremes_of(batch);
  const int top = backend::Binade<T>::exponent(extremes.greatest) + 1;
  const int span = top - (backend::Binade<T>::exponent(extremes.least) + 1 - Digits);
  const bool is_finite =
      backend::is_finite(extremes.greatest) && top + h + 2 < end_exponent<double>;

  // The sum is a pass of its own. Were it in the first, a GPU would keep every term as a double for
  // the second branch, and run out of registers.
  backend::Pack<double, Lanes> low{};
  if (Digits <= 53 - h && is_finite && span <= 53 - h) {
    batch.for_each([&](int lane, double term) { low[lane] += term; });
  } else if (is_finite && span <= 105 - 2 * h) {
    const double start = 3 * backend::power_of_two<double>(top + h);
    auto high = backend::broadcast<Lanes>(start);
    batch.for_each([&](int lane, double term) {
      const double next = high[lane] + term;
      low[lane] += term - (next - high[lane]);
      high[lane] = next;
    });
    high += backend::broadcast<Lanes>(-start);
    adder.add_cached(backend::lane_sum(high));
  } else {
    T terms[Lanes * Packs];
    batch.copy_to(terms);
    ISOKERN_NO_UNROLL
    for (const T term : terms) adder.add(term);
  }
  adder.add_cached(backend::lane_sum(low));
}

/// A double holds the product of two floats.
template <int Lanes, int Packs, class Adder>
ISOKERN_INLINE void add_products(const Batch<float, Lanes, Packs>& a,
                                 const Batch<float, Lanes, Packs>& b, Adder& adder) {
  Batch<double, Lanes, Packs> products;
  ISOKERN_UNROLL
  for (int i = 0; i < Packs; ++i) {
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane)
      products.packs[i][lane] = double{a.packs[i][lane]} * b.packs[i][lane];
  }
  add_batch<2 * digits_of<float>>(products, adder);
}

/// Two doubles hold the product of two, unless it is near either end of their range.
template <int Lanes, int Packs, class Adder>
ISOKERN_INLINE void add_products(const Batch<double, Lanes, Packs>& a,
                                 const Batch<double, Lanes, Packs>& b, Adder& adder) {
  Batch<double, Lanes, Packs> high;
  Batch<double, Lanes, Packs> low;
  backend::Pack<std::uint64_t, Lanes> is_extreme{};
  ISOKERN_UNROLL
  for (int i = 0; i < Packs; ++i) {
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) {
      const double x = a.packs[i][lane];
      const double y = b.packs[i][lane];
      high.packs[i][lane] = x * y;
      low.packs[i][lane] = backend::fused_multiply_add(x, y, -(x * y));
      const bool is_tiny = (std::fabs(x * y) < 0x1p-960) & (x != 0) & (y != 0);
      is_extreme[lane] |= (is_tiny | !backend::is_finite(x * y)) ? 1 : 0;
    }
  }
  if (!backend::any_lane(is_extreme)) {
    add_batch<digits_of<double>>(high, adder);
    add_batch<digits_of<double>>(low, adder);
    return;
  }
  double xs[Lanes * Packs];
  double ys[Lanes * Packs];
  a.copy_to(xs);
  b.copy_to(ys);
  ISOKERN_NO_UNROLL
  for (int i = 0; i < Lanes * Packs; ++i) adder.add_product(xs[i], ys[i]);
}

}  // namespace isokern::detail::exact
