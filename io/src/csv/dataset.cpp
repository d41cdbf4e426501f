#include "isokern/io/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/src/common/files.hpp"
#include "io/src/common/large_buffer.hpp"
#include "io/src/common/text.hpp"
#include "io/src/csv/categories.hpp"
#include "io/src/csv/classes.hpp"
#include "io/src/csv/columns.hpp"
#include "isokern/text.hpp"

namespace isokern::io {
namespace {

using detail::Cells;
using detail::Columns;

/// Reads the numbers of one column, and sees that they keep their meaning as T.
template <class T>
class NumberColumn {
 public:
  NumberColumn(const Cells& table, std::int64_t column) : table_(table), column_(column) {}

  T read(std::int64_t row) {
    double number = 0;
    const std::string_view cell = table_.cell(row, column_);
    if (!detail::parse_plain_number(cell, table_.style(), number) || !(std::abs(number) <= limit))
      number = read_unusual(row);
    if (number < low_) low_ = number;
    if (number > high_) high_ = number;
    return static_cast<T>(number);
  }

  /// Unix times a minute apart, for one, are all the same float.
  void check_keeps_differences() const {
    constexpr double least_steps = 256;
    const double step = std::max<double>(std::max(-low_, high_) * std::numeric_limits<T>::epsilon(),
                                         std::numeric_limits<T>::denorm_min());
    if (std::is_same_v<T, double> || !(high_ > low_) || high_ - low_ >= least_steps * step) return;
    detail::fail(table_.file(),
                 table_.column_text(column_) +
                     " has values that float cannot tell apart; expected it to be read in double");
  }

 private:
  static constexpr double limit = std::numeric_limits<T>::max();

  double read_unusual(std::int64_t row) const {
    const std::optional<double> number = table_.number(row, column_);
    if (!number) detail::fail_not_number(table_, row, column_);
    if (std::abs(*number) > limit) {
      table_.fail(row, column_,
                  detail::quoted(table_.cell(row, column_)) + " is too large; the limit is " +
                      to_text(std::numeric_limits<T>::max()));
    }
    return *number;
  }

