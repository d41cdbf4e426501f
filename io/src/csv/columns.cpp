#include "io/src/csv/columns.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <optional>
#include <set>

#include "io/src/common/files.hpp"
#include "io/src/csv/guesses.hpp"

namespace isokern::io::detail {
namespace {

/// Finds names in a list, in any letter case unless only that tells two of them apart.
class Names {
 public:
  static constexpr std::int64_t absent = -1;
  static constexpr std::int64_t repeated = -2;

  explicit Names(const std::vector<std::string>& names) {
    for (const std::string& name : names) add(name);
  }

  std::int64_t find_exactly(std::string_view name) const { return place_in(exact_, bare(name)); }

  std::int64_t find(std::string_view name) const {
    const std::int64_t exact = has_twins(name) ? find_exactly(name) : absent;
    return exact >= 0 ? exact : place_in(folded_, folded(bare(name)));
  }

  /// Whether the list spells this name in two ways.
  bool has_twins(std::string_view name) const { return twins_.count(folded(bare(name))) > 0; }

 private:
  using Places = std::map<std::string, std::int64_t>;

  /// A header may have been written as a comment.
  static std::string bare(std::string_view name) {
    const std::size_t start = name.find_first_not_of("# ");
    return composed(start == std::string_view::npos ? name : name.substr(start));
  }

  static std::int64_t place_in(const Places& places, const std::string& key) {
    const auto entry = places.find(key);
    return entry == places.end() ? absent : entry->second;
  }

  /// Returns whether the key is new.
  bool enter(Places& places, const std::string& key) const {
    const auto [entry, is_new] = places.emplace(key, count_);
    if (!is_new) entry->second = repeated;
    return is_new;
  }

  void add(std::string_view name) {
    const std::string key = folded(bare(name));
    const bool is_new_spelling = enter(exact_, bare(name));
    if (!enter(folded_, key) && is_new_spelling) twins_.insert(key);
    ++count_;
  }

