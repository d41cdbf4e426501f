#include "isokern/io/csv.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/src/io/csv_lines.hpp"
#include "core/src/io/files.hpp"
#include "core/src/io/text.hpp"

namespace isokern::io {
namespace {

using detail::CsvLines;
using detail::parse_number;

constexpr std::size_t column_limit = 1 << 20;

/// How well the first rows split at one separator.
struct Dialect {
  char separator;
  /// The commonest number of cells, and how many rows have it.
  std::size_t columns = 1;
  int regular_rows = 0;
  std::size_t numbers = 0;
  std::size_t cells = 0;

  Dialect(std::string_view text, char tried) : separator(tried) {
    constexpr int sampled_rows = 100;
    std::map<std::size_t, int> rows_by_width;
    CsvLines lines(text, separator);
    for (int row = 0; row < sampled_rows && lines.has_more();) {
      std::string joined;
      std::vector<std::size_t> ends;
      const std::size_t width = lines.read_row(joined, ends);
      if (width == 0) continue;
      ++row;
      if (width > 1) ++rows_by_width[width];
      std::size_t start = 0;
      for (const std::size_t end : ends) {
        const std::string_view cell = std::string_view(joined).substr(start, end - start);
        numbers +=
            parse_number(cell, false) || (separator != ',' && parse_number(cell, true)) ? 1 : 0;
        start = end;
      }
      cells += width;
    }
    for (const auto& [width, rows] : rows_by_width) {
      if (rows >= regular_rows) std::tie(columns, regular_rows) = std::pair(width, rows);
    }
  }

  /// A wrong separator leaves cells that are no numbers, or rows of different lengths.
  double merit() const {
    return cells == 0
               ? 0
               : regular_rows * static_cast<double>(numbers + 1) / static_cast<double>(cells + 1);
  }
};

/// Earlier ones win a tie: "1,5;2,5" splits at commas too, but "1,5" alone is two cells.
Dialect dialect_of(std::string_view text) {
  Dialect best(text, '\t');
  for (const char separator : {';', ',', ' '}) {
    const Dialect other(text, separator);
    const bool takes_commas_for_decimals =
        separator == ' ' && best.separator == ',' && best.regular_rows >= other.regular_rows;
    if (other.merit() > best.merit() && !takes_commas_for_decimals) best = other;
  }
  if (best.regular_rows == 0) best.separator = ';';
  return best;
}

}  // namespace

/// Fills a table from text.
class CsvSplitter {
 public:
  explicit CsvSplitter(CsvTable& table)
      : table_(table), text_(detail::read_as_utf8(table.file_)), dialect_(dialect_of(text_)) {}

  void run() {
    if (dialect_.columns > column_limit)
      detail::fail(table_.file_,
                   "has " + std::to_string(dialect_.columns) + " columns; the limit is 2^20");
    table_.columns_ = static_cast<std::int64_t>(dialect_.columns);
    table_.text_.reserve(text_.size());
    for (CsvLines lines(text_, dialect_.separator); lines.has_more();) read_row(lines);
    if (table_.lines_.empty()) detail::fail(table_.file_, "has no rows");
    drop_empty_last_columns();
    find_decimal_mark();
    table_.first_row_ = is_header(0) ? 1 : 0;
    if (padded_title_line_ > 0 && !table_.has_header() && !table_.number(0, 0)) {
      detail::fail(table_.file_, "line " + std::to_string(padded_title_line_) +
                                     " may be a title or a row of missing values; expected a "
                                     "header below it, or ? in its empty cells");
    }
  }

 private:
  std::string_view cell_at(std::size_t index) const {
    const std::size_t start = index == 0 ? 0 : table_.ends_[index - 1];
    return std::string_view(table_.text_).substr(start, table_.ends_[index] - start);
  }

  /// Of the only row read so far. A spreadsheet pads a title with empty cells.
  bool is_title(std::size_t width) const {
    std::size_t filled = 0;
    std::size_t numbers = 0;
    for (std::size_t index = 0; index < width; ++index) {
      filled += cell_at(index).empty() ? 0 : 1;
      numbers += parse_number(cell_at(index), false) || parse_number(cell_at(index), true) ? 1 : 0;
    }
    const bool starts_with_text =
        !parse_number(cell_at(0), false) && !parse_number(cell_at(0), true);
    const bool fits = width == dialect_.columns || width + 1 == dialect_.columns ||
                      (width == dialect_.columns + 1 && filled < width);
    const bool is_lone_text = filled == 1 && starts_with_text && dialect_.columns > 1;
    return is_lone_text ||
           (starts_with_text &&
            (cell_at(0)[0] == '#' ? width != dialect_.columns
                                  : !fits && 2 * numbers <= width + width - filled));
  }

  void read_row(CsvLines& lines) {
    const std::int64_t line = lines.line();
    std::size_t width = lines.read_row(table_.text_, table_.ends_);
    if (lines.has_open_quote())
      detail::fail(table_.file_,
                   "line " + std::to_string(line) + " opens a quote that is never closed");
    if (width == 0) return;
    if (table_.lines_.empty() && is_title(width)) {
      if (width == dialect_.columns) padded_title_line_ = line;
      table_.text_.clear();
      table_.ends_.clear();
      return;
    }
    // Only some rows may end in a separator. One that lacks it is whole if the others' last is
    // empty.
    for (; width > dialect_.columns && cell_at(table_.ends_.size() - 1).empty(); --width)
      table_.ends_.pop_back();
    if (width + 1 == dialect_.columns) {
      if (short_line_ == 0) short_line_ = line;
      table_.ends_.push_back(table_.text_.size());
    } else if (width != dialect_.columns) {
      fail_ragged(line, width);
    }
    table_.lines_.push_back(line);
  }

