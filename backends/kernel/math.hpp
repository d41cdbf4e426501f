// Scalar constants and functions that compile for host and device.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "backends/kernel/compiler.hpp"

namespace isokern::backend {

// Device code may read these constants, but not call std::numeric_limits.
template <class T>
inline constexpr T largest = std::numeric_limits<T>::max();
template <class T>
inline constexpr T least_normal = std::numeric_limits<T>::min();
template <class T>
inline constexpr T least_subnormal = std::numeric_limits<T>::denorm_min();
template <class T>
inline constexpr T epsilon = std::numeric_limits<T>::epsilon();
template <class T>
inline constexpr T infinity = std::numeric_limits<T>::infinity();
template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

inline constexpr double log_two = 0.69314718055994530942;

template <class T>
ISOKERN_INLINE bool is_finite(T x) {
  return std::fabs(x) <= largest<T>;
}

template <class T>
ISOKERN_INLINE bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// Machines differ in the bits of the NaN that an operation makes.
template <class T>
ISOKERN_INLINE T with_plain_nan(T x) {
  return is_nan(x) ? not_a_number<T> : x;
}

template <class Real>
using BitsOf =
    std::conditional_t<sizeof(Real) == sizeof(std::uint32_t), std::uint32_t, std::uint64_t>;

template <class To, class From>
ISOKERN_INLINE To bit_cast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(to));
  return to;
}

/// A positive normal number as mantissa * 2^exponent, with the mantissa in [1, 2).
template <class T>
struct Binade {
  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;

  ISOKERN_INLINE static T mantissa(T x) {
    constexpr BitsOf<T> fraction = (BitsOf<T>{1} << fraction_bits) - 1;
    return bit_cast<T>((bit_cast<BitsOf<T>>(x) & fraction) | BitsOf<T>{bias} << fraction_bits);
  }
  ISOKERN_INLINE static int exponent(T x) {
    return static_cast<int>(bit_cast<BitsOf<T>>(x) >> fraction_bits) - bias;
  }
};

/// 2^exponent, which must be a normal number.
template <class T>
ISOKERN_INLINE T power_of_two(int exponent) {
  return bit_cast<T>(static_cast<BitsOf<T>>(exponent + Binade<T>::bias)
                     << Binade<T>::fraction_bits);
}

/// a * b + c, rounded once. The compiler fuses nothing by itself, so that all machines round alike.
/// A kernel that spends its time here should declare `fuses`.
template <class T>
ISOKERN_INLINE T fused_multiply_add(T a, T b, T c) {
  return std::fma(a, b, c);
}

template <class T>
ISOKERN_INLINE void add_product(T& total, T a, T b) {
  total = std::fma(a, b, total);
}

ISOKERN_INLINE constexpr std::int64_t power_of_two_from(std::int64_t least) {
  std::int64_t power = 1;
  while (power < least) power *= 2;
  return power;
}

ISOKERN_INLINE constexpr std::int64_t divide_up(std::int64_t count, std::int64_t size) {
  return (count + size - 1) / size;
}

}  // namespace isokern::backend
