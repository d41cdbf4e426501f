// Tells columns of text from those of numbers, and classes from measurements, and finds each row's
// class.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/src/csv/cells.hpp"
#include "isokern/io/dataset.hpp"

namespace isokern::io::detail {

/// What a column's cells are, apart from the missing ones.
struct Census {
  std::int64_t numbers = 0;
  std::int64_t texts = 0;
  std::int64_t first_text_row = 0;
  bool is_whole = true;

  Census(const Cells& table, std::int64_t column);

  /// Otherwise over 90% are numbers.
  bool is_text() const { return texts > 0 && numbers <= 9 * texts; }
};

/// Says why a cell in a column of numbers is none.
[[noreturn]] void fail_not_number(const Cells& table, std::int64_t row, std::int64_t column);

[[noreturn]] void fail_missing_target(const Cells& table, std::int64_t row, std::int64_t column);

struct Classes {
  /// Numbers first, by value. None for measurements.
  std::vector<std::string> labels;
  std::string reason;
};

Classes classes_of(Cells& table, std::int64_t target, std::optional<Task> task, bool is_text);

/// Finds the classes of a target column, working each spelling out only once.
class ClassFinder {
 public:
  explicit ClassFinder(const Schema& schema);

  std::size_t operator()(const Cells& table, std::int64_t row, std::int64_t column);

 private:
  /// What a label is matched by where no class is spelled just like it.
  std::string loose_key(std::string_view label) const;

  bool merges_spellings_;
  std::map<std::string, std::size_t> by_label_;
  std::map<std::string, std::size_t> by_loose_key_;
  std::unordered_map<std::string_view, std::size_t> by_spelling_;
};

}  // namespace isokern::io::detail
