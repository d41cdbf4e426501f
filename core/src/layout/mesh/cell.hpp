// A cell of a mesh as a fixed-point integer. Integers add up the same in any order.
#pragma once

#include <cstdint>

#include "core/src/common/exact/rounding.hpp"
#include "isokern/scatter_add.hpp"

namespace isokern::detail::layout {

/// The number is low + 2^64 (high >> mark_bits). Below that, `high` has a bit for each exact::Mark.
struct Cell {
  static constexpr int mark_bits = exact::non_finite_marks;
  unsigned long long low;
  unsigned long long high;

  ISOKERN_INLINE unsigned marks() const { return high & ((1U << mark_bits) - 1); }

  ISOKERN_INLINE exact::Wide units() const {
    const auto upper = static_cast<exact::WideBits>(static_cast<long long>(high) >> mark_bits);
    return static_cast<exact::Wide>(upper << 64 | low);
  }

  /// Each word is added on its own. Whoever makes `low` wrap around takes care of the carry.
  template <class Add>
  ISOKERN_INLINE void add(exact::Wide units, const Add& add_to_word) {
    const auto amount = static_cast<unsigned long long>(units);
    const bool wraps = add_to_word(low, amount) + amount < amount;
    const auto carry = static_cast<unsigned long long>(units >> 64) + (wraps ? 1 : 0);
    if (carry != 0) add_to_word(high, carry << mark_bits);
  }

  struct AddAlone {
    ISOKERN_INLINE unsigned long long operator()(unsigned long long& word,
                                                 unsigned long long amount) const {
      word += amount;
      return word - amount;
    }
  };

  ISOKERN_INLINE void join(const Cell& other) {
    add(other.units(), AddAlone{});
    high |= other.marks();
  }
};

/// What a 1 in a cell is worth. The largest term has 64 bits, or for float 48, which makes carries
/// rare.
template <class T>
int unit_exponent_for(T largest) {
  return exact::Parts<T>(largest).exponent + exact::digits_of<T> -
         (sizeof(T) == sizeof(float) ? 48 : 64);
}

/// A finite term, rounded to whole units.
template <class T>
ISOKERN_INLINE exact::Wide units_of(T term, int unit_exponent) {
  const exact::Parts<T> parts(term);
  const std::uint64_t mantissa = parts.mantissa;
  const int drop = backend::min(unit_exponent - parts.exponent, 63);
  const int right = backend::max(drop, 0);
  const exact::Wide size =
      ((mantissa << (right - drop)) + (std::uint64_t{1} << right >> 1)) >> right;
  const exact::Wide sign = -static_cast<std::int64_t>(parts.is_negative);
  return (size ^ sign) - sign;
}

/// value + cell, rounded once.
template <class T>
ISOKERN_INLINE T plus_cell(T value, const Cell& cell, int unit_exponent) {
  if (cell.marks() != 0 || !backend::is_finite(value))
    return exact::sum_of_marks<T>(cell.marks() |
                                  (backend::is_finite(value) ? 0 : 1U << exact::mark_of(value)));
  return (exact::unrounded(value) + exact::Unrounded::of(cell.units(), unit_exponent))
      .template rounded<T>();
}

}  // namespace isokern::detail::layout
