// Tables as people save them. Any fault is an isokern::Error that names the file, place and cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isokern/error.hpp"

namespace isokern::io {

/// A table's cells as UTF-8 text, without their quotes and outer spaces.
class CsvTable {
 public:
  /// Works out the encoding and the separator, and whether there are title lines and a header.
  explicit CsvTable(const std::filesystem::path& file);

  std::int64_t rows() const { return static_cast<std::int64_t>(lines_.size()) - first_row_; }
  std::int64_t columns() const { return columns_; }
  /// Those past the last that has any value, as a trailing separator makes one.
  std::int64_t empty_columns() const { return empty_columns_; }
  bool has_header() const { return first_row_ > 0; }

  /// Overrules the guess, for a caller that knows the columns' names.
  void set_has_header(bool has_header) { first_row_ = has_header && !lines_.empty() ? 1 : 0; }

  /// The first line's cell, whether or not that is a header.
  std::string_view first_cell(std::int64_t column) const { return cell(-first_row_, column); }
  std::string_view cell(std::int64_t row, std::int64_t column) const;

  /// NaN if the cell is missing, and nothing if it is text.
  std::optional<double> number(std::int64_t row, std::int64_t column) const;

  /// Throws an Error that gives the cell's line and column, both from 1, and then `cause`.
  [[noreturn]] void fail(std::int64_t row, std::int64_t column, const std::string& cause) const;

  const std::filesystem::path& file() const { return file_; }

 private:
  friend class CsvSplitter;

  std::filesystem::path file_;
  /// The cells one after another, and where each ends.
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<std::int64_t> lines_;
  std::int64_t columns_ = 0;
  std::int64_t empty_columns_ = 0;
  std::int64_t first_row_ = 0;
  bool has_decimal_commas_ = false;
};

/// A cell for a CSV file: quoted where needed, and kept from running as a spreadsheet's formula.
std::string csv_cell(const std::string& text);

}  // namespace isokern::io
