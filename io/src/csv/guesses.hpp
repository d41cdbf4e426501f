// What a table most likely means, and the checks where a guess could misread it silently.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/src/csv/cells.hpp"

namespace isokern::io::detail {

/// A header has text above numbers in more columns than it has numbers. With fewer it may be a
/// row with a slip in it, which is better reported than skipped. Alone, it has no number at all.
bool is_header(const Cells& table, const std::vector<std::string>& line, std::int64_t row_below);

/// Whether row 0, which has these cells, is like a second header and like no other row.
bool is_row_of_units(const Cells& table, const std::vector<std::string>& line);

/// Whether the first column is as R writes it: a different name or rising number in each row.
bool holds_row_names(const Cells& table);

/// The numbers whose mark is plainly decimal decide.
NumberStyle number_style_of(Cells& table, char separator);

/// Whether the table could be one of fewer columns, cut at decimal commas or at the spaces between
/// thousands.
bool may_be_split_numbers(const Cells& table, char separator, std::int64_t whole_columns);

/// The end of a message, if the line below the header looks like a header too.
std::string title_hint(const Cells& table);

/// Where lines end in a separator, a row with a cell too many spills into a column without a
/// name.
void check_last_column_is_no_spill(const Cells& table);

/// Two stray quotes make one cell of all the rows between them.
void check_quotes_hold_no_rows(const Cells& table, char separator);

}  // namespace isokern::io::detail
