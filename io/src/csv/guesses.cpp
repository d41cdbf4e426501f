#include "io/src/csv/guesses.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

namespace isokern::io::detail {
namespace {

/// Where no number tells, "1,048" may be 1.048 or 1048. Small whole numbers in its column suggest
/// the second, and beside points, only whole hundreds do.
char doubtful_mark_at(Cells& table, char separator, std::int64_t doubtful_row,
                      std::int64_t column) {
  const std::string_view cell = table.cell(doubtful_row, column);
  const char mark = cell[cell.find_first_of(".,")];
  bool is_unclear = separator == mark;
  for (std::int64_t row = 0; row < table.rows() && !is_unclear; ++row) {
    is_unclear =
        table.cell(row, column).find(mark) == std::string_view::npos &&
        std::abs(parse_any_number(table.cell(row, column)).value_or(0)) >= (mark == ',' ? 1 : 100);
  }
  if (is_unclear || !currency_of(cell).empty()) {
    table.fail(
        doubtful_row, column,
        quoted(cell) +
            " may have decimals or grouped thousands; expected --decimal point or --decimal comma");
  }
  // Semicolons are the separator of those who write decimal commas.
  if ((mark == ',') != (separator == ';')) {
    table.warn(table.place_text(doubtful_row, column) + ": " + quoted(cell) +
               " is read with decimals; if it has grouped thousands, give --decimal " +
               (mark == ',' ? "point" : "comma"));
  }
  return mark;
}

/// In the first column, from that row on.
bool holds_whole_numbers(const Cells& table, std::int64_t first_row) {
  for (std::int64_t row = first_row; row < table.rows(); ++row) {
    const std::string_view cell = table.cell(row, 0);
    if (cell.empty() || cell.find_first_not_of("0123456789") != std::string_view::npos)
      return false;
  }
  return true;
}

/// pandas calls unnamed columns 0, 1, 2 and so on, perhaps after its index. A row of data could
/// read the same, but hardly above a row numbered 0, or in three columns above decimals.
bool is_numbered_header(const Cells& table, const std::vector<std::string>& line,
                        std::int64_t row_below) {
  constexpr std::int64_t rows_below = 3;
  const std::int64_t first = line[0].empty() ? 1 : 0;
  std::int64_t end = first;
  while (end < table.columns() && line[end] == std::to_string(end - first)) ++end;
  if (end == first || row_below == table.rows() ||
      (end < table.columns() && parse_any_number(line[end])))
    return false;
  // A frame that was shuffled or filtered may start at any number.
  if (first == 1)
    return table.cell(row_below, 0) == "0" || (end > 3 && holds_whole_numbers(table, row_below));
  std::int64_t of_decimals = 0;
  for (std::int64_t column = 0; column < end && row_below + rows_below <= table.rows(); ++column) {
    bool has_marks = true;
    for (std::int64_t below = row_below; below < row_below + rows_below; ++below)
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

bool is_present_number(std::string_view cell) {
  return !std::isnan(parse_any_number(cell).value_or(NAN));
}

}  // namespace

bool is_header(const Cells& table, const std::vector<std::string>& line, std::int64_t row_below) {
  if (is_numbered_header(table, line, row_below)) return true;
  constexpr std::int64_t rows_below = 20;
  const std::int64_t end = std::min(table.rows(), row_below + rows_below);
  std::int64_t numbers = 0;
  std::int64_t texts = 0;
  std::int64_t texts_above_numbers = 0;
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    const std::string& cell = line[column];
    if (is_placeholder(cell)) continue;
    const bool is_spoilt = is_spoilt_value(cell);
    numbers += is_spoilt || is_present_number(cell) ? 1 : 0;
    if (is_spoilt || parse_any_number(cell)) continue;
    ++texts;
    std::int64_t below = row_below;
    while (below < end && !is_present_number(table.cell(below, column))) ++below;
    texts_above_numbers += below < end ? 1 : 0;
  }
  return row_below == table.rows() ? texts > 0 && numbers == 0 : texts_above_numbers > numbers;
}

bool is_row_of_units(const Cells& table, const std::vector<std::string>& line) {
  if (std::any_of(line.begin(), line.end(), is_present_number) || !is_header(table, line, 1))
    return false;
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    for (std::int64_t row = 1; row < table.rows() && !line[column].empty(); ++row) {
      if (table.cell(row, column) == line[column]) return false;
    }
  }
  return true;
}

bool holds_row_names(const Cells& table) {
  std::unordered_set<std::string_view> names;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    const std::string_view name = table.cell(row, 0);
    const bool is_name =
        table.is_quoted(row, 0) || !parse_any_number(name) || name == std::to_string(row + 1);
    if (!is_name || !names.insert(name).second) return false;
  }
  return true;
}

