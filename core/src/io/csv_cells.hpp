// What a CsvTable holds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/src/io/csv_lines.hpp"
#include "core/src/io/plain_number.hpp"
#include "core/src/io/text.hpp"

namespace isokern::io::detail {

/// Rows count from 0 below any header, and the header is row -1.
class Cells {
 public:
  explicit Cells(std::filesystem::path file);

  const std::filesystem::path& file() const { return file_; }
  std::int64_t rows() const { return static_cast<std::int64_t>(rows_.size()) - first_row_; }
  std::int64_t columns() const { return columns_; }
  /// Those past the last that has any value, as a trailing separator makes one.
  std::int64_t empty_columns() const { return stride_ - columns_; }
  bool has_header() const { return first_row_ > 0; }

  /// Overrules the guess, for a caller that knows the columns' names.
  void take_first_line_as_header() { first_row_ = 1; }

  std::string_view cell(std::int64_t row, std::int64_t column) const {
    row += first_row_;
    return cell_in(&text_[rows_[row].start], &ends_[row * stride_], column);
  }

  /// The first line's cell, whether or not that is a header.
  std::string_view first_cell(std::int64_t column) const { return cell(-first_row_, column); }

  /// Whether the column has neither a name nor any value.
  bool is_blank(std::int64_t column) const;

  /// NaN if the cell is missing, and nothing if it is text.
  std::optional<double> number(std::int64_t row, std::int64_t column) const {
    return parse_number(cell(row, column), has_decimal_commas_);
  }

  /// Quicker than number(), for some columns of one row, but NaN for all except plain numbers.
  template <class T>
  void read_plain_numbers(std::int64_t row, const std::int64_t* columns, std::size_t count,
                          T* numbers) const {
    const char* const text = &text_[rows_[first_row_ + row].start];
    const std::uint32_t* const ends = &ends_[(first_row_ + row) * stride_];
    const char mark = has_decimal_commas_ ? ',' : '.';
    for (std::size_t i = 0; i < count; ++i)
      numbers[i] = static_cast<T>(parse_plain_number(cell_in(text, ends, columns[i]), mark));
  }

  /// Throws an Error that gives the cell's line and column, both from 1, and then `cause`.
  [[noreturn]] void fail(std::int64_t row, std::int64_t column, const std::string& cause) const;

 private:
  class Splitter;

  struct Row {
    std::size_t start;
    std::int64_t line;
  };

  std::filesystem::path file_;
  /// The rows as CsvLines leaves them, and how far from its row's start each cell ends.
  std::string text_;
  std::vector<std::uint32_t> ends_;
  std::vector<Row> rows_;
  std::int64_t stride_ = 0;
  std::int64_t columns_ = 0;
  std::int64_t first_row_ = 0;
  bool has_decimal_commas_ = false;
};

}  // namespace isokern::io::detail
