#include "core/src/io/csv_guesses.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace isokern::io::detail {
namespace {

/// Such as "1,048" or "1.048".
bool may_group_thousands(std::string_view cell, std::size_t mark) {
  const std::size_t first_digit = cell.find_first_not_of("+-");
  return cell.size() == mark + 4 && mark > first_digit && mark <= first_digit + 3 &&
         cell[first_digit] != '0' && cell.find_first_of("eE") == std::string_view::npos;
}

/// Whole numbers in the same column suggest thousands. Beside points, only whole hundreds do.
void check_is_not_grouped(const Cells& table, std::int64_t doubtful_row, std::int64_t column) {
  const double least =
      table.cell(doubtful_row, column).find(',') != std::string_view::npos ? 1 : 100;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    if (table.cell(row, column).size() <= 3 &&
        std::abs(parse_any_number(table.cell(row, column)).value_or(0)) >= least) {
      table.fail(doubtful_row, column,
                 quoted(table.cell(doubtful_row, column)) +
                     " may have decimals or grouped thousands; expected no grouping");
    }
  }
}

/// pandas calls unnamed columns 0, 1, 2 and so on, perhaps after its index. A row of data could
/// read the same, but hardly above a row numbered 0, or in three columns above decimals.
bool is_numbered_header(const Cells& table, std::int64_t row) {
  constexpr std::int64_t rows_below = 3;
  const std::int64_t first = table.cell(row, 0).empty() ? 1 : 0;
  std::int64_t end = first;
  while (end < table.columns() && table.cell(row, end) == std::to_string(end - first)) ++end;
  if (end == first || row + 1 == table.rows() ||
      (end < table.columns() && parse_any_number(table.cell(row, end))))
    return false;
  if (first == 1) return table.cell(row + 1, 0) == "0";
  std::int64_t of_decimals = 0;
  for (std::int64_t column = 0; column < end && row + rows_below < table.rows(); ++column) {
    bool has_marks = true;
    for (std::int64_t below = row + 1; below <= row + rows_below; ++below)
      has_marks &= table.cell(below, column).find_first_of(".,") != std::string_view::npos;
    of_decimals += has_marks ? 1 : 0;
  }
  return end >= 3 && of_decimals >= 2;
}

/// What some programs write for a missing value. It could be a name too, so it tells nothing.
bool is_placeholder(std::string_view cell) {
  return !cell.empty() &&
         (cell == "None" || cell.find_first_not_of("-.") == std::string_view::npos);
}

}  // namespace

bool is_header(const Cells& table, std::int64_t row) {
  if (is_numbered_header(table, row)) return true;
  constexpr std::int64_t rows_below = 20;
  const auto is_number = [&](std::int64_t at, std::int64_t column) {
    return !std::isnan(parse_any_number(table.cell(at, column)).value_or(NAN));
  };
  std::int64_t numbers = 0;
  std::int64_t texts = 0;
  std::int64_t texts_above_numbers = 0;
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    if (is_placeholder(table.cell(row, column))) continue;
    const bool is_spoilt = is_spoilt_value(table.cell(row, column));
    numbers += is_spoilt || is_number(row, column) ? 1 : 0;
    if (is_spoilt || parse_any_number(table.cell(row, column))) continue;
    ++texts;
    std::int64_t below = row + 1;
    const std::int64_t end = std::min(table.rows(), below + rows_below);
    while (below < end && !is_number(below, column)) ++below;
    texts_above_numbers += below < end ? 1 : 0;
  }
  return table.rows() == 1 ? texts > 0 && numbers == 0 : texts_above_numbers > numbers;
}

bool has_decimal_commas(const Cells& table, char separator) {
  std::map<std::int64_t, std::int64_t> doubtful_row_by_column;
  const auto is_mark = [](char c) { return c == '.' || c == ','; };
  bool is_comma = false;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    for (std::int64_t column = 0; column < table.columns(); ++column) {
      const std::string_view cell = table.cell(row, column);
      const std::size_t mark = std::find_if(cell.begin(), cell.end(), is_mark) - cell.begin();
      if (mark == cell.size() || !parse_number(cell, cell[mark] == ',')) continue;
      is_comma = cell[mark] == ',';
      if (!may_group_thousands(cell, mark)) return is_comma;
      doubtful_row_by_column.try_emplace(column, row);
    }
  }
  if (separator == ',') return false;
  for (const auto& [column, row] : doubtful_row_by_column) check_is_not_grouped(table, row, column);
  return is_comma;
}

bool may_be_split_numbers(const Cells& table, char separator, std::int64_t whole_columns) {
  if (separator != ',' && separator != ' ') return false;
  const auto continues = [&](std::int64_t column) {
    for (std::int64_t row = 0; row < table.rows(); ++row) {
      const std::string_view rest = table.cell(row, column + 1);
      if (table.cell(row, column).find_first_not_of("+-0123456789") != std::string_view::npos ||
          rest.find_first_not_of("0123456789") != std::string_view::npos ||
          (separator == ' ' && rest.size() != 3))
        return false;
    }
    return true;
  };
  std::int64_t fewest = 0;
  for (std::int64_t column = 0; column < table.columns(); ++fewest)
    column += column + 1 < table.columns() && continues(column) ? 2 : 1;
  return fewest <= whole_columns && whole_columns < table.columns();
}

std::string title_hint(const Cells& table) {
  if (!table.has_header() || table.rows() == 0 || !is_header(table, 0)) return "";
  return "; if a title is above the header, start it with '# '";
}

void check_last_column_is_no_spill(const Cells& table) {
  const std::int64_t last = table.columns() - 1;
  if (!table.first_cell(last).empty()) return;
  std::optional<std::int64_t> filled;
  bool has_empty = false;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    has_empty |= table.cell(row, last).empty();
    if (!filled && !table.cell(row, last).empty()) filled = row;
  }
  if (filled && has_empty)
    table.fail(*filled, last, "the row has a cell past the header's last name");
}

void check_quotes_hold_no_rows(const Cells& table, char separator, std::int64_t line) {
  const std::int64_t row = table.rows() - 1;
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    const std::string_view cell = table.cell(row, column);
    const std::int64_t breaks = std::count(cell.begin(), cell.end(), '\n');
    const std::int64_t separators = std::count(cell.begin(), cell.end(), separator);
    if (breaks == 0 || separators < breaks * (table.columns() - 1)) continue;
    for (const std::string& piece : words_of(cell, std::string{separator, '\n'})) {
      if (!parse_any_number(piece)) continue;
      table.fail(
          row, column,
          "a quote runs on to line " + std::to_string(line + breaks) +
              " and holds what look like rows; expected a stray quote to be doubled or removed");
    }
  }
}

}  // namespace isokern::io::detail
