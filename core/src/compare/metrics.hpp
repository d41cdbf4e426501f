// How far apart two elements are. Each metric gives a cheap estimate, which settles nearly every
// pair, and an exact measure for the rest. The measure uses only correctly rounded operations, so
// it is the same on every backend.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "backends/kernel.hpp"

namespace isokern::detail::compare {

/// Up to a few roundings, `distance` is no less than the truth and the magnitudes are no more. It
/// is zero only for equal elements, and not finite if either of them is not.
template <class Real>
struct Estimate {
  Real distance;
  Real actual;
  Real expected;
};

/// The distance and magnitudes of a finite pair, all times a power of two that avoids overflow.
template <class Distance>
struct Measure {
  Distance distance;
  double actual;
  double expected;
  double scale = 1;

  ISOKERN_INLINE Distance absolute() const {
    return scale == 1 ? distance : static_cast<Distance>(static_cast<double>(distance) / scale);
  }
  ISOKERN_INLINE double relative() const {
    return static_cast<double>(distance) / backend::max(actual, expected);
  }
};

ISOKERN_INLINE double scale_for(double largest_part) {
  return largest_part > backend::largest<double> / 4 ? 0.25 : 1.0;
}

template <class T>
struct RealMetric {
  using Element = T;
  using Real = T;
  using Distance = double;
  using Bits = backend::BitsOf<T>;

  ISOKERN_INLINE static bool is_nan(T x) { return backend::is_nan(x); }
  ISOKERN_INLINE static bool is_finite(T x) { return backend::is_finite(x); }

  /// Grows with the magnitude, and is cheap.
  ISOKERN_INLINE static T size(T x) { return std::fabs(x); }
  static double magnitude_of(T size) { return size; }

  ISOKERN_INLINE static Estimate<T> estimate(T x, T y) {
    return {std::fabs(x - y), std::fabs(x), std::fabs(y)};
  }

  ISOKERN_INLINE static Measure<double> measure(double x, double y) {
    const double scale =
        sizeof(T) < sizeof(double) ? 1 : scale_for(backend::max(std::fabs(x), std::fabs(y)));
    return {std::fabs(x * scale - y * scale), std::fabs(x * scale), std::fabs(y * scale), scale};
  }

  /// Both zeros are one value.
  ISOKERN_INLINE static Bits ulps_apart(T x, T y) {
    const auto from_zero_x = backend::bit_cast<Bits>(std::fabs(x));
    const auto from_zero_y = backend::bit_cast<Bits>(std::fabs(y));
    const Bits on_one_side =
        backend::max(from_zero_x, from_zero_y) - backend::min(from_zero_x, from_zero_y);
    return (x < 0) == (y < 0) ? on_one_side : from_zero_x + from_zero_y;
  }

  /// Values within a factor of two subtract exactly, and a double's distance is defined as rounded.
  ISOKERN_INLINE static bool estimates_exactly(double /*absolute*/, double relative) {
    return sizeof(T) == sizeof(double) || relative < 0.5;
  }
};

template <class T>
struct Complex {
  T re;
  T im;

  ISOKERN_INLINE bool operator==(const Complex& other) const {
    return re == other.re && im == other.im;
  }
};

/// Library versions of hypot round differently on host and device.
ISOKERN_INLINE double modulus(double re, double im) {
  const double largest = backend::max(std::fabs(re), std::fabs(im));
  const double scale = largest > 0x1p400 ? 0x1p-600 : largest < 0x1p-400 ? 0x1p600 : 1.0;
  return std::sqrt((re * scale) * (re * scale) + (im * scale) * (im * scale)) / scale;
}

template <class T>
struct ComplexMetric {
  using Element = Complex<T>;
  using Real = T;
  using Distance = double;
  using Bits = backend::BitsOf<T>;

  ISOKERN_INLINE static bool is_nan(Element x) {
    return backend::is_nan(x.re) || backend::is_nan(x.im);
  }
  ISOKERN_INLINE static bool is_finite(Element x) {
    return backend::is_finite(x.re) && backend::is_finite(x.im);
  }

  /// Only magnitudes below 1 need be told apart, so they are magnified to keep their squares.
  static constexpr T magnification = static_cast<T>(sizeof(T) == sizeof(float) ? 0x1p63 : 0x1p511);
  ISOKERN_INLINE static T size(Element x) {
    const Element magnified{x.re * magnification, x.im * magnification};
    return magnified.re * magnified.re + magnified.im * magnified.im;
  }
  static double magnitude_of(T size) { return std::sqrt(double{size}) / magnification; }

  ISOKERN_INLINE static Estimate<T> estimate(Element x, Element y) {
    const T re = x.re - y.re;
    const T im = x.im - y.im;
    // The extra term outweighs whatever the squares lose to underflow.
    const T lost = std::fabs(re) + std::fabs(im) == 0 ? T{0} : backend::least_normal<T>;
    return {std::sqrt(re * re + im * im + lost), at_least(x), at_least(y)};
  }

  ISOKERN_INLINE static Measure<double> measure(Element x, Element y) {
    const double scale = scale_for(backend::max(backend::max(std::fabs(x.re), std::fabs(x.im)),
                                                backend::max(std::fabs(y.re), std::fabs(y.im))));
    const double distance = modulus(x.re * scale - y.re * scale, x.im * scale - y.im * scale);
    return {backend::max(distance, backend::least_subnormal<double>),
            modulus(x.re * scale, x.im * scale), modulus(y.re * scale, y.im * scale), scale};
  }

  ISOKERN_INLINE static bool estimates_exactly(double /*absolute*/, double /*relative*/) {
    return false;
  }

 private:
  ISOKERN_INLINE static T at_least(Element x) {
    const T square = x.re * x.re + x.im * x.im;
    return std::sqrt(square < backend::least_normal<T> ? T{0}
                                                       : backend::min(square, backend::largest<T>));
  }
};

/// Serves both signs: flipping the sign bit puts signed values in unsigned order.
template <class Unsigned>
struct IntegerMetric {
  using Element = Unsigned;
  using Real = std::conditional_t<sizeof(Unsigned) == sizeof(double), double, float>;
  using Distance = std::uint64_t;
  using Bits = backend::BitsOf<Real>;

  /// Zero for an unsigned type.
  Unsigned sign_bit;

  ISOKERN_INLINE static bool is_nan(Unsigned /*x*/) { return false; }
  ISOKERN_INLINE static bool is_finite(Unsigned /*x*/) { return true; }

  ISOKERN_INLINE Unsigned distance(Unsigned x, Unsigned y) const {
    const Unsigned a = x ^ sign_bit;
    const Unsigned b = y ^ sign_bit;
    return backend::max(a, b) - backend::min(a, b);
  }

  ISOKERN_INLINE Estimate<Real> estimate(Unsigned x, Unsigned y) const {
    return {static_cast<Real>(distance(x, y)), static_cast<Real>(distance(x, 0)),
            static_cast<Real>(distance(y, 0))};
  }

  ISOKERN_INLINE Measure<std::uint64_t> measure(Unsigned x, Unsigned y) const {
    return {distance(x, y), static_cast<double>(distance(x, 0)),
            static_cast<double>(distance(y, 0))};
  }

  ISOKERN_INLINE static bool estimates_exactly(double absolute, double /*relative*/) {
    return absolute < 1 / backend::epsilon<Real>;
  }
};

}  // namespace isokern::detail::compare
