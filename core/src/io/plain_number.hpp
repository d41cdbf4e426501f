// Reads the commonest numbers in a table, eight digits at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "core/src/io/byte_word.hpp"

namespace isokern::io::detail {

/// Each byte of `digits` is 0 to 9. Neighbours join into pairs, then fours, then the whole.
constexpr Word value_of_digits(Word digits) {
  const Word pairs = (10 * digits + (digits >> 8)) & 0x00ff00ff00ff00ff;
  const Word fours = (100 * pairs + (pairs >> 16)) & 0x0000ffff0000ffff;
  return (10000 * fours + (fours >> 32)) & 0xffffffff;
}

/// Takes one byte out, and puts a leading 0 in.
constexpr Word without_byte(Word digits, std::size_t place) {
  const Word before = (Word{1} << 8 * place) - 1;
  return (digits & before) << 8 | (digits & (~before << 8));
}

/// A number of up to 15 digits and no exponent, and NaN for all else. Its digits and its power of
/// ten are exact, so one division rounds it correctly. Reads up to a word past the end of `text`.
inline double parse_plain_number(std::string_view text, char decimal_mark) {
  constexpr std::size_t most_digits = 15;
  static constexpr auto powers = [] {
    std::array<std::int64_t, most_digits + 1> tens{1};
    for (std::size_t i = 1; i < tens.size(); ++i) tens[i] = 10 * tens[i - 1];
    return tens;
  }();
  // Tables of flags hold little else.
  if (text.size() == 1)
    return text[0] >= '0' && text[0] <= '9' ? static_cast<double>(text[0] - '0') : NAN;
  const std::size_t sign_length = !text.empty() && text[0] == '-' ? 1 : 0;
  text.remove_prefix(sign_length);
  if (text.size() > most_digits + 1) return NAN;
  std::size_t mark_at = text.size();
  std::int64_t digits = 0;
  for (std::size_t at = 0; at < text.size(); at += word_bytes) {
    std::size_t count = std::min(word_bytes, text.size() - at);
    const std::size_t zeros = word_bytes - count;
    Word word = (word_at(&text[at]) ^ repeated('0')) << 8 * zeros;
    if (const Word others = flag_all_above(word, 9)) {
      const bool are_several = (others & (others - 1)) != 0;
      if (are_several || mark_at < text.size()) return NAN;
      mark_at = at + first_flagged(others) - zeros;
      if (text[mark_at] != decimal_mark) return NAN;
      word = without_byte(word, first_flagged(others));
      --count;
    }
    digits = digits * powers[count] + static_cast<std::int64_t>(value_of_digits(word));
  }
  const std::size_t marks = mark_at < text.size() ? 1 : 0;
  if (text.size() == marks || text.size() - marks > most_digits) return NAN;
  const std::int64_t sign = 1 - 2 * static_cast<std::int64_t>(sign_length);
  const std::size_t decimals = text.size() - mark_at - marks;
  return static_cast<double>(digits) / static_cast<double>(sign * powers[decimals]);
}

}  // namespace isokern::io::detail
