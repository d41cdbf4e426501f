// Splits text into rows of cells at a given separator.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace isokern::io::detail {

class CsvLines {
 public:
  /// A space stands for any run of spaces and tabs.
  CsvLines(std::string_view text, char separator) : text_(text), separator_(separator) {}

  bool has_more() const { return at_ < text_.size(); }
  std::size_t position() const { return at_; }

  /// The line on which the next row starts, from 1.
  std::int64_t line() const { return line_; }

  /// Whether the text ended inside quotes.
  bool has_open_quote() const { return has_open_quote_; }

  /// Appends the next row's cells to `cells`, and where each ends to `ends`. A row with nothing in
  /// any cell adds none. Returns how many it added.
  std::size_t read_row(std::string& cells, std::vector<std::size_t>& ends) {
    const std::size_t old_size = cells.size();
    const std::size_t old_count = ends.size();
    for (bool goes_on = true; goes_on;) {
      skip_blanks();
      if (separator_ == ' ' && is_at_line_end()) break;
      if (has_more() && text_[at_] == '"') read_quoted(cells);
      const std::size_t start = at_;
      while (!is_at_line_end() && text_[at_] != separator_ &&
             (separator_ != ' ' || text_[at_] != '\t'))
        ++at_;
      cells += trimmed(text_.substr(start, at_ - start));
      ends.push_back(cells.size());
      goes_on = !is_at_line_end();
      if (goes_on) ++at_;
    }
    pass_line_end();
    if (cells.size() == old_size) ends.resize(old_count);
    return ends.size() - old_count;
  }

 private:
  static std::string_view trimmed(std::string_view cell) {
    while (!cell.empty() && (cell.front() == ' ' || cell.front() == '\t')) cell.remove_prefix(1);
    while (!cell.empty() && (cell.back() == ' ' || cell.back() == '\t')) cell.remove_suffix(1);
    return cell;
  }

  bool is_at_line_end() const { return !has_more() || text_[at_] == '\n' || text_[at_] == '\r'; }

  void pass_line_end() {
    if (!has_more()) return;
    at_ += text_.compare(at_, 2, "\r\n") == 0 ? 2 : 1;
    ++line_;
  }

  void skip_blanks() {
    while (has_more() && (text_[at_] == ' ' || (text_[at_] == '\t' && separator_ != '\t'))) ++at_;
  }

  void read_quoted(std::string& cells) {
    std::string inside;
    for (++at_; has_more();) {
      if (is_at_line_end()) {
        inside += '\n';
        pass_line_end();
      } else if (text_[at_] != '"' || text_.compare(at_++, 2, "\"\"") == 0) {
        inside += text_[at_++];
      } else {
        cells += trimmed(inside);
        return;
      }
    }
    has_open_quote_ = true;
  }

  std::string_view text_;
  char separator_;
  std::size_t at_ = 0;
  std::int64_t line_ = 1;
  bool has_open_quote_ = false;
};

}  // namespace isokern::io::detail
