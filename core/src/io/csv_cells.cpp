// Splits a table into rows of one width, and sets its titles and comments aside.
#include "core/src/io/csv_cells.hpp"

#include <algorithm>

#include "core/src/io/csv_dialect.hpp"
#include "core/src/io/csv_guesses.hpp"
#include "core/src/io/csv_lines.hpp"
#include "core/src/io/files.hpp"
#include "core/src/io/large_buffer.hpp"

namespace isokern::io::detail {

/// Leaves the cells within the text, so that a table needs little more memory than its file.
class Cells::Splitter {
 public:
  explicit Splitter(Cells& table) : table_(table), dialect_(dialect_of(table.text_)) {}

  void run() {
    table_.stride_ = table_.columns_ = static_cast<std::int64_t>(dialect_.columns);
    reserve();
    CsvLines lines(table_.text_, dialect_.separator);
    while (lines.has_more()) read_row(lines);
    if (table_.rows_.empty()) detail::fail(table_.file_, "has no rows");
    if (starts_with_comment_ &&
        (!is_header(table_, 0) || (table_.rows() > 2 && is_header(table_, 1))))
      drop_comment();
    drop_empty_last_columns();
    if (table_.columns_ > static_cast<std::int64_t>(column_limit)) fail_wide(table_.rows_[0].line);
    // Between commas a decimal comma is rare, and must be quoted.
    if (dialect_.separator != ',' || lines.had_quoted_comma())
      table_.has_decimal_commas_ = has_decimal_commas(table_, dialect_.separator);
    table_.first_row_ = is_header(table_, 0) ? 1 : 0;
    table_.has_header() ? check_last_column_is_no_spill(table_) : check_titles_were_titles();
  }

 private:
  [[noreturn]] void fail_line(std::int64_t line, const std::string& cause) const {
    detail::fail(table_.file_, "line " + std::to_string(line) + cause);
  }

  [[noreturn]] void fail_wide(std::int64_t line) const {
    fail_line(line, " has more than 2^20 columns, which is the limit");
  }

  [[noreturn]] void fail_ragged(std::int64_t line, std::size_t width) const {
    fail_line(line, ", column " + std::to_string(std::min(width, dialect_.columns) + 1) +
                        ": the row has " + std::to_string(width) + " cells; expected " +
                        std::to_string(dialect_.columns));
  }

  void reserve() {
    const std::string& text = table_.text_;
    std::size_t lines = 1;
    for (std::size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1))
      ++lines;
    const std::size_t rows =
        std::min(lines, text.size() / std::max<std::size_t>(dialect_.columns, 2) + 1);
    reserve_large(table_.rows_, rows);
    reserve_large(table_.ends_, rows * dialect_.columns + 1);
  }

  void read_row(CsvLines& lines) {
    const std::int64_t line = lines.line();
    const std::size_t start = lines.next() - table_.text_.data();
    const std::size_t width = lines.read_row(&table_.text_[start], table_.ends_);
    if (lines.fault() == CsvLines::Fault::open_quote)
      fail_line(line, " opens a quote that is never closed");
    if (lines.fault() == CsvLines::Fault::too_wide) fail_wide(line);
    if (lines.fault() == CsvLines::Fault::too_long)
      fail_line(line, " is longer than 64 MiB, which is the limit");
    if (width == 0) return;
    table_.rows_.push_back({start, line});
    if (table_.rows() > (starts_with_comment_ ? 2 : 1) || !set_aside(width)) fit(width);
    if (lines.line() > line + (lines.has_more() ? 1 : 0) && !table_.rows_.empty())
      check_quotes_hold_no_rows(table_, dialect_.separator, line);
  }

  /// Gives the latest row the table's width. Only some rows may end in a separator, so one that
  /// lacks a cell is whole if the others' last is empty.
  void fit(std::size_t width) {
    std::vector<std::uint32_t>& ends = table_.ends_;
    const std::int64_t line = table_.rows_.back().line;
    const auto is_last_empty = [&] { return ends.back() == ends.end()[-2] + cell_gap; };
    for (; width > dialect_.columns && is_last_empty(); --width) ends.pop_back();
    if (width + 1 == dialect_.columns) {
      if (short_line_ == 0) short_line_ = line;
      ends.push_back(ends.back() + cell_gap);
    } else if (width != dialect_.columns) {
      fail_ragged(line, width);
    }
  }

