// What a table most likely means, and the checks where a guess could misread it silently.
#pragma once

#include <cstdint>
#include <string>

#include "core/src/io/csv_cells.hpp"

namespace isokern::io::detail {

/// A header has text above numbers in more columns than it has numbers. With fewer it may be a
/// row with a slip in it, which is better reported than skipped. Alone, it has no number at all.
bool is_header(const Cells& table, std::int64_t row);

/// The first number whose mark is plainly decimal decides. Numbers with the other mark then count
/// as text.
bool has_decimal_commas(const Cells& table, char separator);

/// Whether the table could be one of fewer columns, cut at decimal commas or at the spaces between
/// thousands.
bool may_be_split_numbers(const Cells& table, char separator, std::int64_t whole_columns);

/// The end of a message, if the row below the header looks like a header too.
std::string title_hint(const Cells& table);

/// Where lines end in a separator, a row with a cell too many spills into a column without a
/// name.
void check_last_column_is_no_spill(const Cells& table);

/// Two stray quotes make one cell of all the rows between them.
void check_quotes_hold_no_rows(const Cells& table, char separator, std::int64_t line);

}  // namespace isokern::io::detail
