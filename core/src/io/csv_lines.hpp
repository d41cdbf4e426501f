// Splits text into rows of cells at a given separator.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace isokern::io::detail {

inline constexpr std::size_t column_limit = 1 << 20;
inline constexpr std::ptrdiff_t line_limit = 1 << 26;

class CsvLines {
 public:
  enum class Fault { none, open_quote, too_wide, too_long };

  /// `text` has no zero byte. A space stands for any run of spaces and tabs.
  CsvLines(const std::string& text, char separator) : at_(text.c_str()), separator_(separator) {
    for (const char stop : {'\0', '\n', '\r', separator, separator == ' ' ? '\t' : separator})
      ends_cell_[static_cast<unsigned char>(stop)] = true;
  }

  bool has_more() const { return *at_ != '\0' && fault_ == Fault::none; }

  /// The line on which the next row starts, from 1.
  std::int64_t line() const { return line_; }

  /// What stopped the reading of the latest row.
  Fault fault() const { return fault_; }

  /// Writes the next row's cells one after another from `cells` on, which may be the text that has
  /// been read, and appends to `ends` how far from there each ends. A row with nothing in any cell
  /// adds none. Returns how many it added.
  std::size_t read_row(char* cells, std::vector<std::uint32_t>& ends) {
    const char* const start = at_;
    const std::size_t old_count = ends.size();
    char* to = cells;
    for (bool goes_on = true; goes_on && fault_ == Fault::none;) {
      skip_blanks();
      if (separator_ == ' ' && is_at_line_end()) break;
      to = read_cell(to);
      ends.push_back(static_cast<std::uint32_t>(to - cells));
      goes_on = !is_at_line_end();
      if (goes_on) ++at_;
      // One more, for a separator at the end.
      if (ends.size() - old_count > column_limit + 1) fault_ = Fault::too_wide;
      if (at_ - start > line_limit && fault_ == Fault::none) fault_ = Fault::too_long;
    }
    if (fault_ == Fault::none) pass_line_end();
    if (to == cells) ends.resize(old_count);
    return ends.size() - old_count;
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  static bool is_no_break_space(const char* at) { return at[0] == '\xc2' && at[1] == '\xa0'; }

  bool is_at_line_end() const { return *at_ == '\0' || *at_ == '\n' || *at_ == '\r'; }

  void pass_line_end() {
    if (*at_ == '\0') return;
    at_ += at_[0] == '\r' && at_[1] == '\n' ? 2 : 1;
    ++line_;
  }

  void skip_blanks() {
    for (;; ++at_) {
      if (is_no_break_space(at_)) {
        ++at_;
      } else if (*at_ != ' ' && (*at_ != '\t' || separator_ == '\t')) {
        return;
      }
    }
  }

  char* read_cell(char* const start) {
    char* to = *at_ == '"' ? read_quoted(start) : start;
    // A copy, since a store of a char might change any member.
    const char* from = at_;
    while (!ends_cell_[static_cast<unsigned char>(*from)]) *to++ = *from++;
    at_ = from;
    while (to > start && (is_blank(to[-1]) || (to - start > 1 && is_no_break_space(to - 2))))
      to -= is_blank(to[-1]) ? 1 : 2;
    return to;
  }

  char* read_quoted(char* const start) {
    char* to = start;
    for (++at_; *at_ != '\0';) {
      char next = '\n';
      if (is_at_line_end()) {
        pass_line_end();
      } else if (*at_ != '"' || *++at_ == '"') {
        next = *at_++;
      } else {
        return to;
      }
      if (to > start || !is_blank(next)) *to++ = next;
    }
    fault_ = Fault::open_quote;
    return to;
  }

  const char* at_;
  char separator_;
  std::array<bool, 256> ends_cell_{};
  std::int64_t line_ = 1;
  Fault fault_ = Fault::none;
};

}  // namespace isokern::io::detail
