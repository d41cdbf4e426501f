#include "core/src/io/csv_classes.hpp"

#include <algorithm>
#include <cmath>

#include "core/src/io/csv_columns.hpp"
#include "core/src/io/files.hpp"

namespace isokern::io::detail {
namespace {

/// From the first digit that is not 0 to the last, before any exponent.
std::string significant_digits(std::string_view number) {
  std::string digits;
  for (const char c : number.substr(0, number.find_first_of("eE"))) {
    if (c >= (digits.empty() ? '1' : '0') && c <= '9') digits += c;
  }
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits;
}

LabelKey key_of(std::string_view label) {
  const std::optional<double> number = parse_any_number(label);
  if (!number || !std::isfinite(*number)) return {HUGE_VAL, folded(label)};
  // From here on, different whole numbers round to one double.
  return {*number, std::abs(*number) >= 0x1p53 ? significant_digits(label) : ""};
}

constexpr std::size_t most_numbered_classes = 20;

/// Refuses what looks like measurements that are no numbers.
void check_are_classes(const Cells& table, std::int64_t target,
                       const std::vector<std::string>& labels) {
  if (labels.size() > most_numbered_classes &&
      2 * labels.size() > static_cast<std::size_t>(table.rows())) {
    table.fail(
        0, target,
        detail::quoted(table.cell(0, target)) +
            " is text, and few rows share a value; expected numbers, or the task to be given");
  }
  // A label such as "<30" names a bin.
  const auto is_value = [](std::string_view label) {
    return label.find_first_of("<>") != 0 && (is_spoilt_value(label) || parse_any_number(label));
  };
  if (!std::all_of(labels.begin(), labels.end(), is_value)) return;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    if (table.number(row, target)) continue;
    table.fail(row, target,
               detail::quoted(table.cell(row, target)) +
                   " may be a measurement or a class; expected a plain number with the file's "
                   "decimal mark, or the task to be given");
  }
}

/// Above numbers, a header of numbers shows only in the target's name.
void check_first_row_is_no_header(const Cells& table, std::int64_t target, std::size_t classes) {
  if (table.has_header() || 4 * classes > static_cast<std::size_t>(table.rows()) ||
      table.number(0, target) || is_first_cell_repeated(table, target))
    return;
  table.fail(0, target,
             detail::quoted(table.cell(0, target)) +
                 " may be a name or a class of one row; expected the target to be given by name, "
                 "or the task");
}

}  // namespace

std::optional<double> target_at(const Cells& table, std::int64_t row, std::int64_t column) {
  const std::optional<double> number = table.number(row, column);
  if (std::isnan(number.value_or(0)))
    table.fail(row, column, "the target is missing; expected one in every row");
  if (!number && is_spreadsheet_error(table.cell(row, column)))
    table.fail(
        row, column,
        detail::quoted(table.cell(row, column)) + " is a spreadsheet's error; expected a target");
  return number;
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
  std::vector<std::string> labels;
  labels.reserve(classes.size());
  for (const auto& entry : classes) labels.push_back(entry.second);
  if (!task) {
    check_are_classes(table, target, labels);
    check_first_row_is_no_header(table, target, labels.size());
  }
  if (classes.size() > class_limit)
    fail(table.file(), column + " has more than 65536 classes, which is the limit");
  if (classes.size() == 1)
    fail(table.file(), column + " has only one class, " + detail::quoted(classes.begin()->second) +
                           "; expected at least two");
  return labels;
}

ClassFinder::ClassFinder(const std::vector<std::string>& labels) {
  for (std::size_t place = 0; place < labels.size(); ++place)
    by_key_.emplace(key_of(labels[place]), place);
}

std::size_t ClassFinder::operator()(const Cells& table, std::int64_t row, std::int64_t column) {
  const std::string_view label = table.cell(row, column);
  const auto known = by_spelling_.find(label);
  if (known != by_spelling_.end()) return known->second;
  target_at(table, row, column);
  const auto found = by_key_.find(key_of(label));
  if (found == by_key_.end())
    table.fail(row, column, detail::quoted(label) + " is not a class that the model knows");
  return by_spelling_[label] = found->second;
}

}  // namespace isokern::io::detail
