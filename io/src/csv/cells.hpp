// What a CsvTable holds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/src/common/text.hpp"
#include "io/src/csv/split.hpp"
#include "io/src/csv/values.hpp"
#include "isokern/io/csv.hpp"

namespace isokern::io::detail {

/// Rows count from 0 below any header.
class Cells {
 public:
  Cells(std::filesystem::path file, const CsvOptions& options);

  const std::filesystem::path& file() const { return file_; }
  std::int64_t rows() const { return static_cast<std::int64_t>(split_.rows.size()) - first_row_; }
  std::int64_t columns() const { return columns_; }
  /// Those past the last that has any value, as a trailing separator makes one.
  std::int64_t empty_columns() const { return empty_columns_; }
  bool has_header() const { return has_header_; }
  bool has_units() const { return has_units_; }

  /// Overrules the guess, for a caller that knows the columns' names.
  void take_first_line_as_header() {
    if (!has_header_) ++first_row_;
    has_header_ = true;
  }

  /// The first line's cells, whether or not that is a header.
  const std::vector<std::string>& first_line() const { return first_line_; }

  std::string_view cell(std::int64_t row, std::int64_t column) const {
    return split_.cell(row_at(row), column);
  }
  bool is_quoted(std::int64_t row, std::int64_t column) const {
    return split_.is_quoted(row_at(row), column);
  }
  bool is_empty_row(std::int64_t row) const { return row_at(row).bytes == 0; }
  /// Whether any cell holds this byte.
  bool has(char c) const { return split_.has(c); }

  /// Whether the column has neither a name nor any value.
  bool is_blank(std::int64_t column) const;

  /// NaN if the cell is missing, and nothing if it is text.
  std::optional<double> number(std::int64_t row, std::int64_t column) const {
    return parse_number(cell(row, column), style_);
  }

  NumberStyle style() const { return style_; }

  /// Such as "column 2 ('age')".
  std::string column_text(std::int64_t column) const;
  /// Such as "line 7, column 2".
  std::string place_text(std::int64_t row, std::int64_t column) const;
  [[noreturn]] void fail(std::int64_t row, std::int64_t column, const std::string& cause) const;

  void warn(const std::string& text);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  class Finder;

  const SplitText::Row& row_at(std::int64_t row) const { return split_.rows[first_row_ + row]; }

  std::filesystem::path file_;
  SplitText split_;
  std::vector<std::string> first_line_;
  std::int64_t columns_ = 0;
  std::int64_t empty_columns_ = 0;
  std::int64_t first_row_ = 0;
  bool has_header_ = false;
  bool has_units_ = false;
  NumberStyle style_;
  std::vector<std::string> warnings_;
};

}  // namespace isokern::io::detail
