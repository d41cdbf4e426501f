#include "io/src/csv/classes.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "io/src/common/files.hpp"
#include "io/src/csv/columns.hpp"
#include "isokern/text.hpp"

namespace isokern::io::detail {
namespace {

constexpr std::size_t most_numbered_classes = 20;
constexpr std::size_t class_limit = 1 << 16;

bool is_missing(std::string_view cell) { return std::isnan(parse_any_number(cell).value_or(0)); }

/// One spelling for "1", "+1", "1.0" and "True". Digits stay text, since long ones would round.
std::string plain_spelling(std::string_view label) {
  const std::string word = folded(label);
  if (word == "true" || word == "false") return word == "true" ? "1" : "0";
  if (!parse_any_number(label)) return composed(label);
  if (label.rfind('+', 0) == 0) label.remove_prefix(1);
  const std::size_t mark = label.find_first_of(".,");
  const bool is_whole = label.find_first_not_of('0', mark + 1) == std::string_view::npos;
  // Three zeros may be a group of thousands.
  label = is_whole && label.size() != mark + 4 ? label.substr(0, mark) : label;
  return std::string(label == "-0" ? "0" : label);
}

/// Each class as it was first spelled, or a few more than `most`. `sizes` gets their rows' counts.
std::vector<std::string> labels_in(const Cells& table, std::int64_t target, bool is_text,
                                   bool goes_by_value, std::size_t most,
                                   std::vector<std::int64_t>& sizes) {
  std::unordered_map<std::string_view, std::size_t> by_spelling;
  std::map<std::string, std::size_t> by_key;
  std::vector<std::string> labels;
  for (std::int64_t row = 0; row < table.rows() && labels.size() <= most; ++row) {
    const std::string_view label = table.cell(row, target);
    if (table.is_empty_row(row)) continue;
    if (const auto known = by_spelling.find(label); known != by_spelling.end()) {
      ++sizes[known->second];
      continue;
    }
    const bool is_quoted = table.is_quoted(row, target);
    if (is_missing(label) && !(is_text && is_quoted && !label.empty()))
      fail_missing_target(table, row, target);
    if (is_spreadsheet_error(label)) fail_not_number(table, row, target);
    const auto [entry, is_new] = by_key.emplace(
        goes_by_value && !is_quoted ? plain_spelling(label) : composed(label), labels.size());
    if (is_new) labels.emplace_back(label);
    sizes.resize(labels.size());
    ++sizes[by_spelling[label] = entry->second];
  }
  return labels;
}

void sort_labels(std::vector<std::string>& labels) {
  std::set<std::tuple<double, std::string, std::string>> sorted;
  for (const std::string& label : labels) {
    const double number = parse_any_number(label).value_or(NAN);
    sorted.emplace(std::isfinite(number) ? number : HUGE_VAL, folded(label), label);
  }
  labels.clear();
  for (const auto& entry : sorted) labels.push_back(std::get<2>(entry));
}

void warn_of_twins(Cells& table, const std::vector<std::string>& sorted_labels) {
  const auto twin = std::adjacent_find(
      sorted_labels.begin(), sorted_labels.end(),
      [](const std::string& a, const std::string& b) { return folded(a) == folded(b); });
  if (twin == sorted_labels.end()) return;
  table.warn("the labels " + detail::quoted(twin[0]) + " and " + detail::quoted(twin[1]) +
             " differ only in letter case, and are different classes");
}

/// Refuses what looks like measurements that are no numbers.
void check_are_classes(const Cells& table, std::int64_t target, const Census& census,
                       const std::vector<std::string>& labels) {
  const std::int64_t row = census.first_text_row;
  const std::string cell = detail::quoted(table.cell(row, target));
  const bool are_rare =
      2 * static_cast<std::int64_t>(labels.size()) > census.numbers + census.texts;
  if (are_rare && census.numbers > census.texts) fail_not_number(table, row, target);
  if (are_rare && labels.size() > most_numbered_classes)
    table.fail(
        row, target,
        cell + " is text, and few rows share a value; expected numbers, or the task to be given");
  // A label such as "<30" names a bin.
  const auto is_value = [](std::string_view label) {
    return label.find_first_of("<>") != 0 && (is_spoilt_value(label) || parse_any_number(label));
  };
  if (std::all_of(labels.begin(), labels.end(), is_value)) {
    table.fail(row, target,
               cell +
                   " may be a measurement or a class; expected a plain number with the file's "
                   "decimal mark, or the task to be given");
  }
  // Above numbers, a header of numbers shows only in the target's name.
  if (row == 0 && !table.has_header() &&
      4 * labels.size() <= static_cast<std::size_t>(table.rows()) &&
      !is_first_cell_repeated(table, target)) {
    table.fail(row, target,
               cell +
                   " may be a name or a class of one row; expected the target to be given by name, "
                   "or the task");
  }
}

}  // namespace

Census::Census(const Cells& table, std::int64_t column) {
  std::string_view last_text;
  for (std::int64_t row = 0; row < table.rows(); ++row) {
    const std::string_view cell = table.cell(row, column);
    const std::optional<double> number =
        texts > 0 && cell == last_text ? std::nullopt : table.number(row, column);
    if (!number) {
      if (texts++ == 0) first_text_row = row;
      last_text = cell;
    } else if (!std::isnan(*number)) {
      ++numbers;
      is_whole &= *number == std::floor(*number);
    }
  }
}

void fail_not_number(const Cells& table, std::int64_t row, std::int64_t column) {
  const std::string_view cell = table.cell(row, column);
  const std::string fault = detail::quoted(cell) + " is not a number";
  if (is_spreadsheet_error(cell)) table.fail(row, column, fault + " but a spreadsheet's error");
  if (parse_any_number(cell))
    table.fail(row, column,
               fault + " with the decimal mark of the others; expected one mark throughout");
  if (is_spoilt_value(cell))
    table.fail(row, column, fault + "; expected one without signs such as % or <");
  if (row == 0 && !table.has_header() && !is_first_cell_repeated(table, column))
    table.fail(row, column, fault + "; if this line is a header, give the target by name");
  const Census census(table, column);
  if (row == 0 && census.texts == 1)
    table.fail(row, column, fault + "; expected one, or if this line holds units, its removal");
  if (!census.is_text()) table.fail(row, column, fault + "; expected one, or ? if it is missing");
  table.fail(
      row, column,
      fault + ", and " + table.column_text(column) +
          " holds text; expected numbers there, or in training --text or --ignore for that column");
}

void fail_missing_target(const Cells& table, std::int64_t row, std::int64_t column) {
  const bool may_be_label = !table.cell(row, column).empty() && Census(table, column).is_text();
  table.fail(row, column,
             std::string("the target is missing; expected one in every row") +
                 (may_be_label ? ", and quotes round a label such as NA" : ""));
}

Classes classes_of(Cells& table, std::int64_t target, std::optional<Task> task, bool is_text) {
  if (task == Task::regress) return {{}, "that was asked for"};
  const std::string column = table.column_text(target);
  const Census census(table, target);
  const bool is_chosen = task || is_text;
  is_text |= census.is_text();
  if (!is_text && census.texts > 0 && !task) fail_not_number(table, census.first_text_row, target);
  if (!is_chosen && !is_text && !census.is_whole)
    return {{}, column + " holds numbers with decimals"};
  std::vector<std::int64_t> sizes;
  std::vector<std::string> labels =
      labels_in(table, target, is_text, !is_text && census.is_whole,
                is_chosen || is_text ? class_limit : most_numbered_classes, sizes);
  std::string reason = is_chosen ? "that was asked for" : column + " holds text";
  if (!is_chosen && !is_text) {
    if (labels.size() > most_numbered_classes)
      return {{}, column + " holds more than 20 different numbers"};
    if (2 * static_cast<std::int64_t>(labels.size()) > census.numbers)
      return {{}, column + " holds numbers that seldom repeat"};
    reason = column + " holds a few whole numbers that repeat";
  } else if (!is_chosen) {
    check_are_classes(table, target, census, labels);
  }
  if (labels.size() > class_limit)
    fail(table.file(), column + " has more than 65536 classes, which is the limit");
  if (labels.size() == 1)
    fail(table.file(),
         column + " has only one class, " + detail::quoted(labels[0]) + "; expected at least two");
  if (census.numbers > 0 && census.texts > 0) {
    table.warn(column + " mixes numbers with text, such as " +
               detail::quoted(table.cell(census.first_text_row, target)) +
               "; all are taken for classes");
  }
  const auto lone =
      static_cast<std::size_t>(std::find(sizes.begin(), sizes.end(), 1) - sizes.begin());
  if (lone < labels.size() && static_cast<std::size_t>(table.rows()) >= 5 * labels.size())
    table.warn("only one row has the class " + detail::quoted(labels[lone]) +
               "; it may be misspelled");
  sort_labels(labels);
  warn_of_twins(table, labels);
  return {labels, reason};
}

ClassFinder::ClassFinder(const Schema& schema) : merges_spellings_(schema.merges_spellings) {
  for (std::size_t place = 0; place < schema.labels.size(); ++place) {
    by_label_.emplace(composed(schema.labels[place]), place);
    by_loose_key_.emplace(loose_key(schema.labels[place]), place);
  }
}

std::string ClassFinder::loose_key(std::string_view label) const {
  if (!merges_spellings_) return plain_spelling(label);
  const double number = parse_any_number(label).value_or(NAN);
  return std::abs(number) < 0x1p53 ? to_text(number + 0.0) : folded(plain_spelling(label));
}

std::size_t ClassFinder::operator()(const Cells& table, std::int64_t row, std::int64_t column) {
  const std::string_view label = table.cell(row, column);
  if (const auto known = by_spelling_.find(label); known != by_spelling_.end())
    return known->second;
  const auto exact = by_label_.find(composed(label));
  if (is_missing(label)) {
    if (exact == by_label_.end() || !table.is_quoted(row, column))
      fail_missing_target(table, row, column);
    // Not remembered, since the next may have no quotes.
    return exact->second;
  }
  if (exact != by_label_.end()) return by_spelling_[label] = exact->second;
  const auto loose = by_loose_key_.find(loose_key(label));
  if (loose == by_loose_key_.end())
    table.fail(row, column, detail::quoted(label) + " is not a class that the model knows");
  return by_spelling_[label] = loose->second;
}

}  // namespace isokern::io::detail