NumberStyle number_style_of(Cells& table, char separator) {
  if (!table.has(',') && (separator == ',' || !table.has('.'))) return {};
  constexpr int enough = 1000;
  int points = 0;
  int commas = 0;
  std::map<std::int64_t, std::int64_t> doubtful_row_by_column;
  for (std::int64_t row = 0; row < table.rows() && points + commas < enough; ++row) {
    for (std::int64_t column = 0; column < table.columns(); ++column) {
      const std::string_view cell = table.cell(row, column);
      if (cell.find_first_of(".,") == std::string_view::npos) continue;
      const bool takes_point = parse_number(cell, {'.'}).has_value();
      // Those who write a dollar first, or a point between commas, do not mean a decimal comma.
      const bool takes_comma = parse_number(cell, {','}) && cell.find('$') > 1 &&
                               !(separator == ',' && cell.find(',') == std::string_view::npos);
      if (takes_point && takes_comma) doubtful_row_by_column.try_emplace(column, row);
      points += takes_point && !takes_comma ? 1 : 0;
      commas += takes_comma && !takes_point ? 1 : 0;
    }
  }
  if (points + commas == 0) {
    for (const auto& [column, row] : doubtful_row_by_column)
      ++(doubtful_mark_at(table, separator, row, column) == '.' ? points : commas);
  }
  return {commas > points ? ',' : '.', points == 0 || commas == 0};
}

bool may_be_split_numbers(const Cells& table, char separator, std::int64_t whole_columns) {
  if (separator != ',' && separator != ' ') return false;
  const auto continues = [&](std::int64_t column) {
    for (std::int64_t row = 0; row < table.rows(); ++row) {
      if (table.is_empty_row(row)) continue;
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
  return table.has_units() ? "; if a title is above the header, start it with '# '" : "";
}

void check_last_column_is_no_spill(const Cells& table) {
  const std::int64_t last = table.columns() - 1;
  if (!table.first_line()[last].empty()) return;
  std::optional<std::int64_t> filled;
  bool has_empty = false;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    has_empty |= table.cell(row, last).empty() && !table.is_empty_row(row);
    if (!filled && !table.cell(row, last).empty()) filled = row;
  }
  if (filled && has_empty)
    table.fail(*filled, last, "the row has a cell past the header's last name");
}

void check_quotes_hold_no_rows(const Cells& table, char separator) {
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    for (std::int64_t column = 0; column < table.columns(); ++column) {
      const std::string_view cell = table.cell(row, column);
      const std::int64_t breaks = std::count(cell.begin(), cell.end(), '\n');
      if (breaks == 0 ||
          std::count(cell.begin(), cell.end(), separator) < breaks * (table.columns() - 1))
        continue;
      const std::vector<std::string> pieces = words_of(cell, std::string{separator, '\n'});
      if (std::none_of(pieces.begin(), pieces.end(), parse_any_number)) continue;
      table.fail(row, column,
                 "a quote runs on for " + std::to_string(breaks + 1) +
                     " lines and holds what look like rows; expected a stray quote to be doubled "
                     "or removed");
    }
  }
}

}  // namespace isokern::io::detail
