// exp, log and tanh from correctly rounded operations alone, so that they give the same bits on
// every machine, which the functions of a C library do not. None has a branch, so they vectorise.
// A kernel that spends its time in them should declare `fuses`.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "backends/kernel/math.hpp"

namespace isokern::backend {
namespace elementary {

template <class T>
inline constexpr bool is_float = std::is_same_v<T, float>;

/// log 2 as the sum of two numbers.
template <class T>
inline constexpr T log_two_high = static_cast<T>(log_two);
template <class T>
inline constexpr T log_two_low = static_cast<T>((log_two - log_two_high<T>)+2.3190468138462996e-17);

template <int N>
inline constexpr double factorial = N* factorial<N - 1>;
template <>
inline constexpr double factorial<0> = 1;

/// 1 / First! + x / (First + 1)! + ..., up to Last!.
template <int First, int Last, class T>
ISOKERN_INLINE T exp_series([[maybe_unused]] T x) {
  constexpr auto term = static_cast<T>(1 / factorial<First>);
  if constexpr (First == Last) {
    return term;
  } else {
    return std::fma(exp_series<First + 1, Last>(x), x, term);
  }
}

/// 2 / First + 2 x / (First + 2) + ..., up to Last.
template <int First, int Last, class T>
ISOKERN_INLINE T log_series([[maybe_unused]] T x) {
  constexpr auto term = static_cast<T>(2.0 / First);
  if constexpr (First == Last) {
    return term;
  } else {
    return std::fma(log_series<First + 2, Last>(x), x, term);
  }
}

/// e^x as 2^power (1 + excess). x must be a number, of modest size.
template <class T>
struct Reduced {
  int power;
  T excess;

  ISOKERN_INLINE explicit Reduced(T x) {
    // Adding this leaves no bit for a fraction.
    constexpr T rounder = T{1.5} / epsilon<T>;
    const T whole = std::fma(x, static_cast<T>(1 / log_two), rounder) - rounder;
    const T rest = std::fma(whole, -log_two_low<T>, std::fma(whole, -log_two_high<T>, x));
    power = static_cast<int>(whole);
    excess = std::fma(rest * rest, exp_series<2, (is_float<T> ? 7 : 13)>(rest), rest);
  }
};

}  // namespace elementary

/// Within 1.1 units in the last place.
template <class T>
ISOKERN_INLINE T exp(T x) {
  // Past this the result is 0 or infinite anyway.
  constexpr T limit = elementary::is_float<T> ? 110 : 750;
  const elementary::Reduced<T> reduced(x > -limit ? (x < limit ? x : limit) : -limit);
  const int half = reduced.power / 2;
  const T result =
      (1 + reduced.excess) * power_of_two<T>(half) * power_of_two<T>(reduced.power - half);
  return is_nan(x) ? not_a_number<T> : result;
}

/// Within 1.5 units in the last place.
template <class T>
ISOKERN_INLINE T log(T x) {
  const bool is_subnormal = x < least_normal<T>;
  const T normal = is_subnormal ? x / epsilon<T> : x;
  const T mantissa = Binade<T>::mantissa(normal);
  const bool is_halved = mantissa > static_cast<T>(1.4142135623730951);
  const auto power = static_cast<T>(Binade<T>::exponent(normal) + (is_halved ? 1 : 0) -
                                    (is_subnormal ? Binade<T>::fraction_bits : 0));
  // log(1 + f) = 2 atanh(s) = f - s (f - 2 s^2 / 3 - 2 s^4 / 5 - ...), with s = f / (2 + f).
  const T f = (is_halved ? mantissa / 2 : mantissa) - 1;
  const T s = f / (2 + f);
  const T series = elementary::log_series<3, (elementary::is_float<T> ? 9 : 21)>(s * s);
  const T small = std::fma(s, std::fma(s * s, series, -f), power * elementary::log_two_low<T>);
  const T result = std::fma(power, elementary::log_two_high<T>, f + small);
  return x > 0 ? (x <= largest<T> ? result : x) : (x == 0 ? -infinity<T> : not_a_number<T>);
}

/// Within 3 units in the last place.
template <class T>
ISOKERN_INLINE T tanh(T x) {
  // From here on the result rounds to 1.
  constexpr T limit = 20;
  const elementary::Reduced<T> reduced(2 * (std::fabs(x) < limit ? std::fabs(x) : limit));
  const T scale = power_of_two<T>(reduced.power);
  const T exp_minus_one = std::fma(scale, reduced.excess, scale - 1);
  return is_nan(x) ? not_a_number<T> : std::copysign(exp_minus_one / (exp_minus_one + 2), x);
}

}  // namespace isokern::backend
