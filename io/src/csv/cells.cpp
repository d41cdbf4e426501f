// Finds the table in a text: below its titles and comments, with rows of one width.
#include "io/src/csv/cells.hpp"

#include <algorithm>

#include "io/src/common/files.hpp"
#include "io/src/csv/dialect.hpp"
#include "io/src/csv/guesses.hpp"

namespace isokern::io::detail {

class Cells::Finder {
 public:
  Finder(Cells& table, const Dialect& dialect)
      : table_(table), rows_(table.split_.rows), dialect_(dialect) {}

  void run(std::optional<char> decimal_mark) {
    table_.columns_ = dialect_.columns;
    skip_titles();
    drop_blank_lines();
    if (rows_.empty() && comment_.empty()) detail::fail(table_.file_, "has no rows");
    find_header();
    drop_empty_last_columns();
    if (table_.columns_ > column_limit)
      fail_line(header_.line, " has more than 2^20 columns, which is the limit");
    if (table_.has('\n')) check_quotes_hold_no_rows(table_, dialect_.separator);
    if (table_.has_header_) skip_units();
    check_widths();
    if (table_.has_header_) {
      check_header();
    } else {
      check_titles_were_titles();
    }
    table_.style_ =
        decimal_mark ? NumberStyle{*decimal_mark} : number_style_of(table_, dialect_.separator);
  }

 private:
  using Row = SplitText::Row;

  [[noreturn]] void fail_line(std::int64_t line, const std::string& cause) const {
    detail::fail(table_.file_, "line " + std::to_string(line) + cause);
  }

  std::vector<std::string> cells_of(const Row& row, std::int64_t count) const {
    std::vector<std::string> cells;
    for (std::int64_t column = 0; column < count; ++column)
      cells.emplace_back(table_.split_.cell(row, column));
    return cells;
  }

  void skip_titles() {
    const auto is_above = [&](const Row& row) { return row.bytes == 0 || sets_aside(row); };
    rows_.erase(rows_.begin(), std::find_if_not(rows_.begin(), rows_.end(), is_above));
  }

  /// Whether the row is a title or a comment. The last comment is kept in mind if it has a word for
  /// each column, since numpy.savetxt writes a header that way.
  bool sets_aside(const Row& row) {
    const std::vector<std::string> cells = cells_of(row, row.width);
    const std::int64_t width = row.width;
    const bool is_remark = is_comment(cells[0], dialect_.separator);
    std::int64_t filled = 0;
    std::int64_t numbers = 0;
    for (const std::string& cell : cells) {
      filled += cell.empty() ? 0 : 1;
      numbers += !cell.empty() && parse_any_number(cell) ? 1 : 0;
    }
    if (!is_remark && !is_title(cells[0], width, filled, numbers)) return false;
    comment_ = is_remark ? names_in_comment(cells) : std::vector<std::string>();
    if (!comment_.empty()) return true;
    const bool is_marked = cells[0][0] == '#';
    if (!is_marked && (width == dialect_.columns || numbers > 0)) doubtful_title_line_ = row.line;
    short_title_ = filled == width && !is_marked ? row : Row();
    return true;
  }

  /// A spreadsheet pads a title with empty cells.
  bool is_title(const std::string& first, std::int64_t width, std::int64_t filled,
                std::int64_t numbers) const {
    if (parse_any_number(first) || is_spoilt_value(first)) return false;
    if (filled == 1 && dialect_.columns > 1) return true;
    if (first[0] == '#') return width != dialect_.columns;
    const bool fits = width == dialect_.columns || width + 1 == dialect_.columns ||
                      (width > dialect_.columns && filled == dialect_.columns);
    return !fits && 2 * numbers <= filled;
  }

  /// Its cells, or else its words, if there is one for each column.
  std::vector<std::string> names_in_comment(std::vector<std::string> names) const {
    names[0].erase(0, names[0].find_first_not_of(' ', 1));
    if (dialect_.separator == ' ') names.erase(names.begin());
    const auto fits = [&] { return static_cast<std::int64_t>(names.size()) == dialect_.columns; };
    if (fits()) return names;
    std::string words;
    for (const std::string& name : names) words += name + " ";
    names = words_of(words, ",;|\t ");
    return fits() ? names : std::vector<std::string>();
  }

  /// A row of empty cells stays, so that predictions keep their places. In a single column, a blank
  /// line is such a row.
  void drop_blank_lines() {
    while (!rows_.empty() && rows_.back().bytes == 0) rows_.pop_back();
    if (dialect_.columns == 1) return;
    rows_.erase(
        std::remove_if(rows_.begin(), rows_.end(), [](const Row& row) { return row.width == 0; }),
        rows_.end());
  }

