#include "isokern/io/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/src/io/csv_classes.hpp"
#include "core/src/io/csv_columns.hpp"
#include "core/src/io/csv_guesses.hpp"
#include "core/src/io/files.hpp"
#include "core/src/io/large_buffer.hpp"
#include "core/src/io/text.hpp"
#include "isokern/detail/text.hpp"

namespace isokern::io {
namespace {

using detail::Cells;
using detail::Columns;

template <class T>
T number_at(const Cells& table, std::int64_t row, std::int64_t column) {
  const std::optional<double> number = table.number(row, column);
  if (!number) {
    const std::string hint = table.has_header()
                                 ? detail::title_hint(table)
                                 : "; if this line is a header, give the target by name";
    table.fail(
        row, column,
        detail::quoted(table.cell(row, column)) + " is not a number" + (row == 0 ? hint : ""));
  }
  if (std::abs(*number) > std::numeric_limits<T>::max()) {
    table.fail(row, column,
               detail::quoted(table.cell(row, column)) + " is too large; the limit is " +
                   isokern::detail::to_text(std::numeric_limits<T>::max()));
  }
  return static_cast<T>(*number);
}

void check_schema(const Schema& schema) {
  if (detail::is_sound(schema)) return;
  throw Error("isokern::io::dataset_of", "schema",
              " contradicts itself; expected one from schema_of");
}

template <class T>
Dataset<T> read_rows(Cells& table, const Schema& schema, bool with_targets) {
  check_schema(schema);
  Columns wanted = schema.inputs;
  if (with_targets) wanted.push_back(schema.target);
  const Columns columns = detail::match_columns(table, schema, wanted, with_targets);
  if (table.rows() == 0) detail::fail(table.file(), "has no rows below its header");
  detail::ClassFinder class_at(schema.labels);
  const std::size_t inputs = schema.inputs.size();
  const std::size_t outputs = schema.outputs();

  Dataset<T> data{table.rows()};
  detail::resize_large(data.inputs, data.rows * inputs);
  if (with_targets && !schema.labels.empty()) detail::reserve_large(data.classes, data.rows);
  if (with_targets) detail::resize_large(data.targets, data.rows * outputs);
  for (std::int64_t row = 0; row < data.rows; ++row) {
    T* const numbers = &data.inputs[row * inputs];
    table.read_plain_numbers(row, columns.data(), inputs, numbers);
    for (std::size_t input = 0; input < inputs; ++input) {
      if (std::isnan(numbers[input])) numbers[input] = number_at<T>(table, row, columns[input]);
    }
    if (!with_targets) continue;
    if (schema.labels.empty()) {
      detail::target_at(table, row, columns.back());
      data.targets[row] = number_at<T>(table, row, columns.back());
    } else {
      const std::size_t found = data.classes.emplace_back(class_at(table, row, columns.back()));
      data.targets[row * outputs + (outputs > 1 ? found : 0)] = outputs > 1 || found == 1 ? 1 : 0;
    }
  }
  return data;
}

}  // namespace

bool detail::is_sound(const Schema& schema) {
  const auto is_input = [&](std::int64_t column) {
    return column >= 0 && column < schema.columns && column != schema.target;
  };
  return schema.target >= 0 && schema.target < schema.columns && !schema.inputs.empty() &&
         std::all_of(schema.inputs.begin(), schema.inputs.end(), is_input) &&
         schema.labels.size() != 1 &&
         (schema.names.empty() || static_cast<std::int64_t>(schema.names.size()) == schema.columns);
}

Schema schema_of(CsvTable& table, const ColumnChoice& choice) {
  Cells& cells = detail::cells_of(table);
  Schema schema{table.columns()};
  std::vector<bool> is_ignored(table.columns());
  for (const std::string& name : choice.ignored)
    is_ignored[detail::find_column(cells, name)] = true;
  schema.target =
      choice.target.empty() ? table.columns() - 1 : detail::find_column(cells, choice.target);
  if (is_ignored[schema.target])
    detail::fail(cells.file(),
                 "column " + std::to_string(schema.target + 1) + " is both the target and ignored");
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    if (column != schema.target && !is_ignored[column]) schema.inputs.push_back(column);
  }
  if (table.rows() == 0) detail::fail(cells.file(), "has no rows below its header");
  if (schema.inputs.empty())
    detail::fail(cells.file(), "has no column besides the target; expected at least one input");
  detail::check_none_is_blank(cells, schema.inputs);
  schema.names = table.names();
  schema.labels = detail::labels_of(cells, schema.target, choice.task);
  return schema;
}

template <class T>
Dataset<T> dataset_of(CsvTable& table, const Schema& schema) {
  return read_rows<T>(detail::cells_of(table), schema, true);
}

template <class T>
Dataset<T> inputs_of(CsvTable& table, const Schema& schema) {
  return read_rows<T>(detail::cells_of(table), schema, false);
}

template Dataset<float> dataset_of(CsvTable&, const Schema&);
template Dataset<double> dataset_of(CsvTable&, const Schema&);
template Dataset<float> inputs_of(CsvTable&, const Schema&);
template Dataset<double> inputs_of(CsvTable&, const Schema&);

}  // namespace isokern::io
