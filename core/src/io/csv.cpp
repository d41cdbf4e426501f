#include "isokern/io/csv.hpp"

#include "core/src/io/csv_cells.hpp"
#include "core/src/io/files.hpp"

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

CsvTable::CsvTable(const std::filesystem::path& file)
    : cells_(std::make_unique<detail::Cells>(file)) {}
CsvTable::CsvTable(CsvTable&&) noexcept = default;
CsvTable& CsvTable::operator=(CsvTable&&) noexcept = default;
CsvTable::~CsvTable() = default;

std::int64_t CsvTable::rows() const { return cells_->rows(); }

std::int64_t CsvTable::columns() const { return cells_->columns(); }

std::vector<std::string> CsvTable::names() const {
  std::vector<std::string> names;
  for (std::int64_t column = 0; column < columns() && cells_->has_header(); ++column)
    names.emplace_back(cells_->first_cell(column));
  return names;
}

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

std::string detail::csv_cell(const std::string& text) {
  const bool would_run = text.find_first_of("=+-@\t\r") == 0 && !detail::parse_any_number(text);
  std::string cell = would_run ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\t\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace isokern::io
