#include "io/src/csv/categories.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>

#include "io/src/csv/classes.hpp"
#include "io/src/csv/columns.hpp"
#include "isokern/io/dataset.hpp"

namespace isokern::io::detail {
namespace {

/// Quotes make text of a word such as NA.
bool lacks_category(const Cells& table, std::int64_t row, std::int64_t column) {
  return table.cell(row, column).empty() ||
         (!table.is_quoted(row, column) && std::isnan(table.number(row, column).value_or(0)));
}

/// Most columns are plainly numbers, and reading each twice would double the time.
bool starts_with_numbers_alone(const Cells& table, std::int64_t column) {
  constexpr int enough = 1000;
  int numbers = 0;
  for (std::int64_t row = 0; row < table.rows() && numbers < enough; ++row) {
    const std::optional<double> number = table.number(row, column);
    if (!number) return false;
    numbers += std::isnan(*number) ? 0 : 1;
  }
  return true;
}

/// Such as "5%", which is better refused than taken for a category. "<30" names a bin.
bool is_measurement(std::string_view cell) {
  return cell.find_first_of("<>") != 0 && (is_spoilt_value(cell) || parse_any_number(cell));
}

}  // namespace

bool is_header_of_text(const Cells& table) {
  if (table.has_header() || table.rows() < 3) return false;
  int repeating = 0;
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    if (table.number(0, column) || is_first_cell_repeated(table, column)) return false;
    std::int64_t row = 2;
    while (row < table.rows() && table.cell(row, column) != table.cell(1, column)) ++row;
    repeating += row < table.rows() ? 1 : 0;
  }
  return repeating >= 2;
}

Categories categories_of(Cells& table, std::int64_t column, bool is_text) {
  if (!is_text && starts_with_numbers_alone(table, column)) return {};
  const Census census(table, column);
  // A lone word among numbers is a slip, however few they are.
  if (!is_text && (!census.is_text() || (census.texts == 1 && census.numbers > 0))) return {};
  std::unordered_set<std::string_view> spellings;
  std::int64_t present = 0;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    if (lacks_category(table, row, column)) continue;
    spellings.insert(table.cell(row, column));
    ++present;
  }
  if (!is_text && std::all_of(spellings.begin(), spellings.end(), is_measurement)) return {};
  if (!is_text && census.numbers > 0) {
    table.warn(table.column_text(column) + " mixes numbers with text, such as " +
               detail::quoted(table.cell(census.first_text_row, column)) +
               "; all are taken for text");
  }
  std::vector<std::string> names =
      categories_among(std::vector<std::string>(spellings.begin(), spellings.end()), present);
  const auto twin =
      std::adjacent_find(names.begin(), names.end(),
                         [](const auto& a, const auto& b) { return folded(a) == folded(b); });
  if (twin != names.end()) {
    table.warn("in " + table.column_text(column) + ", " + detail::quoted(twin[0]) + " and " +
               detail::quoted(twin[1]) +
               " differ only in letter case, and are different categories");
  }
  const bool are_unique = names.empty() && present > 0;
  return {std::move(names), are_unique};
}

CategoryColumn::CategoryColumn(const Cells& table, std::int64_t column,
                               const std::vector<std::string>& names)
    : table_(table), column_(column) {
  for (std::size_t place = 0; place < names.size(); ++place) by_name_.emplace(names[place], place);
}

double CategoryColumn::read(std::int64_t row) {
  const std::string_view cell = table_.cell(row, column_);
  if (const auto known = by_spelling_.find(cell); known != by_spelling_.end()) return known->second;
  if (lacks_category(table_, row, column_)) return NAN;
  const auto named = by_name_.find(composed(cell));
  const double place = named == by_name_.end() ? -1 : named->second;
  // A word such as NA is not remembered, since the next may have no quotes.
  if (!std::isnan(table_.number(row, column_).value_or(0))) by_spelling_.emplace(cell, place);
  return place;
}

}  // namespace isokern::io::detail

std::vector<std::string> isokern::io::categories_among(const std::vector<std::string>& spellings,
                                                       std::int64_t rows) {
  if (rows >= 10 && 10 * static_cast<std::int64_t>(spellings.size()) > 9 * rows) return {};
  std::set<std::pair<std::string, std::string>> sorted;
  for (const std::string& spelling : spellings)
    sorted.emplace(detail::folded(spelling), detail::composed(spelling));
  std::vector<std::string> names;
  names.reserve(sorted.size());
  for (const auto& entry : sorted) names.push_back(entry.second);
  return names;
}
