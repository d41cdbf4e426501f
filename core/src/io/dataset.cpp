#include "isokern/io/dataset.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "core/src/io/files.hpp"
#include "core/src/io/text.hpp"
#include "isokern/detail/text.hpp"

namespace isokern::io {
namespace {

using Columns = std::vector<std::int64_t>;

/// Spellings of one class have one key: "1" and "+1.0", or "Yes" and "yes". Numbers sort by value.
using LabelKey = std::pair<double, std::string>;

LabelKey key_of(std::string_view label) {
  std::optional<double> number = detail::parse_number(label, false);
  if (!number) number = detail::parse_number(label, true);
  return number && std::isfinite(*number) ? LabelKey{*number, ""}
                                          : LabelKey{HUGE_VAL, detail::folded(label)};
}

/// The columns of the first line, by folded text.
std::multimap<std::string, std::int64_t> first_line_of(const CsvTable& table) {
  std::multimap<std::string, std::int64_t> columns;
  for (std::int64_t column = 0; column < table.columns(); ++column)
    columns.emplace(detail::folded(table.first_cell(column)), column);
  return columns;
}

/// How many rows below the first line have its text in this column.
std::int64_t repeats_of_first_cell(const CsvTable& table, std::int64_t column) {
  const std::string first = detail::folded(table.first_cell(column));
  std::int64_t repeats = 0;
  for (std::int64_t row = table.has_header() ? 0 : 1; row < table.rows(); ++row)
    repeats += detail::folded(table.cell(row, column)) == first ? 1 : 0;
  return repeats;
}

std::int64_t find_column(CsvTable& table, const std::string& wanted) {
  std::int64_t number = 0;
  const bool is_number =
      std::from_chars(wanted.data(), wanted.data() + wanted.size(), number).ptr ==
      wanted.data() + wanted.size();
  if (is_number && number >= 1 && number <= table.columns()) return number - 1;
  const auto by_name = first_line_of(table);
  std::size_t matches = by_name.count(detail::folded(wanted));
  // A number, or a label that other rows have too, does not make a header of the first line.
  if (matches > 0 && !table.has_header() &&
      (is_number || repeats_of_first_cell(table, by_name.find(detail::folded(wanted))->second) > 0))
    matches = 0;
  if (matches != 1) {
    detail::fail(table.file(),
                 (matches == 0 ? "has no column " : "has more than one column ") +
                     detail::quoted(wanted) + "; expected " +
                     (table.has_header() && matches == 0 ? "a name in its header or " : "") +
                     "a number from 1 to " + std::to_string(table.columns()));
  }
  table.set_has_header(true);
  return by_name.find(detail::folded(wanted))->second;
}

void check_target_is_there(const CsvTable& table, std::int64_t row, std::int64_t column) {
  if (std::isnan(table.number(row, column).value_or(0)))
    table.fail(row, column, "the target is missing; expected one in every row");
}

constexpr std::size_t most_numbered_classes = 20;

/// Refuses what looks like measurements that are no numbers, or like a header of numbers.
void check_are_classes(const CsvTable& table, std::int64_t target, std::size_t classes) {
  const auto rows = static_cast<std::size_t>(table.rows());
  if (classes > most_numbered_classes && 2 * classes > rows) {
    table.fail(
        0, target,
        detail::quoted(table.cell(0, target)) +
            " is text, and few rows share a value; expected numbers, or the task to be given");
  }
  if (!table.has_header() && 4 * classes <= rows && !table.number(0, target) &&
      repeats_of_first_cell(table, target) == 0) {
    table.fail(0, target,
               detail::quoted(table.cell(0, target)) +
                   " may be a name or a class of one row; expected the target to be given by name, "
                   "or the task");
  }
}

std::vector<std::string> labels_of(const CsvTable& table, std::int64_t target,
                                   std::optional<Task> task) {
  constexpr std::size_t class_limit = 1 << 16;
  if (task == Task::regress) return {};
  std::map<LabelKey, std::string> classes;
  std::int64_t text_rows = 0;
  bool is_whole = true;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    check_target_is_there(table, row, target);
    const std::optional<double> number = table.number(row, target);
    text_rows += number ? 0 : 1;
    is_whole &= !number || *number == std::floor(*number);
    if (classes.size() <= class_limit)
      classes.emplace(key_of(table.cell(row, target)), table.cell(row, target));
  }
  // A stray word among numbers does not make classes of them; it is reported when they are
  // read.
  const bool is_measured = 2 * text_rows < table.rows() &&
                           (text_rows > 0 || !is_whole || classes.size() > most_numbered_classes);
  if (!task && is_measured) return {};
  const std::string column = "column " + std::to_string(target + 1);
  if (!task) check_are_classes(table, target, classes.size());
  if (classes.size() > class_limit)
    detail::fail(table.file(), column + " has more than 65536 classes, which is the limit");
  if (classes.size() == 1)
    detail::fail(table.file(), column + " has only one class, " +
                                   detail::quoted(classes.begin()->second) +
                                   "; expected at least two");
  std::vector<std::string> labels;
  labels.reserve(classes.size());
  for (const auto& entry : classes) labels.push_back(entry.second);
  return labels;
}

/// The table's columns for the schema's `wanted` ones, which rise apart from the target at the end.
Columns match_columns(CsvTable& table, const Schema& schema, const Columns& wanted,
                      bool with_targets) {
  const auto by_name = first_line_of(table);
  const auto matches_of = [&](std::int64_t column) {
    return by_name.count(detail::folded(schema.names[column]));
  };
  if (!schema.names.empty() && std::all_of(wanted.begin(), wanted.end(), [&](std::int64_t column) {
        return matches_of(column) == 1;
      })) {
    table.set_has_header(true);
    Columns found;
    for (const std::int64_t column : wanted)
      found.push_back(by_name.find(detail::folded(schema.names[column]))->second);
    return found;
  }
  for (const std::int64_t column : wanted) {
    if (schema.names.empty() || !table.has_header() || matches_of(column) > 0) continue;
    detail::fail(table.file(), "has no column " + detail::quoted(schema.names[column]) +
                                   ", which the model needs");
  }
  Columns found = wanted;
  const auto inputs = static_cast<std::int64_t>(schema.inputs.size());
  if (table.columns() == schema.columns) return found;
  if (table.columns() < schema.columns &&
      table.columns() + table.empty_columns() >= schema.columns &&
      schema.inputs.back() >= table.columns()) {
    detail::fail(table.file(),
                 "has nothing in column " + std::to_string(table.columns() + 1) +
                     "; expected ? for missing values there, or no separator at the ends of lines");
  }
  if (!with_targets && table.columns() == schema.columns - 1) {
    for (std::int64_t& column : found) column -= column > schema.target ? 1 : 0;
  } else if (!with_targets && table.columns() == inputs) {
    std::iota(found.begin(), found.end(), 0);
  } else {
    detail::fail(table.file(), "has " + std::to_string(table.columns()) + " columns; expected " +
                                   std::to_string(schema.columns) +
                                   (with_targets ? ""
                                                 : ", or " + std::to_string(schema.columns - 1) +
                                                       " without the target"));
  }
  return found;
}

template <class T>
T number_at(const CsvTable& table, std::int64_t row, std::int64_t column) {
  const std::optional<double> number = table.number(row, column);
  if (!number)
    table.fail(row, column, detail::quoted(table.cell(row, column)) + " is not a number");
  if (std::abs(*number) > std::numeric_limits<T>::max()) {
    table.fail(row, column,
               detail::quoted(table.cell(row, column)) + " is too large; the limit is " +
                   isokern::detail::to_text(std::numeric_limits<T>::max()));
  }
  return static_cast<T>(*number);
}

}  // namespace