  /// Deals with the latest row if it is a title or a comment. The last comment stays for now if it
  /// has a word for each column, since numpy.savetxt writes a header that way.
  bool set_aside(std::size_t width) {
    const auto cell = [&](std::size_t column) { return table_.cell(table_.rows() - 1, column); };
    const bool is_remark = is_comment(cell(0), dialect_.separator);
    std::size_t filled = 0;
    std::size_t numbers = 0;
    for (std::size_t column = 0; column < width; ++column) {
      filled += cell(column).empty() ? 0 : 1;
      numbers += !cell(column).empty() && parse_any_number(cell(column)) ? 1 : 0;
    }
    if (!is_remark && !is_title(cell(0), width, filled, numbers)) return false;
    if (starts_with_comment_) drop_comment();
    if (is_remark && keep_comment(width)) return true;
    const bool may_be_row = cell(0)[0] != '#' && (width == dialect_.columns || numbers > 0);
    if (may_be_row) doubtful_title_line_ = table_.rows_[0].line;
    short_title_line_ = filled == width && cell(0)[0] != '#' ? table_.rows_[0].line : 0;
    title_width_ = static_cast<std::int64_t>(width);
    table_.rows_.clear();
    table_.ends_.clear();
    return true;
  }

  /// Makes a row of names of the only row so far, if it has a cell or else a word for each column.
  bool keep_comment(std::size_t width) {
    std::vector<std::string> names;
    std::string words;
    for (std::size_t column = 0; column < width; ++column) {
      std::string_view name = table_.cell(0, column);
      if (column == 0) name.remove_prefix(std::min(name.find_first_not_of(' ', 1), name.size()));
      if (!name.empty() || dialect_.separator != ' ') names.emplace_back(name);
      words.append(name).append(" ");
    }
    if (names.size() != dialect_.columns) names = words_of(words, ",;\t ");
    if (names.size() != dialect_.columns) return false;
    table_.ends_.clear();
    std::uint32_t end = 0;
    for (const std::string& name : names) {
      end += name.copy(&table_.text_[table_.rows_[0].start + end], name.size());
      table_.ends_.push_back(end);
      end += cell_gap;
    }
    starts_with_comment_ = true;
    return true;
  }

  /// A spreadsheet pads a title with empty cells.
  bool is_title(std::string_view first, std::size_t width, std::size_t filled,
                std::size_t numbers) const {
    if (parse_any_number(first) || is_spoilt_value(first)) return false;
    if (filled == 1 && dialect_.columns > 1) return true;
    if (first[0] == '#') return width != dialect_.columns;
    const bool fits = width == dialect_.columns || width + 1 == dialect_.columns ||
                      (width == dialect_.columns + 1 && filled < width);
    return !fits && 2 * numbers <= filled;
  }

  void drop_comment() {
    table_.rows_.erase(table_.rows_.begin());
    table_.ends_.erase(table_.ends_.begin(), table_.ends_.begin() + table_.stride_);
    starts_with_comment_ = false;
    if (table_.rows_.empty()) detail::fail(table_.file_, "has no rows");
  }

  /// With no header in between, a line that was set aside may have been meant otherwise.
  void check_titles_were_titles() const {
    if (doubtful_title_line_ > 0 && !table_.number(0, 0)) {
      fail_line(doubtful_title_line_,
                " may be a title or a row that lacks values; expected a header below it, or ? for "
                "each missing value");
    }
    if (short_title_line_ > 0 && may_be_split_numbers(table_, dialect_.separator, title_width_)) {
      fail_line(short_title_line_,
                " may be a title, or the header of numbers with decimal commas or grouped "
                "thousands; expected '# ' before a title, or plain numbers");
    }
  }

  /// Those of a separator at the end of each line.
  void drop_empty_last_columns() {
    while (table_.columns_ > 1 && table_.is_blank(table_.columns_ - 1)) --table_.columns_;
    if (table_.empty_columns() > 0 || short_line_ == 0) return;
    if (short_line_ == table_.rows_[0].line && is_header(table_, 0)) {
      table_.take_first_line_as_header();
      fail_line(short_line_,
                ": the header lacks one name; expected one for each column, row names too" +
                    title_hint(table_));
    }
    fail_ragged(short_line_, dialect_.columns - 1);
  }

  Cells& table_;
  Dialect dialect_;
  bool starts_with_comment_ = false;
  /// Each is 0 if there is no such line.
  std::int64_t short_line_ = 0;
  std::int64_t doubtful_title_line_ = 0;
  std::int64_t short_title_line_ = 0;
  /// The cells in the last title.
  std::int64_t title_width_ = 0;
};

Cells::Cells(std::filesystem::path file) : file_(std::move(file)), text_(read_as_utf8(file_)) {
  Splitter(*this).run();
}

bool Cells::is_blank(std::int64_t column) const {
  for (std::int64_t row = -first_row_; row < rows(); ++row) {
    if (!cell(row, column).empty()) return false;
  }
  return true;
}

void Cells::fail(std::int64_t row, std::int64_t column, const std::string& cause) const {
  detail::fail(file_, "line " + std::to_string(rows_.at(first_row_ + row).line) + ", column " +
                          std::to_string(column + 1) + ": " + cause);
}

}  // namespace isokern::io::detail
