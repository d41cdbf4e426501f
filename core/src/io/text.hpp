// Encodings, letter case and numbers in text files. Nothing here depends on the locale.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace isokern::io::detail {

/// From UTF-8 with or without a BOM, UTF-16 with one, or else Windows-1252.
std::string read_as_utf8(const std::filesystem::path& file);

/// In lower case, as far as Latin, Greek and Cyrillic letters go.
std::string folded(std::string_view text);

/// NaN for a missing value, and nothing for text.
std::optional<double> parse_number(std::string_view text, bool has_decimal_comma);

/// Short and on one line, for a message.
std::string quoted(std::string_view text);

}  // namespace isokern::io::detail
