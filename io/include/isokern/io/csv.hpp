// Tables as people save them. Any fault is an isokern::Error that names the file, place and cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "isokern/error.hpp"

namespace isokern::io {

class CsvTable;

namespace detail {
class Cells;
Cells& cells_of(CsvTable& table);
}  // namespace detail

struct CsvOptions {
  /// Any that iconv knows, such as "windows-1252" or "utf-16".
  std::string encoding = "UTF-8";
  /// '.' or ','. Without it the numbers tell, and a table whose numbers do not is refused.
  std::optional<char> decimal_mark{};
};

/// A table's cells as UTF-8 text, without their quotes and outer spaces. Rows and columns count
/// from 0, below any header.
class CsvTable {
 public:
  /// Works out the separator, and whether there are title lines and a header.
  explicit CsvTable(const std::filesystem::path& file, const CsvOptions& options = {});
  CsvTable(CsvTable&&) noexcept;
  CsvTable& operator=(CsvTable&&) noexcept;
  ~CsvTable();

  std::int64_t rows() const;
  std::int64_t columns() const;

  /// Empty if there is no header.
  std::vector<std::string> names() const;

  std::string_view cell(std::int64_t row, std::int64_t column) const;

  /// NaN if the cell is missing, and nothing if it is text.
  std::optional<double> number(std::int64_t row, std::int64_t column) const;

  /// What a user should be told of how the table was read, here and by schema_of.
  const std::vector<std::string>& warnings() const;

 private:
  friend detail::Cells& detail::cells_of(CsvTable& table);

  std::unique_ptr<detail::Cells> cells_;
};

/// A cell for a CSV file: quoted where needed, and kept from running as a spreadsheet's formula.
std::string csv_cell(const std::string& text);

}  // namespace isokern::io
