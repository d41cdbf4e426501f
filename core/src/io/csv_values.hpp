// What the text of one cell stands for.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace isokern::io::detail {

struct NumberStyle {
  char decimal_mark = '.';
  /// Whether the other mark may group thousands.
  bool may_group = true;
};

/// Takes all that parse_number does, more slowly.
std::optional<double> parse_spelled_number(std::string_view text, NumberStyle style);

/// NaN for a missing value, and nothing for text. Takes True and False, and amounts as a
/// spreadsheet shows them, such as "-$1,200.50".
inline std::optional<double> parse_number(std::string_view text, NumberStyle style) {
  const auto reads_as = [&](auto& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size();
  };
  // Short whole numbers are common, and much quicker to read as such.
  if (unsigned whole = 0; text.size() <= 3 && reads_as(whole)) return whole;
  if (double real = 0; style.decimal_mark == '.' && reads_as(real)) return real;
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
