// A long sum is a fixed-point number that holds any sum of doubles or their products exactly.
//
// Its words are first a count for each Mark, then one of stray indices, then digits of base 2^32.
// A word has 64 bits, so it takes 2^31 digits before it must carry. Until then the words are
// independent integers, and the order of the additions changes nothing.
#pragma once

#include <cstdint>

#include "core/src/common/exact/rounding.hpp"
#include "isokern/accumulator.hpp"

namespace isokern::detail::exact {

/// Unsigned, so that it wraps around; it is read as signed.
using Word = unsigned long long;

inline constexpr int stray_index_word = non_finite_marks;
inline constexpr int first_digit_word = stray_index_word + 1;
inline constexpr int digit_bits = 32;
inline constexpr Word digit_mask = (Word{1} << digit_bits) - 1;
/// What a 1 in the first digit is worth. It lies below the last place of any product's low part.
inline constexpr int unit_exponent = -2240;

ISOKERN_INLINE constexpr int digit_at(int exponent) {
  return (exponent - unit_exponent) / digit_bits;
}

static_assert(unit_exponent <= 2 * least_exponent<double> - digits_of<double>);
static_assert(long_sum_words > first_digit_word + digit_at(2 * end_exponent<double> + 64) + 1);

ISOKERN_INLINE Word carry_of(Word word) {
  return static_cast<Word>(static_cast<long long>(word) >> digit_bits);
}

/// Adds terms to a long sum through add_to_word(word, amount). The sum may lack its lowest
/// `Skipped` digits, if no term reaches them.
template <class AddToWord, int Skipped = 0>
struct LongAdder {
  AddToWord add_to_word;

  /// Adds x 2^shift.
  template <class T>
  ISOKERN_INLINE void add(T x, int shift = 0) const {
    if (x == 0) return;
    if (!backend::is_finite(x)) return add_to_word(mark_of(x), 1);
    const Parts<T> parts(x);
    const auto position = static_cast<unsigned>(parts.exponent + shift - unit_exponent);
    const int word = first_digit_word - Skipped + static_cast<int>(position / digit_bits);
    const unsigned offset = position % digit_bits;
    const Word above = Word{parts.mantissa} >> (digit_bits - offset);
    // Signs are random, so a branch on them would be slow.
    const Word sign = -static_cast<Word>(parts.is_negative);
    const auto with_sign = [&](Word digit) { return (digit ^ sign) - sign; };
    add_to_word(word, with_sign(Word{parts.mantissa} << offset & digit_mask));
    add_to_word(word + 1, with_sign(above & digit_mask));
    if (digit_bits < digits_of<T>) add_to_word(word + 2, with_sign(above >> digit_bits));
  }

  /// The mantissas are multiplied apart from the exponents, so nothing overflows or underflows.
  ISOKERN_INLINE void add_product(double a, double b) const {
    if (!backend::is_finite(a) || !backend::is_finite(b)) return add_to_word(mark_of(a * b), 1);
    const Parts<double> left(a);
    const Parts<double> right(b);
    const double x = std::copysign(static_cast<double>(left.mantissa), a);
    const double y = std::copysign(static_cast<double>(right.mantissa), b);
    add(x * y, left.exponent + right.exponent);
    add(backend::fused_multiply_add(x, y, -(x * y)), left.exponent + right.exponent);
  }
};

/// The highest three digits that are not zero, and whether any below them is.
ISOKERN_INLINE Unrounded leading_digits(const Word* words) {
  int first = first_digit_word;
  int end = long_sum_words;
  while (first < end && words[first] == 0) ++first;
  while (first < end && words[end - 1] == 0) --end;
  // The last word carries into the next.
  end = backend::min(end + 1, int{long_sum_words});
  Word carry = 0;
  for (int word = first; word < end; ++word) carry = carry_of(carry + words[word]);
  Unrounded leading{carry != 0};
  carry = 0;
  WideBits window = 0;
  bool has_more = false;
  for (int word = first; word < end; ++word) {
    carry += leading.is_negative ? -words[word] : words[word];
    const Word digit = carry & digit_mask;
    carry = carry_of(carry);
    has_more |= (window & digit_mask) != 0;
    window = window >> digit_bits | WideBits{digit} << 2 * digit_bits;
    if (digit == 0) continue;
    leading.magnitude = window | (has_more ? 1 : 0);
    leading.exponent = unit_exponent + (word - first_digit_word - 2) * digit_bits;
  }
  return leading;
}

/// The root of the sum rounded to a double's digits, with the exponent kept apart.
ISOKERN_INLINE Unrounded root_of(Unrounded square) {
  const int half = square.top() / 2;
  square.exponent -= 2 * half;
  Unrounded root = unrounded(std::sqrt(square.rounded<double>()));
  root.exponent += half;
  return root;
}

template <class T>
ISOKERN_INLINE T read_sum(const Word* words, Reading reading) {
  unsigned marks = 0;
  for (int mark = 0; mark < non_finite_marks; ++mark) marks |= words[mark] != 0 ? 1U << mark : 0;
  const Unrounded sum = leading_digits(words);
  if (reading == Reading::sum) return marks != 0 ? sum_of_marks<T>(marks) : sum.rounded<T>();
  if (marks != 0)
    return sum_of_marks<T>(marks) > 0 ? backend::infinity<T> : backend::not_a_number<T>;
  return sum.is_negative ? backend::not_a_number<T> : root_of(sum).rounded<T>();
}

}  // namespace isokern::detail::exact
