// Finds a table's columns by name or by place. A name may prove that the first line is a header.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/src/csv/cells.hpp"
#include "isokern/io/dataset.hpp"

namespace isokern::io::detail {

using Columns = std::vector<std::int64_t>;

/// Whether a row below the first line has its text in this column.
bool is_first_cell_repeated(const Cells& table, std::int64_t column);

/// Whether it is the nameless column in which pandas and R write row numbers or names.
bool is_row_labels(const Cells& table, std::int64_t column);

/// A model would learn nothing from such a column, and yet demand it of every table.
void check_none_is_blank(const Cells& table, const Columns& columns);

/// `wanted` is a name, or a number from 1.
std::int64_t find_column(Cells& table, const std::string& wanted);

/// The table's columns for the schema's `wanted` ones, which rise apart from the target at the end.
Columns match_columns(Cells& table, const Schema& schema, const Columns& wanted, bool with_targets);

}  // namespace isokern::io::detail
