// Tells a target of classes from one of measurements, and finds each row's class.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/src/io/csv_cells.hpp"
#include "isokern/io/dataset.hpp"

namespace isokern::io::detail {

/// Spellings of one class have one key: "1" and "+1.0", or "Yes" and "yes". Numbers sort by value.
using LabelKey = std::pair<double, std::string>;

/// The number in a target's cell, or nothing if that is text.
std::optional<double> target_at(const Cells& table, std::int64_t row, std::int64_t column);

/// In the order of their keys, and none for measurements.
std::vector<std::string> labels_of(const Cells& table, std::int64_t target,
                                   std::optional<Task> task);

/// Finds the classes of a target column, working each spelling out only once.
class ClassFinder {
 public:
  explicit ClassFinder(const std::vector<std::string>& labels);

  std::size_t operator()(const Cells& table, std::int64_t row, std::int64_t column);

 private:
  std::map<LabelKey, std::size_t> by_key_;
  std::unordered_map<std::string_view, std::size_t> by_spelling_;
};

}  // namespace isokern::io::detail