  void find_header() {
    if (!rows_.empty()) header_ = rows_[0];
    table_.first_line_ = cells_of(header_, dialect_.columns);
    const bool is_first_a_header = !rows_.empty() && is_header(table_, table_.first_line_, 1);
    if (!comment_.empty() && is_header(table_, comment_, 0) &&
        !(is_first_a_header && rows_.size() > 1)) {
      table_.first_line_ = comment_;
      table_.has_header_ = true;
      header_ = Row();
    } else if (rows_.empty()) {
      detail::fail(table_.file_, "has no rows");
    } else if (is_first_a_header) {
      table_.take_first_line_as_header();
    }
  }

  /// Those of a separator at the end of each line.
  void drop_empty_last_columns() {
    while (table_.columns_ > 1 && table_.is_blank(table_.columns_ - 1)) --table_.columns_;
    table_.empty_columns_ = dialect_.columns - table_.columns_;
    table_.first_line_.resize(table_.columns_);
  }

  void skip_units() {
    if (table_.rows() < 2 || !is_row_of_units(table_, cells_of(table_.row_at(0), table_.columns_)))
      return;
    table_.warn("line " + std::to_string(table_.row_at(0).line) +
                " is taken for the units of the header above it, and left out");
    table_.has_units_ = true;
    ++table_.first_row_;
  }

  void check_width(const Row& row) const {
    std::int64_t width = row.width;
    while (width > table_.columns_ && table_.split_.cell(row, width - 1).empty()) --width;
    if (width == table_.columns_ || row.bytes == 0) return;
    fail_line(row.line, ", column " + std::to_string(std::min(width, table_.columns_) + 1) +
                            ": the row has " + std::to_string(width) + " cells; expected " +
                            std::to_string(table_.columns_));
  }

  void check_widths() const {
    for (std::int64_t row = 0; row < table_.rows(); ++row) check_width(table_.row_at(row));
  }

  /// R writes no cell above its row names.
  void check_header() {
    if (header_.width == 0 || header_.width + 1 != table_.columns_) {
      check_width(header_);
      return check_last_column_is_no_spill(table_);
    }
    if (table_.has_units_ || !holds_row_names(table_)) {
      fail_line(header_.line,
                ": the header lacks one name; expected one for each column" + title_hint(table_));
    }
    table_.first_line_.insert(table_.first_line_.begin(), "");
    table_.first_line_.pop_back();
  }

  /// With no header in between, a line that was set aside may have been meant otherwise.
  void check_titles_were_titles() const {
    if (doubtful_title_line_ > 0 && !parse_any_number(table_.cell(0, 0))) {
      fail_line(doubtful_title_line_,
                " may be a title or a row that lacks values; expected a header below it, or ? for "
                "each missing value");
    }
    if (short_title_.width > 0 &&
        may_be_split_numbers(table_, dialect_.separator, short_title_.width)) {
      fail_line(short_title_.line,
                " may be a title, or the header of numbers with decimal commas or grouped "
                "thousands; expected '# ' before a title, or --decimal comma");
    }
  }

  Cells& table_;
  std::vector<Row>& rows_;
  Dialect dialect_;
  std::vector<std::string> comment_;
  /// The first row, unless a comment is the header.
  Row header_;
  /// The last title, if it could be the header of fewer columns.
  Row short_title_;
  /// 0 if there is no such line.
  std::int64_t doubtful_title_line_ = 0;
};

Cells::Cells(std::filesystem::path file, const CsvOptions& options) : file_(std::move(file)) {
  if (options.decimal_mark && options.decimal_mark != '.' && options.decimal_mark != ',')
    throw Error("isokern::io::CsvTable", "options.decimal_mark", " is neither '.' nor ','");
  std::string text = read_text(file_, options.encoding);
  const Dialect dialect = dialect_of(text, options.decimal_mark);
  split_ = SplitText(text, dialect.separator, false);
  if (!split_.fault.empty()) detail::fail(file_, split_.fault);
  Finder(*this, dialect).run(options.decimal_mark);
}

bool Cells::is_blank(std::int64_t column) const {
  for (std::int64_t row = 0; row < rows(); ++row) {
    if (!cell(row, column).empty()) return false;
  }
  return first_line_[column].empty();
}

std::string Cells::column_text(std::int64_t column) const {
  const bool has_name = has_header_ && !first_line_[column].empty();
  return "column " + std::to_string(column + 1) +
         (has_name ? " (" + detail::quoted(first_line_[column]) + ")" : "");
}

std::string Cells::place_text(std::int64_t row, std::int64_t column) const {
  return "line " + std::to_string(row_at(row).line) + ", column " + std::to_string(column + 1);
}

void Cells::fail(std::int64_t row, std::int64_t column, const std::string& cause) const {
  detail::fail(file_, place_text(row, column) + ": " + cause);
}

void Cells::warn(const std::string& text) {
  const std::string warning = printable(file_.string() + ": " + text);
  if (std::find(warnings_.begin(), warnings_.end(), warning) == warnings_.end())
    warnings_.push_back(warning);
}

}  // namespace isokern::io::detail