  Places exact_;
  Places folded_;
  std::set<std::string> twins_;
  std::int64_t count_ = 0;
};

/// Where a name repeats, only its place tells the columns apart.
void check_repeated_names_are_in_place(const Cells& table, const Schema& schema,
                                       const Names& trained, const Columns& wanted) {
  const bool lacks_target = table.columns() == schema.columns - 1;
  for (const std::int64_t column : wanted) {
    const std::int64_t place = column - (lacks_target && column > schema.target ? 1 : 0);
    const std::string& name = schema.names[column];
    if (place < table.columns() &&
        (trained.has_twins(name) ? table.first_line()[place] == name
                                 : folded(table.first_line()[place]) == folded(name)))
      continue;
    fail(table.file(), "has a name more than once, and " + detail::quoted(name) +
                           " is not in column " + std::to_string(place + 1) +
                           "; expected names that differ, or the order of the training table");
  }
}

[[noreturn]] void fail_blank(const Cells& table, std::int64_t column) {
  fail(table.file(), "has nothing in column " + std::to_string(column + 1) +
                         "; expected ? for missing values there, or the column to be removed");
}

/// Where the wanted columns are among so many, or nothing if that number does not fit the schema.
std::optional<Columns> places_among(std::int64_t count, const Schema& schema, Columns wanted,
                                    bool with_targets) {
  if (count == schema.columns) return wanted;
  if (with_targets) return std::nullopt;
  if (count == schema.columns - 1) {
    for (std::int64_t& column : wanted) column -= column > schema.target ? 1 : 0;
  } else if (count == static_cast<std::int64_t>(schema.inputs.size())) {
    std::iota(wanted.begin(), wanted.end(), 0);
  } else {
    return std::nullopt;
  }
  return wanted;
}

/// A blank column may hold missing values, or be a margin or a doubled tab. Refuses a table that
/// fits the schema in another way than `found` without its margin, or without all such columns.
void check_blanks_are_no_padding(const Cells& table, const Schema& schema, const Columns& wanted,
                                 bool with_targets, const std::optional<Columns>& found) {
  Columns filled;
  Columns blank;
  for (std::int64_t column = 0; column < table.columns(); ++column)
    (table.is_blank(column) ? blank : filled).push_back(column);
  if (blank.empty() || filled.empty()) return;
  Columns past_margin(table.columns() - filled.front());
  std::iota(past_margin.begin(), past_margin.end(), filled.front());
  for (const Columns* kept : {&filled, &past_margin}) {
    std::optional<Columns> other =
        places_among(static_cast<std::int64_t>(kept->size()), schema, wanted, with_targets);
    if (!other) continue;
    for (std::int64_t& column : *other) column = (*kept)[column];
    if (other != found) fail_blank(table, blank.front());
  }
}

}  // namespace

bool is_row_labels(const Cells& table, std::int64_t column) {
  const std::string& name = table.first_line()[column];
  // pandas and R give it these names when they read such a file back.
  return table.has_header() && ((column == 0 && (name.empty() || name == "...1")) ||
                                name == "Unnamed: 0" || name.rfind("Unnamed: 0.", 0) == 0);
}

void check_none_is_blank(const Cells& table, const Columns& columns) {
  for (const std::int64_t column : columns) {
    if (table.is_blank(column)) fail_blank(table, column);
  }
}

bool is_first_cell_repeated(const Cells& table, std::int64_t column) {
  const std::string first = folded(table.first_line()[column]);
  for (std::int64_t row = table.has_header() ? 0 : 1; row < table.rows(); ++row) {
    if (folded(table.cell(row, column)) == first) return true;
  }
  return false;
}

std::int64_t find_column(Cells& table, const std::string& wanted) {
  std::int64_t number = 0;
  const bool is_number =
      std::from_chars(wanted.data(), wanted.data() + wanted.size(), number).ptr ==
      wanted.data() + wanted.size();
  if (is_number && number >= 1 && number <= table.columns()) return number - 1;
  std::int64_t column = Names(table.first_line()).find(wanted);
  // A number, or a label that other rows have too, does not make a header of the first line.
  if (column >= 0 && !table.has_header() && (is_number || is_first_cell_repeated(table, column)))
    column = Names::absent;
  if (column < 0) {
    const bool is_absent = column == Names::absent;
    fail(table.file(),
         (is_absent ? "has no column " : "has more than one column ") + detail::quoted(wanted) +
             "; expected " + (table.has_header() && is_absent ? "a name in its header or " : "") +
             "a number from 1 to " + std::to_string(table.columns()) + title_hint(table));
  }
  table.take_first_line_as_header();
  return column;
}

Columns match_columns(Cells& table, const Schema& schema, const Columns& wanted,
                      bool with_targets) {
  if (!schema.names.empty()) {
    const Names first_line(table.first_line());
    const Names trained(schema.names);
    std::vector<bool> is_taken(table.columns());
    Columns named;
    for (const std::int64_t column : wanted) {
      const std::string& name = schema.names[column];
      const std::int64_t found = named.emplace_back(
          trained.has_twins(name) ? first_line.find_exactly(name) : first_line.find(name));
      if (found == Names::absent && table.has_header())
        fail(table.file(), "has no column " + detail::quoted(name) + ", which the model needs");
      if (found < 0) continue;
      if (is_taken[found])
        fail(table.file(),
             "has only one column " + detail::quoted(name) + "; the model needs more");
      is_taken[found] = true;
    }
    if (*std::min_element(named.begin(), named.end()) >= 0) {
      table.take_first_line_as_header();
      return named;
    }
    if (table.has_header()) check_repeated_names_are_in_place(table, schema, trained, wanted);
  }
  if (schema.names.empty() && table.has_header() && is_row_labels(table, 0))
    fail(table.file(),
         "starts with a column of row names; expected the columns of the training table");
  if (table.columns() < schema.columns &&
      table.columns() + table.empty_columns() >= schema.columns &&
      schema.inputs.back() >= table.columns()) {
    fail(table.file(),
         "has nothing in column " + std::to_string(table.columns() + 1) +
             "; expected ? for missing values there, or no separator at the ends of lines");
  }
  const std::optional<Columns> found = places_among(table.columns(), schema, wanted, with_targets);
  check_blanks_are_no_padding(table, schema, wanted, with_targets, found);
  if (!found) {
    fail(table.file(),
         "has " + std::to_string(table.columns()) + " columns; expected " +
             std::to_string(schema.columns) +
             (with_targets ? ""
                           : ", or " + std::to_string(schema.columns - 1) + " without the target"));
  }
  return *found;
}

}  // namespace isokern::io::detail
