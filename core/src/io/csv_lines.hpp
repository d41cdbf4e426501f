// Splits text into rows of cells at a given separator.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "core/src/io/byte_word.hpp"

namespace isokern::io::detail {

inline constexpr std::size_t column_limit = 1 << 20;
inline constexpr std::ptrdiff_t line_limit = 1 << 26;

/// What follows each cell, in its separator's place, so that most can stay where the file has them.
inline constexpr std::uint32_t cell_gap = 1;

inline std::string_view cell_in(const char* row, const std::uint32_t* ends, std::size_t column) {
  const std::uint32_t start = column == 0 ? 0 : ends[column - 1] + cell_gap;
  return {row + start, ends[column] - start};
}

class CsvLines {
 public:
  enum class Fault { none, open_quote, too_wide, too_long };

  /// `text` is from read_as_utf8. A space stands for any run of spaces and tabs.
  CsvLines(const std::string& text, char separator) : at_(text.c_str()), separator_(separator) {}

  bool has_more() const { return *at_ != '\0' && fault_ == Fault::none; }

  /// Where the next row starts.
  const char* next() const { return at_; }

  /// The line on which the next row starts, from 1.
  std::int64_t line() const { return line_; }

  /// What stopped the reading of the latest row.
  Fault fault() const { return fault_; }

  /// Known only where the separator is a comma.
  bool had_quoted_comma() const { return had_quoted_comma_; }

  /// Writes the next row's cells from `cells` on, as cell_in finds them, and appends to `ends`
  /// how far from there each ends. It is quickest in place, at next(). A row with nothing in any
  /// cell adds none. Returns how many it added.
  std::size_t read_row(char* cells, std::vector<std::uint32_t>& ends) {
    const char* const start = at_;
    const std::size_t old_count = ends.size();
    char* to = cells == start ? cells + pass_bare_cells(ends) : cells;
    for (bool goes_on = true; goes_on && fault_ == Fault::none;) {
      skip_blanks();
      if (separator_ == ' ' && is_at_line_end()) break;
      to = read_cell(to);
      ends.push_back(static_cast<std::uint32_t>(to - cells));
      to += cell_gap;
      goes_on = !is_at_line_end();
      if (goes_on) ++at_;
      // One more, for a separator at the end.
      if (ends.size() - old_count > column_limit + 1) fault_ = Fault::too_wide;
      if (at_ - start > line_limit && fault_ == Fault::none) fault_ = Fault::too_long;
    }
    if (fault_ == Fault::none) pass_line_end();
    const std::size_t gaps = cell_gap * (ends.size() - old_count);
    if (to == cells + gaps) ends.resize(old_count);
    return ends.size() - old_count;
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }

  static bool is_no_break_space(const char* at) { return at[0] == '\xc2' && at[1] == '\xa0'; }

  bool is_at_line_end() const { return *at_ == '\0' || *at_ == '\n' || *at_ == '\r'; }

  bool is_at_cell_end() const {
    return *at_ == separator_ || is_at_line_end() || (separator_ == ' ' && *at_ == '\t');
  }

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

  /// The next byte that may mean something. Line ends and the tab all sort below the space.
  const char* next_special(const char* at) const {
    for (;; at += word_bytes) {
      const Word word = word_at(at);
      const Word flags =
          flag_first(word, separator_) | flag_first(word, '"') | flag_first_below(word, ' ');
      if (flags != 0) return at + first_flagged(flags);
    }
  }

  /// The quick way through a row, for as long as its cells need no trimming and a separator follows
  /// them. Returns the bytes passed.
  std::size_t pass_bare_cells(std::vector<std::uint32_t>& ends) {
    // Past ASCII, a byte may be part of a no-break space.
    const auto is_bare = [](char edge) { return static_cast<signed char>(edge) > '"'; };
    // A cell takes a byte at least, so a row this short is within both limits.
    constexpr std::size_t most_bytes = std::min<std::size_t>(column_limit, line_limit);
    const char* const start = at_;
    const char* cell = start;
    while (is_bare(*cell)) {
      const char* const end = next_special(cell);
      const auto length = static_cast<std::size_t>(end - start);
      if (*end != separator_ || length >= most_bytes || (end > cell && !is_bare(end[-1]))) break;
      ends.push_back(static_cast<std::uint32_t>(length));
      cell = end + 1;
    }
    at_ = cell;
    return cell - start;
  }

  char* copy_to_special(char* to) {
    const char* const from = at_;
    at_ = next_special(from);
    const std::size_t length = at_ - from;
    if (to != from && length > 0) std::memmove(to, from, length);
    return to + length;
  }

  char* read_cell(char* const start) {
    char* to = *at_ == '"' ? read_quoted(start) : start;
    while (!is_at_cell_end()) {
      *to++ = *at_++;
      if (!is_at_cell_end()) to = copy_to_special(to);
    }
    while (to > start && (is_blank(to[-1]) || (to - start > 1 && is_no_break_space(to - 2))))
      to -= is_blank(to[-1]) ? 1 : 2;
    return to;
  }

  char* read_quoted(char* const start) {
    ++at_;
    while (is_blank(*at_)) ++at_;
    char* to = copy_to_special(start);
    for (; *at_ != '\0'; to = copy_to_special(to)) {
      char next = '\n';
      if (is_at_line_end()) {
        pass_line_end();
      } else if (*at_ != '"' || *++at_ == '"') {
        next = *at_++;
      } else {
        return to;
      }
      had_quoted_comma_ |= next == ',';
      *to++ = next;
    }
    fault_ = Fault::open_quote;
    return to;
  }

  const char* at_;
  char separator_;
  bool had_quoted_comma_ = false;
  std::int64_t line_ = 1;
  Fault fault_ = Fault::none;
};

}  // namespace isokern::io::detail
