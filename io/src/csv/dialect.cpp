// Finds a table's separator by trying each on the first rows.
#include "io/src/csv/dialect.hpp"

#include <map>
#include <tuple>

#include "io/src/csv/split.hpp"
#include "io/src/csv/values.hpp"

namespace isokern::io::detail {
namespace {

/// How well the first rows split at one separator.
struct Trial {
  Dialect dialect;
  /// The rows that have the commonest number of cells.
  int regular_rows = 0;
  std::int64_t numbers = 0;
  std::int64_t cells = 0;

  Trial(std::string_view text, char separator) : dialect{separator} {
    constexpr int sampled_rows = 100;
    std::map<std::int64_t, int> rows_by_width;
    const SplitText sample(text, separator, true);
    int seen = 0;
    for (const SplitText::Row& row : sample.rows) {
      if (row.bytes == 0 || is_comment(sample.cell(row, 0), separator)) continue;
      if (++seen > sampled_rows || cells > 4 * column_limit) break;
      // A lone cell is a title, or a row that is split at the wrong place, unless it is a plain
      // number.
      const std::string_view first = sample.cell(row, 0);
      if (row.width > 1 ||
          (first.find(' ') == std::string::npos && parse_number(first, {'.', false})))
        ++rows_by_width[row.width];
      for (std::int64_t column = 0; column < row.width; ++column)
        numbers += parse_any_number(sample.cell(row, column)) ? 1 : 0;
      cells += row.width;
    }
    for (const auto& [width, rows] : rows_by_width) {
      if (rows >= regular_rows) std::tie(dialect.columns, regular_rows) = std::pair(width, rows);
    }
  }

  /// A wrong separator leaves cells that are no numbers, or rows of different lengths.
  double merit() const {
    return regular_rows * static_cast<double>(numbers + 1) / static_cast<double>(cells + 1);
  }
};

}  // namespace

/// Earlier ones win a tie: "1,5;2,5" splits at commas too, but "1,5" alone is two cells.
Dialect dialect_of(std::string& text, std::optional<char> decimal_mark) {
  const std::size_t start = text.rfind('"', 0) == 0 ? 1 : 0;
  if (text.compare(start, 4, "sep=") == 0 && text.find('\n') == 2 * start + 5) {
    const char separator = text[start + 4];
    text.erase(0, text.find('\n'));
    return Trial(text, separator).dialect;
  }
  Trial best(text, '\t');
  for (const char separator : {';', '|', ',', ' '}) {
    if (separator == decimal_mark && text.find('"') == std::string::npos) continue;
    const Trial other(text, separator);
    const bool takes_commas_for_decimals = separator == ' ' && best.dialect.separator == ',' &&
                                           best.regular_rows >= other.regular_rows;
    if (other.merit() > best.merit() && !takes_commas_for_decimals) best = other;
  }
  return best.regular_rows == 0 ? Dialect{';'} : best.dialect;
}

}  // namespace isokern::io::detail
