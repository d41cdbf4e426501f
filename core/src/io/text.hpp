// Encodings, letter case and numbers in text files. Nothing here depends on the locale.
#pragma once

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace isokern::io::detail {

/// From UTF-8 with or without a BOM, UTF-16 with one, or else Windows-1252.
std::string read_as_utf8(const std::filesystem::path& file);

/// In lower case. A letter and a combining accent, as macOS may write them, become the one letter
/// that other systems write. In a text of over 1024 bytes, only A to Z change.
std::string folded(std::string_view text);

/// NaN for a missing value, and nothing for text.
std::optional<double> parse_number(std::string_view text, bool has_decimal_comma);

/// The same for the commonest numbers alone, which have up to 15 digits and no exponent, and NaN
/// for all else. Their digits and their power of ten are exact, so one division rounds them
/// correctly.
inline double parse_plain_number(std::string_view text, bool has_decimal_comma) {
  static constexpr double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                      1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
  const bool is_negative = !text.empty() && text[0] == '-';
  const char* at = text.data() + (is_negative ? 1 : 0);
  const char* const end = text.data() + text.size();
  std::uint64_t digits = 0;
  const auto read_digits = [&] {
    const char* const start = at;
    for (; at < end && *at >= '0' && *at <= '9'; ++at) digits = 10 * digits + (*at - '0');
    return static_cast<std::size_t>(at - start);
  };
  const std::size_t whole = read_digits();
  if (at < end && *at == (has_decimal_comma ? ',' : '.')) ++at;
  const std::size_t decimals = read_digits();
  if (at < end || whole == 0 || whole + decimals >= std::size(powers)) return NAN;
  return static_cast<double>(static_cast<std::int64_t>(digits)) /
         (is_negative ? -powers[decimals] : powers[decimals]);
}

/// As parse_number, with either decimal mark.
inline std::optional<double> parse_any_number(std::string_view text) {
  return parse_number(text, text.find(',') != std::string_view::npos);
}

/// Such as "#N/A" or "#DIV/0!".
bool is_spreadsheet_error(std::string_view text);

/// Text that was meant as a value and not as a name, such as that error, "<0.1" or "5%".
bool is_spoilt_value(std::string_view text);

/// The pieces between runs of any of the separators.
std::vector<std::string> words_of(std::string_view text, std::string_view separators);

/// Short and on one line, for a message.
std::string quoted(std::string_view text);

}  // namespace isokern::io::detail