  const Cells& table_;
  std::int64_t column_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

void check_has_one_currency(const Cells& table, std::int64_t column) {
  std::string_view first;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    const std::string_view currency = detail::currency_of(table.cell(row, column));
    if (first.empty()) first = currency;
    if (currency.empty() || currency == first) continue;
    table.fail(row, column,
               detail::quoted(table.cell(row, column)) + " follows amounts in " +
                   std::string(first) + "; expected one currency in a column");
  }
}

void check_schema(const Schema& schema) {
  if (detail::is_sound(schema)) return;
  throw Error("isokern::io::dataset_of", "schema",
              " contradicts itself; expected one from schema_of");
}

enum class Targets { none, compact, all };

template <class T>
Dataset<T> read_rows(Cells& table, const Schema& schema, Targets targets) {
  check_schema(schema);
  const bool with_targets = targets != Targets::none;
  const bool has_weights = with_targets && schema.weight >= 0;
  const bool has_classes = with_targets && !schema.labels.empty();
  Columns wanted = schema.inputs;
  if (has_weights) wanted.push_back(schema.weight);
  if (with_targets) wanted.push_back(schema.target);
  const Columns columns = detail::match_columns(table, schema, wanted, with_targets);
  if (table.rows() == 0) detail::fail(table.file(), "has no rows below its header");
  detail::ClassFinder class_at(schema);
  const std::size_t inputs = schema.inputs.size();
  const std::size_t outputs = has_classes && targets == Targets::compact ? 0 : schema.outputs();
  std::vector<NumberColumn<T>> numbers;
  std::vector<std::optional<detail::CategoryColumn>> texts(columns.size());
  for (std::size_t n = 0; n < columns.size() - (has_classes ? 1 : 0); ++n) {
    numbers.emplace_back(table, columns[n]);
    if (n < inputs && schema.is_text(n)) texts[n].emplace(table, columns[n], schema.categories[n]);
  }

  Dataset<T> data;
  detail::reserve_large(data.inputs, table.rows() * inputs);
  if (has_classes) detail::reserve_large(data.classes, table.rows());
  if (with_targets) detail::resize_large(data.targets, table.rows() * outputs);
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    if (with_targets && table.is_empty_row(row)) continue;
    for (std::size_t input = 0; input < inputs; ++input) {
      auto& text = texts[input];
      data.inputs.push_back(text ? static_cast<T>(text->read(row)) : numbers[input].read(row));
    }
    if (has_weights && !(data.weights.emplace_back(numbers[inputs].read(row)) >= 0))
      table.fail(row, columns[inputs],
                 "the row's weight is missing or negative; expected 0 or more");
    if (has_classes) {
      const std::size_t found = data.classes.emplace_back(class_at(table, row, columns.back()));
      if (outputs > 0)
        data.targets[data.rows * outputs + (outputs > 1 ? found : 0)] =
            outputs > 1 || found == 1 ? 1 : 0;
    } else if (with_targets && std::isnan(data.targets[data.rows] = numbers.back().read(row))) {
      detail::fail_missing_target(table, row, columns.back());
    }
    ++data.rows;
  }
  if (with_targets) data.targets.resize(data.rows * outputs);
  // Every sign of a currency but the dollar starts with one of these bytes.
  const bool may_mix_currencies = table.has('\xc2') || table.has('\xe2');
  for (std::size_t n = 0; n < numbers.size(); ++n) {
    if (with_targets) numbers[n].check_keeps_differences();
    if (may_mix_currencies && !texts[n]) check_has_one_currency(table, columns[n]);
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
         schema.labels.size() != 1 && (schema.weight == -1 || is_input(schema.weight)) &&
         (schema.categories.empty() || schema.categories.size() == schema.inputs.size()) &&
         (schema.names.empty() || static_cast<std::int64_t>(schema.names.size()) == schema.columns);
}

Schema schema_of(CsvTable& table, const ColumnChoice& choice, SchemaNotes* notes) {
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
  if (!choice.weight.empty()) schema.weight = detail::find_column(cells, choice.weight);
  std::vector<bool> is_text(table.columns());
  for (const std::string& name : choice.text) is_text[detail::find_column(cells, name)] = true;
  if (schema.weight == schema.target)
    detail::fail(cells.file(),
                 cells.column_text(schema.target) + " is both the target and the weight");
  if (is_text[schema.target] && choice.task == Task::regress) {
    detail::fail(cells.file(), cells.column_text(schema.target) +
                                   " is text; expected numbers in a target for regression");
  }
  if (detail::is_header_of_text(cells)) cells.take_first_line_as_header();
  if (table.rows() == 0) detail::fail(cells.file(), "has no rows below its header");
  SchemaNotes found;
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    if (column == schema.target || column == schema.weight || is_ignored[column]) continue;
    if (detail::is_row_labels(cells, column)) {
      found.row_labels.push_back(column);
      continue;
    }
    detail::Categories categories = detail::categories_of(cells, column, is_text[column]);
    (categories.are_unique ? found.unique_texts : schema.inputs).push_back(column);
    if (categories.names.empty()) continue;
    schema.categories.resize(schema.inputs.size());
    schema.categories.back() = std::move(categories.names);
  }
  if (!schema.categories.empty()) schema.categories.resize(schema.inputs.size());
  if (schema.inputs.empty()) {
    detail::fail(
        cells.file(),
        std::string("has no column besides the target") +
            (found.unique_texts.empty() ? "" : " and text that differs in nearly every row") +
            "; expected at least one input");
  }
  detail::check_none_is_blank(cells, schema.inputs);
  schema.names = table.names();
  detail::Classes classes =
      detail::classes_of(cells, schema.target, choice.task, is_text[schema.target]);
  schema.labels = std::move(classes.labels);
  found.task_reason = classes.reason;
  if (notes != nullptr) *notes = found;
  return schema;
}

template <class T>
Dataset<T> dataset_of(CsvTable& table, const Schema& schema) {
  return read_rows<T>(detail::cells_of(table), schema, Targets::all);
}

template <class T>
Dataset<T> compact_dataset_of(CsvTable& table, const Schema& schema) {
  return read_rows<T>(detail::cells_of(table), schema, Targets::compact);
}

template <class T>
Dataset<T> inputs_of(CsvTable& table, const Schema& schema) {
  return read_rows<T>(detail::cells_of(table), schema, Targets::none);
}

template Dataset<float> dataset_of(CsvTable&, const Schema&);
template Dataset<double> dataset_of(CsvTable&, const Schema&);
template Dataset<float> compact_dataset_of(CsvTable&, const Schema&);
template Dataset<double> compact_dataset_of(CsvTable&, const Schema&);
template Dataset<float> inputs_of(CsvTable&, const Schema&);
template Dataset<double> inputs_of(CsvTable&, const Schema&);

}  // namespace isokern::io
