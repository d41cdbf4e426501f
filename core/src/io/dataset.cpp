#include "isokern/io/dataset.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <unordered_map>

#include "core/src/io/csv_cells.hpp"
#include "core/src/io/files.hpp"
#include "core/src/io/large_buffer.hpp"
#include "core/src/io/text.hpp"
#include "isokern/detail/text.hpp"

namespace isokern::io {
namespace {

using detail::Cells;
using Columns = std::vector<std::int64_t>;

/// Spellings of one class have one key: "1" and "+1.0", or "Yes" and "yes". Numbers sort by value.
using LabelKey = std::pair<double, std::string>;

LabelKey key_of(std::string_view label) {
  const std::optional<double> number = detail::parse_any_number(label);
  return number && std::isfinite(*number) ? LabelKey{*number, ""}
                                          : LabelKey{HUGE_VAL, detail::folded(label)};
}

/// Finds columns by their text in the first line, in any letter case.
class FirstLine {
 public:
  static constexpr std::int64_t absent = -1;
  static constexpr std::int64_t repeated = -2;

  explicit FirstLine(const Cells& table) {
    for (std::int64_t column = 0; column < table.columns(); ++column) {
      const auto [entry, is_new] = columns_.emplace(key_for(table.first_cell(column)), column);
      if (!is_new) entry->second = repeated;
    }
  }

  std::int64_t find(std::string_view name) const {
    const auto entry = columns_.find(key_for(name));
    return entry == columns_.end() ? absent : entry->second;
  }

 private:
  /// A header may have been written as a comment.
  static std::string key_for(std::string_view name) {
    const std::size_t start = name.find_first_not_of("# ");
    return detail::folded(start == std::string_view::npos ? name : name.substr(start));
  }

