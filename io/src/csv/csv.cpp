#include "isokern/io/csv.hpp"

#include <algorithm>

#include "io/src/common/files.hpp"
#include "io/src/csv/cells.hpp"

namespace isokern::io {
namespace {

void check_place(const detail::Cells& cells, const char* what, std::int64_t at,
                 std::int64_t count) {
  if (at >= 0 && at < count) return;
  detail::fail(cells.file(), std::string("has no ") + what + " " + std::to_string(at) +
                                 "; expected 0 or more, and less than " + std::to_string(count));
}

}  // namespace

detail::Cells& detail::cells_of(CsvTable& table) { return *table.cells_; }

CsvTable::CsvTable(const std::filesystem::path& file, const CsvOptions& options)
    : cells_(std::make_unique<detail::Cells>(file, options)) {}
CsvTable::CsvTable(CsvTable&&) noexcept = default;
CsvTable& CsvTable::operator=(CsvTable&&) noexcept = default;
CsvTable::~CsvTable() = default;

std::int64_t CsvTable::rows() const { return cells_->rows(); }

std::int64_t CsvTable::columns() const { return cells_->columns(); }

std::vector<std::string> CsvTable::names() const {
  return cells_->has_header() ? cells_->first_line() : std::vector<std::string>();
}

const std::vector<std::string>& CsvTable::warnings() const { return cells_->warnings(); }

std::string_view CsvTable::cell(std::int64_t row, std::int64_t column) const {
  check_place(*cells_, "row", row, rows());
  check_place(*cells_, "column", column, columns());
  return cells_->cell(row, column);
}

std::optional<double> CsvTable::number(std::int64_t row, std::int64_t column) const {
  check_place(*cells_, "row", row, rows());
  check_place(*cells_, "column", column, columns());
  return cells_->number(row, column);
}

std::string csv_cell(const std::string& text) {
  // After a sign, plain words and numbers can call nothing and refer to nothing outside the sheet.
  const auto is_plain = [](unsigned char c) {
    return c >= 0x80 || c == ' ' || c == '.' || c == ',' || c == '+' || c == '-' || c == '%' ||
           c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  const bool would_run =
      text.find_first_of("=@\t\r") == 0 ||
      (text.find_first_of("+-") == 0 && !std::all_of(text.begin(), text.end(), is_plain));
  std::string cell = would_run ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\t\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace isokern::io
