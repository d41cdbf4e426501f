// Between floating-point numbers and wide integers, in integer arithmetic alone.
#pragma once

#include <cstdint>
#include <limits>

#include "backends/kernel.hpp"

namespace isokern::detail::exact {

__extension__ using Wide = __int128;
__extension__ using WideBits = unsigned __int128;

template <class T>
inline constexpr int digits_of = std::numeric_limits<T>::digits;
/// Every finite T is a multiple of 2^least_exponent, and below 2^end_exponent.
template <class T>
inline constexpr int least_exponent = std::numeric_limits<T>::min_exponent - digits_of<T>;
template <class T>
inline constexpr int end_exponent = std::numeric_limits<T>::max_exponent;

/// A finite number as +-mantissa 2^exponent.
template <class T>
struct Parts {
  using Bits = backend::BitsOf<T>;
  bool is_negative;
  Bits mantissa;
  int exponent;

  ISOKERN_INLINE explicit Parts(T x) {
    const auto magnitude = backend::bit_cast<Bits>(std::fabs(x));
    const int steps = backend::max(static_cast<int>(magnitude >> (digits_of<T> - 1)) - 1, 0);
    is_negative = backend::bit_cast<Bits>(x) != magnitude;
    mantissa = magnitude - (static_cast<Bits>(steps) << (digits_of<T> - 1));
    exponent = least_exponent<T> + steps;
  }
};

/// The least n with bits < 2^n.
ISOKERN_INLINE int bit_width(WideBits bits) {
  int dropped = bits >> 64 != 0 ? 64 : 0;
  const auto word = static_cast<std::uint64_t>(bits >> dropped);
  const int more = word >> 32 != 0 ? 32 : 0;
  dropped += more;
  const auto top = static_cast<double>(static_cast<std::uint32_t>(word >> more));
  return bits == 0 ? 0 : dropped + backend::Binade<double>::exponent(top) + 1;
}

/// +-magnitude 2^exponent, with the magnitude below 2^127. Where bits were dropped on the way here,
/// the lowest bit is set and lies far below any that is kept, so it still rounds as the truth does.
struct Unrounded {
  bool is_negative = false;
  WideBits magnitude = 0;
  int exponent = 0;

  ISOKERN_INLINE static Unrounded of(Wide value, int exponent) {
    return {value < 0, static_cast<WideBits>(value < 0 ? -value : value), exponent};
  }

  /// The number is below 2^top().
  ISOKERN_INLINE int top() const { return exponent + bit_width(magnitude); }

  /// In units of 2^unit, with the lowest bit set if any was dropped.
  ISOKERN_INLINE Wide in_units(int unit) const {
    const int drop = backend::min(unit - exponent, 127);
    const WideBits kept = drop <= 0 ? magnitude << -drop : magnitude >> drop;
    const auto units = static_cast<Wide>(kept | (drop > 0 && kept << drop != magnitude ? 1 : 0));
    return is_negative ? -units : units;
  }

  /// To the nearest T, and ties to the even one.
  template <class T>
  ISOKERN_INLINE T rounded() const {
    using Bits = backend::BitsOf<T>;
    if (magnitude == 0) return 0;
    if (top() > end_exponent<T>) return is_negative ? -backend::infinity<T> : backend::infinity<T>;
    const int last_place = backend::max(top() - digits_of<T>, least_exponent<T>);
    const auto quarters =
        static_cast<Bits>(Unrounded{false, magnitude, exponent}.in_units(last_place - 2));
    const Bits mantissa = (quarters + 1 + (quarters >> 2 & 1)) >> 2;
    // A mantissa that rounds up to a power of two carries into the exponent, even to infinity.
    const T size = backend::bit_cast<T>(
        (static_cast<Bits>(last_place - least_exponent<T>) << (digits_of<T> - 1)) + mantissa);
    return is_negative ? -size : size;
  }
};

template <class T>
ISOKERN_INLINE Unrounded unrounded(T finite) {
  const Parts<T> parts(finite);
  return {parts.is_negative, parts.mantissa, parts.exponent};
}

/// Neither may have more than 120 bits. Then one drops bits only if it is far less than the other.
ISOKERN_INLINE Unrounded operator+(const Unrounded& a, const Unrounded& b) {
  if (a.magnitude == 0 || b.magnitude == 0) return a.magnitude == 0 ? b : a;
  const int unit = backend::max(a.top(), b.top()) - 125;
  return Unrounded::of(a.in_units(unit) + b.in_units(unit), unit);
}

/// The terms that no integer holds.
enum Mark { nan_mark, plus_infinity_mark, minus_infinity_mark, non_finite_marks };

template <class T>
ISOKERN_INLINE Mark mark_of(T non_finite) {
  return non_finite > 0 ? plus_infinity_mark : non_finite < 0 ? minus_infinity_mark : nan_mark;
}

/// The sum of such terms, given a bit for each Mark that occurred.
template <class T>
ISOKERN_INLINE T sum_of_marks(unsigned bits) {
  return bits == 1U << plus_infinity_mark    ? backend::infinity<T>
         : bits == 1U << minus_infinity_mark ? -backend::infinity<T>
                                             : backend::not_a_number<T>;
}

}  // namespace isokern::detail::exact
