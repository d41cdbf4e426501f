// What the text of one cell stands for.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string_view>

namespace isokern::io::detail {

struct NumberStyle {
  char decimal_mark = '.';
  /// Whether the other mark may group thousands.
  bool may_group = true;
};

/// The part of parse_number that is left when a number is not plain.
std::optional<double> parse_spelled_number(std::string_view text, NumberStyle style);

/// Reads what most cells hold: a number with nothing around it.
inline bool parse_plain_number(std::string_view text, NumberStyle style, double& real) {
  const auto reads_as = [](std::string_view plain, auto& number) {
    const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), number);
    return error == std::errc() && end == plain.data() + plain.size();
  };
  // Short whole numbers are common, and much quicker to read as such.
  if (unsigned whole = 0; text.size() <= 3 && reads_as(text, whole)) {
    real = whole;
    return true;
  }
  if (style.decimal_mark == '.') return reads_as(text, real);
  std::array<char, 32> swapped;
  if (text.size() > swapped.size()) return false;
  std::transform(text.begin(), text.end(), swapped.begin(), [](char c) {
    return c == ',' ? '.' : c == '.' ? ',' : c;
  });
  return reads_as({swapped.data(), text.size()}, real);
}

/// NaN for a missing value, and nothing for text. Takes True and False, and amounts as a
/// spreadsheet shows them, such as "-$1,200.50".
inline std::optional<double> parse_number(std::string_view text, NumberStyle style) {
  if (double real = 0; parse_plain_number(text, style, real)) return real;
  return parse_spelled_number(text, style);
}

/// With either decimal mark.
std::optional<double> parse_any_number(std::string_view text);

/// The sign of a currency in a number, or nothing.
std::string_view currency_of(std::string_view text);

/// Such as "#DIV/0!".
bool is_spreadsheet_error(std::string_view text);

/// Text that was meant as a value and not as a name, such as that error, "<0.1" or "5%".
bool is_spoilt_value(std::string_view text);

}  // namespace isokern::io::detail
