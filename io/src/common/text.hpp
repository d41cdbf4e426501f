// Unicode text. Nothing here depends on the locale.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "isokern/io/printable.hpp"

namespace isokern::io::detail {

/// A text file in UTF-8, without any BOM, and with LF for every line end.
std::string read_text(const std::filesystem::path& file, const std::string& encoding);

/// A letter and a combining accent, as macOS may write them, become the one letter that other
/// systems write. A text of over 1024 bytes stays as it is.
std::string composed(std::string_view text);

/// The same in lower case.
std::string folded(std::string_view text);

/// Short and in quotes, for a message.
std::string quoted(std::string_view text);

/// The pieces between runs of any of the separators.
std::vector<std::string> words_of(std::string_view text, std::string_view separators);

}  // namespace isokern::io::detail