Schema schema_of(CsvTable& table, const ColumnChoice& choice) {
  Schema schema{table.columns()};
  std::vector<bool> is_ignored(table.columns());
  for (const std::string& name : choice.ignored) is_ignored[find_column(table, name)] = true;
  schema.target = choice.target.empty() ? table.columns() - 1 : find_column(table, choice.target);
  if (is_ignored[schema.target])
    detail::fail(table.file(),
                 "column " + std::to_string(schema.target + 1) + " is both the target and ignored");
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    if (table.has_header()) schema.names.emplace_back(table.first_cell(column));
    if (column != schema.target && !is_ignored[column]) schema.inputs.push_back(column);
  }
  if (table.rows() == 0) detail::fail(table.file(), "has no rows below its header");
  if (schema.inputs.empty())
    detail::fail(table.file(), "has no column besides the target; expected at least one input");
  schema.labels = labels_of(table, schema.target, choice.task);
  return schema;
}

template <class T>
Dataset<T> dataset_of(CsvTable& table, const Schema& schema, bool with_targets) {
  Columns wanted = schema.inputs;
  if (with_targets) wanted.push_back(schema.target);
  const Columns columns = match_columns(table, schema, wanted, with_targets);
  if (table.rows() == 0) detail::fail(table.file(), "has no rows below its header");
  std::map<LabelKey, std::size_t> classes;
  for (const std::string& label : schema.labels) classes.emplace(key_of(label), classes.size());

  Dataset<T> data{table.rows()};
  data.inputs.reserve(data.rows * schema.inputs.size());
  for (std::int64_t row = 0; row < data.rows; ++row) {
    for (std::size_t input = 0; input < schema.inputs.size(); ++input)
      data.inputs.push_back(number_at<T>(table, row, columns[input]));
    if (!with_targets) continue;
    check_target_is_there(table, row, columns.back());
    if (schema.labels.empty()) {
      data.targets.push_back(number_at<T>(table, row, columns.back()));
      continue;
    }
    const auto found = classes.find(key_of(table.cell(row, columns.back())));
    if (found == classes.end())
      table.fail(
          row, columns.back(),
          detail::quoted(table.cell(row, columns.back())) + " is not a class that the model knows");
    data.classes.push_back(found->second);
    for (std::size_t label = classes.size() == 2 ? 1 : 0; label < classes.size(); ++label)
      data.targets.push_back(label == found->second ? 1 : 0);
  }
  return data;
}

template Dataset<float> dataset_of(CsvTable&, const Schema&, bool);
template Dataset<double> dataset_of(CsvTable&, const Schema&, bool);

}  // namespace isokern::io