  std::map<std::string, std::int64_t> columns_;
};

/// How many rows below the first line have its text in this column.
std::int64_t repeats_of_first_cell(const Cells& table, std::int64_t column) {
  const std::string first = detail::folded(table.first_cell(column));
  std::int64_t repeats = 0;
  for (std::int64_t row = table.has_header() ? 0 : 1; row < table.rows(); ++row)
    repeats += detail::folded(table.cell(row, column)) == first ? 1 : 0;
  return repeats;
}

std::int64_t find_column(Cells& table, const std::string& wanted) {
  std::int64_t number = 0;
  const bool is_number =
      std::from_chars(wanted.data(), wanted.data() + wanted.size(), number).ptr ==
      wanted.data() + wanted.size();
  if (is_number && number >= 1 && number <= table.columns()) return number - 1;
  std::int64_t column = FirstLine(table).find(wanted);
  // A number, or a label that other rows have too, does not make a header of the first line.
  if (column >= 0 && !table.has_header() && (is_number || repeats_of_first_cell(table, column) > 0))
    column = FirstLine::absent;
  if (column < 0) {
    const bool is_absent = column == FirstLine::absent;
    detail::fail(table.file(),
                 (is_absent ? "has no column " : "has more than one column ") +
                     detail::quoted(wanted) + "; expected " +
                     (table.has_header() && is_absent ? "a name in its header or " : "") +
                     "a number from 1 to " + std::to_string(table.columns()));
  }
  table.take_first_line_as_header();
  return column;
}

/// The number in a target's cell, or nothing if that is text.
std::optional<double> target_at(const Cells& table, std::int64_t row, std::int64_t column) {
  const std::optional<double> number = table.number(row, column);
  if (std::isnan(number.value_or(0)))
    table.fail(row, column, "the target is missing; expected one in every row");
  if (!number && detail::is_spreadsheet_error(table.cell(row, column)))
    table.fail(
        row, column,
        detail::quoted(table.cell(row, column)) + " is a spreadsheet's error; expected a target");
  return number;
}

constexpr std::size_t most_numbered_classes = 20;

/// Refuses what looks like measurements that are no numbers, or like a header of numbers.
void check_are_classes(const Cells& table, std::int64_t target, std::size_t classes) {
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

std::vector<std::string> labels_of(const Cells& table, std::int64_t target,
                                   std::optional<Task> task) {
  constexpr std::size_t class_limit = 1 << 16;
  if (task == Task::regress) return {};
  std::int64_t text_rows = 0;
  bool is_whole = true;
  std::unordered_map<std::string_view, bool> is_text;
  std::map<LabelKey, std::string> classes;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    const std::string_view label = table.cell(row, target);
    if (const auto known = is_text.find(label); known != is_text.end()) {
      text_rows += known->second ? 1 : 0;
      continue;
    }
    const std::optional<double> number = target_at(table, row, target);
    text_rows += number ? 0 : 1;
    is_whole &= !number || *number == std::floor(*number);
    if (classes.size() > class_limit) continue;
    is_text.emplace(label, !number);
    classes.emplace(key_of(label), label);
  }
  // A stray word among numbers does not make classes of them; it is reported when they are read.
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

/// Where a name repeats, only its place tells the columns apart.
void check_repeated_names_are_in_place(const Cells& table, const Schema& schema,
                                       const Columns& wanted) {
  const bool lacks_target = table.columns() == schema.columns - 1;
  for (const std::int64_t column : wanted) {
    const std::int64_t place = column - (lacks_target && column > schema.target ? 1 : 0);
    if (place < table.columns() &&
        detail::folded(table.first_cell(place)) == detail::folded(schema.names[column]))
      continue;
    detail::fail(table.file(),
                 "has a name more than once, and " + detail::quoted(schema.names[column]) +
                     " is not in column " + std::to_string(place + 1) +
                     "; expected names that differ, or the order of the training table");
  }
}

/// The table's columns for the schema's `wanted` ones, which rise apart from the target at the end.
Columns match_columns(Cells& table, const Schema& schema, const Columns& wanted,
                      bool with_targets) {
  if (!schema.names.empty()) {
    const FirstLine first_line(table);
    Columns named;
    for (const std::int64_t column : wanted) {
      named.push_back(first_line.find(schema.names[column]));
      if (named.back() != FirstLine::absent || !table.has_header()) continue;
      detail::fail(table.file(), "has no column " + detail::quoted(schema.names[column]) +
                                     ", which the model needs");
    }
    if (*std::min_element(named.begin(), named.end()) >= 0) {
      table.take_first_line_as_header();
      return named;
    }
    if (table.has_header()) check_repeated_names_are_in_place(table, schema, wanted);
  }
  if (schema.names.empty() && table.has_header() && table.first_cell(0).empty())
    detail::fail(table.file(),
                 "starts with a column of row names; expected the columns of the training table");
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
T number_at(const Cells& table, std::int64_t row, std::int64_t column) {
  const std::optional<double> number = table.number(row, column);
  if (!number) {
    table.fail(
        row, column,
        detail::quoted(table.cell(row, column)) + " is not a number" +
            (row == 0 && !table.has_header() ? "; if this line is a header, give the target by name"
                                             : ""));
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

/// Finds the classes of a target column, working each spelling out only once.
class ClassFinder {
 public:
  explicit ClassFinder(const std::vector<std::string>& labels) {
    for (std::size_t place = 0; place < labels.size(); ++place)
      by_key_.emplace(key_of(labels[place]), place);
  }

  std::size_t operator()(const Cells& table, std::int64_t row, std::int64_t column) {
    const std::string_view label = table.cell(row, column);
    const auto known = by_spelling_.find(label);
    if (known != by_spelling_.end()) return known->second;
    target_at(table, row, column);
    const auto found = by_key_.find(key_of(label));
    if (found == by_key_.end())
      table.fail(row, column, detail::quoted(label) + " is not a class that the model knows");
    return by_spelling_[label] = found->second;
  }

 private:
  std::map<LabelKey, std::size_t> by_key_;
  std::unordered_map<std::string_view, std::size_t> by_spelling_;
};

template <class T>
Dataset<T> read_rows(Cells& table, const Schema& schema, bool with_targets) {
  check_schema(schema);
  Columns wanted = schema.inputs;
  if (with_targets) wanted.push_back(schema.target);
  const Columns columns = match_columns(table, schema, wanted, with_targets);
  if (table.rows() == 0) detail::fail(table.file(), "has no rows below its header");
  ClassFinder class_at(schema.labels);
  const std::size_t outputs = schema.outputs();

  Dataset<T> data{table.rows()};
  detail::reserve_large(data.inputs, data.rows * schema.inputs.size());
  if (with_targets && !schema.labels.empty()) detail::reserve_large(data.classes, data.rows);
  if (with_targets) detail::resize_large(data.targets, data.rows * outputs);
  for (std::int64_t row = 0; row < data.rows; ++row) {
    for (std::size_t input = 0; input < schema.inputs.size(); ++input) {
      const double plain = table.plain_number(row, columns[input]);
      data.inputs.push_back(std::isnan(plain) ? number_at<T>(table, row, columns[input])
                                              : static_cast<T>(plain));
    }
    if (!with_targets) continue;
    if (schema.labels.empty()) {
      target_at(table, row, columns.back());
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
  for (const std::string& name : choice.ignored) is_ignored[find_column(cells, name)] = true;
  schema.target = choice.target.empty() ? table.columns() - 1 : find_column(cells, choice.target);
  if (is_ignored[schema.target])
    detail::fail(cells.file(),
                 "column " + std::to_string(schema.target + 1) + " is both the target and ignored");
  for (std::int64_t column = 0; column < table.columns(); ++column) {
    if (column != schema.target && !is_ignored[column]) schema.inputs.push_back(column);
  }
  if (table.rows() == 0) detail::fail(cells.file(), "has no rows below its header");
  if (schema.inputs.empty())
    detail::fail(cells.file(), "has no column besides the target; expected at least one input");
  schema.names = table.names();
  schema.labels = labels_of(cells, schema.target, choice.task);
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
