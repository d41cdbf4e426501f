// Finds a table's separator by trying each on the first rows.
#include "core/src/io/csv_dialect.hpp"

#include <map>
#include <memory>
#include <tuple>

#include "core/src/io/csv_lines.hpp"
#include "core/src/io/text.hpp"

namespace isokern::io::detail {
namespace {

/// How well the first rows split at one separator.
struct Trial {
  Dialect dialect;
  /// The rows that have the commonest number of cells.
  int regular_rows = 0;
  std::size_t numbers = 0;
  std::size_t cells = 0;

  Trial(const std::string& text, char separator, char* room) : dialect{separator} {
    constexpr int sampled_rows = 100;
    std::map<std::size_t, int> rows_by_width;
    CsvLines lines(text, separator);
    std::vector<std::uint32_t> ends;
    for (int row = 0; row < sampled_rows && cells < 4 * column_limit && lines.has_more();) {
      ends.clear();
      const std::size_t width = lines.read_row(room, ends);
      if (width == 0 || is_comment({room, ends[0]}, separator)) continue;
      if (lines.fault() != CsvLines::Fault::none && !rows_by_width.empty()) break;
      ++row;
      // A lone cell is a title, or a row that is split at the wrong place, unless it is a number.
      if (width > 1 || parse_number({room, ends[0]}, false)) ++rows_by_width[width];
      for (std::size_t column = 0; column < width; ++column)
        numbers += parse_any_number(cell_in(room, ends.data(), column)) ? 1 : 0;
      cells += width;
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
Dialect dialect_of(const std::string& text) {
  // Left untouched, it takes no memory past the longest row.
  const std::unique_ptr<char[]> room(new char[text.size()]);
  Trial best(text, '\t', room.get());
  for (const char separator : {';', ',', ' '}) {
    const Trial other(text, separator, room.get());
    const bool takes_commas_for_decimals = separator == ' ' && best.dialect.separator == ',' &&
                                           best.regular_rows >= other.regular_rows;
    if (other.merit() > best.merit() && !takes_commas_for_decimals) best = other;
  }
  return best.regular_rows == 0 ? Dialect{';'} : best.dialect;
}

}  // namespace isokern::io::detail
