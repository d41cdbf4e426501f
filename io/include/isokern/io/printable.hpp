#pragma once

#include <string>
#include <string_view>

namespace isokern::io {

/// Text that is safe to show on a terminal: with escapes such as `\x1b` for control characters and
/// for bytes that are not UTF-8.
std::string printable(std::string_view text);

/// How many columns of a terminal such text takes.
int printed_width(std::string_view text);

}  // namespace isokern::io
