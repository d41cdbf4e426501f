#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace isokern::io::detail {

struct Dialect {
  char separator;
  /// The commonest number of cells in the first rows.
  std::int64_t columns = 1;
};

/// Follows a first line such as "sep=;", and blanks it.
Dialect dialect_of(std::string& text, std::optional<char> decimal_mark);

/// Whether a row that starts with this cell is one that numpy.savetxt would write as a comment.
inline bool is_comment(std::string_view first_cell, char separator) {
  return separator == ' ' ? first_cell == "#" : first_cell.substr(0, 2) == "# ";
}

}  // namespace isokern::io::detail
