// Inputs of text: which columns hold them, and the number of each cell's category.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/src/csv/cells.hpp"

namespace isokern::io::detail {

/// Above text, a header shows only in that its names are not among the values, which do repeat.
bool is_header_of_text(const Cells& table);

struct Categories {
  /// In order. None for a column of numbers.
  std::vector<std::string> names;
  /// Whether nearly every row has its own, so that there is nothing to learn from them.
  bool are_unique = false;
};

/// `is_text` overrules what the cells look like.
Categories categories_of(Cells& table, std::int64_t column, bool is_text);

/// Reads one column, working each spelling out only once.
class CategoryColumn {
 public:
  CategoryColumn(const Cells& table, std::int64_t column, const std::vector<std::string>& names);

  /// The category's place among the names, -1 for another, and NaN for a missing one.
  double read(std::int64_t row);

 private:
  const Cells& table_;
  std::int64_t column_;
  std::unordered_map<std::string, double> by_name_;
  std::unordered_map<std::string_view, double> by_spelling_;
};

}  // namespace isokern::io::detail
