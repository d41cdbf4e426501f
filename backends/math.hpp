// Scalar functions that compile for host and device, in one instruction where there is one.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "backends/compiler.hpp"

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

/// With a NaN argument, min and max may return either one.
template <class T>
ISOKERN_INLINE T min(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fminf(a, b);
#endif
  return a < b ? a : b;
}

template <class T>
ISOKERN_INLINE T max(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) return fmaxf(a, b);
#endif
  return a > b ? a : b;
}

template <class T>
ISOKERN_INLINE bool is_finite(T x) {
  return std::fabs(x) <= largest<T>;
}

template <class T>
ISOKERN_INLINE bool is_nan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

/// a * b + c with an error near that of one rounding, even where the terms cancel.
template <class T>
ISOKERN_INLINE T fused_multiply_add(T a, T b, T c) {
#if !defined(__CUDA_ARCH__) && !defined(FP_FAST_FMAF)
  // Without the instruction std::fma is a slow call, and a double holds a float product exactly.
  if constexpr (std::is_same_v<T, float>) return static_cast<float>(double{a} * b + c);
#endif
  return std::fma(a, b, c);
}

/// total += a * b, fused wherever the machine can, so that every copy of a loop rounds alike.
template <class T>
ISOKERN_INLINE void add_product(T& total, T a, T b) {
#if defined(__CUDA_ARCH__) || defined(FP_FAST_FMAF)
  total = std::fma(a, b, total);
#else
  total += a * b;
#endif
}

/// On a GPU these two take floats in a few instructions and no branch, to within a few units in the
/// last place.
template <class T>
ISOKERN_INLINE T quick_quotient(T a, T b) {
#ifdef __CUDA_ARCH__
  if (std::is_same_v<T, float>) {
    float quotient;
    asm("div.full.f32 %0, %1, %2;"
        : "=f"(quotient)
        : "f"(static_cast<float>(a)), "f"(static_cast<float>(b)));
    return quotient;
  }
#endif
  return a / b;
}

/// 1 / (1 + e^-x). Where the exponential overflows this gives 0, never NaN.
template <class T>
ISOKERN_INLINE T quick_sigmoid(T x) {
#ifdef __CUDA_ARCH__
  if (std::is_same_v<T, float>) {
    float value = static_cast<float>(x) * static_cast<float>(-1 / log_two);
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
    value += 1;
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(value));
    return value;
  }
#endif
  return 1 / (1 + std::exp(-x));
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

/// The logarithm of a positive normal number, to within 2^-18 (1 + |log x|). It vectorises.
template <class T>
ISOKERN_INLINE T rough_log(T x) {
#ifdef __CUDA_ARCH__
  if (std::is_same_v<T, float>) return __logf(static_cast<float>(x));
#endif
  const T z = (Binade<T>::mantissa(x) - 1) / (Binade<T>::mantissa(x) + 1);
  const T zz = z * z;
  const T series = z * (2 + zz * (T{2} / 3 + zz * (T{2} / 5 + zz * (T{2} / 7 + zz * (T{2} / 9)))));
  return series + static_cast<T>(log_two) * static_cast<T>(Binade<T>::exponent(x));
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
