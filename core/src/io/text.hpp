// Encodings, letter case and numbers in text files. Nothing here depends on the locale.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace isokern::io::detail {

/// From UTF-8 with or without a BOM, UTF-16 with one, or else Windows-1252. A word of zero bytes
/// is added at the end, and there are no others.
std::string read_as_utf8(const std::filesystem::path& file);

/// In lower case. A letter and a combining accent, as macOS may write them, become the one letter
/// that other systems write. In a text of over 1024 bytes, only A to Z change.
std::string folded(std::string_view text);

/// NaN for a missing value, and nothing for text.
std::optional<double> parse_number(std::string_view text, bool has_decimal_comma);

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
