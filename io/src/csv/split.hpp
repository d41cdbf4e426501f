// Text split into cells by libcsv, with what that does not tell: lines, and which cells were
// quoted.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace isokern::io::detail {

inline constexpr std::int64_t column_limit = 1 << 20;

class SplitText {
 public:
  /// One line, unless a quoted cell runs over several.
  struct Row {
    std::size_t first_byte = 0;
    std::size_t first_cell = 0;
    /// From 1.
    std::int64_t line = 1;
    std::uint32_t width = 0;
    std::uint32_t bytes = 0;
  };

  std::vector<Row> rows;
  /// What stopped the splitting, such as "line 3 opens a quote that is never closed".
  std::string fault;

  SplitText() = default;
  /// `text` is from read_text. A space stands for any run of spaces and tabs. A sample is the first
  /// hundred rows or more.
  SplitText(std::string_view text, char separator, bool is_sample);

  /// Without quotes and outer spaces. Empty past the row's end.
  std::string_view cell(const Row& row, std::int64_t column) const {
    if (column >= row.width) return {};
    const std::uint32_t start = column == 0 ? 0 : ends_[row.first_cell + column - 1] / 2;
    return {&text_[row.first_byte + start], ends_[row.first_cell + column] / 2 - start};
  }

  bool is_quoted(const Row& row, std::int64_t column) const {
    return column < row.width && ends_[row.first_cell + column] % 2 == 1;
  }

  bool has(char c) const { return text_.find(c) != std::string::npos; }

 private:
  class Splitter;

  /// All cells, one after another, and then some zeros.
  std::string text_;
  /// Twice the distance from its row's start to each cell's end, plus 1 if it was quoted.
  std::vector<std::uint32_t> ends_;
};

}  // namespace isokern::io::detail