  [[noreturn]] void fail_ragged(std::int64_t line, std::size_t width) const {
    detail::fail(table_.file_, "line " + std::to_string(line) + ", column " +
                                   std::to_string(std::min(width, dialect_.columns) + 1) +
                                   ": the row has " + std::to_string(width) + " cells; expected " +
                                   std::to_string(dialect_.columns));
  }

  /// Those of a separator at the end of each line.
  void drop_empty_last_columns() {
    const std::int64_t all = table_.columns_;
    const auto is_empty = [&](std::int64_t column) {
      for (std::int64_t row = 0; row < table_.rows(); ++row) {
        if (!table_.cell(row, column).empty()) return false;
      }
      return true;
    };
    std::int64_t kept = all;
    while (kept > 1 && is_empty(kept - 1)) --kept;
    if (kept == all && short_line_ > 0) fail_ragged(short_line_, dialect_.columns - 1);
    if (kept == all) return;
    for (std::int64_t at = 0; at < table_.rows() * kept; ++at)
      table_.ends_[at] = table_.ends_[at / kept * all + at % kept];
    table_.ends_.resize(table_.rows() * kept);
    table_.columns_ = kept;
    table_.empty_columns_ = all - kept;
  }

  /// Such as "1,048" or "1.048".
  static bool may_group_thousands(std::string_view cell, std::size_t mark) {
    const std::size_t first_digit = cell.find_first_not_of("+-");
    return cell.size() == mark + 4 && mark > first_digit && mark <= first_digit + 3 &&
           cell[first_digit] != '0' && cell.find_first_of("eE") == std::string_view::npos;
  }

  /// The first number whose mark is plainly decimal decides. Numbers with the other mark then count
  /// as text. If none is plain, whole hundreds in the same column suggest thousands.
  void find_decimal_mark() {
    if (dialect_.separator == ',') return;
    std::optional<std::int64_t> doubtful;
    for (std::size_t index = 0; index < table_.ends_.size(); ++index) {
      const std::string_view cell = cell_at(index);
      const std::size_t mark = cell.find_first_of(".,");
      if (mark == std::string_view::npos || !parse_number(cell, cell[mark] == ',')) continue;
      table_.has_decimal_commas_ = cell[mark] == ',';
      if (!may_group_thousands(cell, mark)) return;
      if (!doubtful) doubtful = static_cast<std::int64_t>(index);
    }
    if (!doubtful) return;
    const std::int64_t column = *doubtful % table_.columns_;
    for (std::int64_t row = 0; row < table_.rows(); ++row) {
      if (table_.cell(row, column).size() == 3 &&
          std::abs(table_.number(row, column).value_or(0)) >= 100) {
        table_.fail(*doubtful / table_.columns_, column,
                    detail::quoted(cell_at(*doubtful)) +
                        " may have decimals or grouped thousands; expected no grouping");
      }
    }
  }

  /// A header has text above numbers in more columns than it has numbers. With fewer it may be a
  /// row with a slip in it, which is better reported than skipped.
  bool is_header(std::int64_t row) const {
    constexpr std::int64_t rows_below = 20;
    std::int64_t votes = 0;
    bool has_text = false;
    for (std::int64_t column = 0; column < table_.columns_; ++column) {
      const std::optional<double> own = table_.number(row, column);
      bool has_number_below = false;
      for (std::int64_t below = row + 1; below < std::min(table_.rows(), rows_below); ++below) {
        has_number_below |= !std::isnan(table_.number(below, column).value_or(NAN));
      }
      has_text |= !own;
      if (!own && (has_number_below || table_.rows() == 1)) ++votes;
      if (own && !std::isnan(*own)) --votes;
    }
    return has_text && votes > 0;
  }

  CsvTable& table_;
  std::string text_;
  Dialect dialect_;
  std::int64_t short_line_ = 0;
  std::int64_t padded_title_line_ = 0;
};

CsvTable::CsvTable(const std::filesystem::path& file) : file_(file) { CsvSplitter(*this).run(); }

std::string_view CsvTable::cell(std::int64_t row, std::int64_t column) const {
  const std::int64_t index = (first_row_ + row) * columns_ + column;
  const std::size_t start = index == 0 ? 0 : ends_.at(index - 1);
  return std::string_view(text_).substr(start, ends_.at(index) - start);
}

std::optional<double> CsvTable::number(std::int64_t row, std::int64_t column) const {
  return parse_number(cell(row, column), has_decimal_commas_);
}

void CsvTable::fail(std::int64_t row, std::int64_t column, const std::string& cause) const {
  detail::fail(file_, "line " + std::to_string(lines_.at(first_row_ + row)) + ", column " +
                          std::to_string(column + 1) + ": " + cause);
}

std::string csv_cell(const std::string& text) {
  const bool would_run = text.find_first_of("=+-@\t\r") == 0 && !parse_number(text, false) &&
                         !parse_number(text, true);
  std::string cell = would_run ? "'" + text : text;
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  for (std::size_t at = cell.find('"'); at != std::string::npos; at = cell.find('"', at + 2))
    cell.insert(at, 1, '"');
  return '"' + cell + '"';
}

}  // namespace isokern::io
