// From a table to the inputs and targets of a network, and from its outputs back to labels.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "isokern/io/csv.hpp"
#include "isokern/model.hpp"

namespace isokern::io {

enum class Task { classify, regress };

/// What a model knows of the table that it was trained on. Columns count from 0.
struct Schema {
  std::int64_t columns = 0;
  /// Empty if the table had no header.
  std::vector<std::string> names{};
  std::vector<std::int64_t> inputs{};
  std::int64_t target = 0;
  /// The classes, each as it was first spelled. Empty for regression.
  std::vector<std::string> labels{};
  /// Whether labels that differ in letter case, or that spell one number, are one class. That is so
  /// in models saved by 1.0.0.
  bool merges_spellings = false;
  /// For each input, the categories of a column of text, or none for numbers. Empty if all are
  /// numbers.
  std::vector<std::vector<std::string>> categories{};
  /// The column of the rows' weights, or -1.
  std::int64_t weight = -1;

  bool is_text(std::size_t input) const {
    return !categories.empty() && !categories[input].empty();
  }

  /// Whether such a network takes these inputs, and gives these classes or one number.
  bool fits(const Topology& topology) const {
    return !topology.widths.empty() &&
           inputs.size() == static_cast<std::size_t>(topology.input_columns()) &&
           topology.widths.back() ==
               (topology.loss == Loss::cross_entropy ? static_cast<int>(labels.size()) : outputs());
  }

  /// Those of a network with squared errors. Two classes take one, and more take one each.
  int outputs() const { return labels.size() > 2 ? static_cast<int>(labels.size()) : 1; }

  /// The class that one sample's outputs stand for.
  template <class T>
  std::size_t class_of(const T* values) const {
    if (labels.size() == 2) return values[0] > 0.5 ? 1 : 0;
    std::size_t best = 0;
    for (std::size_t label = 1; label < labels.size(); ++label)
      best = values[label] > values[best] ? label : best;
    return best;
  }
};

/// A column goes by its number from 1, or by its name in any letter case that tells it apart.
struct ColumnChoice {
  /// The last column, if empty.
  std::string target{};
  std::vector<std::string> ignored{};
  /// Without one, a target is a class if it is text, or at most 20 different whole numbers with two
  /// rows or more to each on average.
  std::optional<Task> task{};
  /// Columns of text, whatever they look like.
  std::vector<std::string> text{};
  /// A column of weights, 0 or more, by which the rows count in training.
  std::string weight{};
};

/// What schema_of decided unasked.
struct SchemaNotes {
  /// Such as "column 3 ('kind') holds text".
  std::string task_reason;
  /// The columns of row numbers or names, which are no inputs.
  std::vector<std::int64_t> row_labels;
  /// Nor are these, which hold a different text in nearly every row.
  std::vector<std::int64_t> unique_texts{};
};

/// A column that is asked for by name proves that the table has a header. So this call and those
/// below may turn the table's first row into its names.
Schema schema_of(CsvTable& table, const ColumnChoice& choice = {}, SchemaNotes* notes = nullptr);

/// The categories of a column of text, in a Schema's order, from its different spellings and the
/// number of rows that have one. None if nearly every row has its own.
std::vector<std::string> categories_among(const std::vector<std::string>& spellings,
                                          std::int64_t rows);

/// Row-major, with NaN for missing inputs. A text is its place among the schema's categories, or
/// -1.
template <class T>
struct Dataset {
  std::int64_t rows = 0;
  std::vector<T> inputs{};
  std::vector<T> targets{};
  /// Each row's place among the labels, when classifying.
  std::vector<std::size_t> classes{};
  /// One for each row, or none.
  std::vector<T> weights{};
};

/// Matches columns by name where both the table and the schema have names, and otherwise by place.
/// Leaves out empty rows. A column whose values float cannot tell apart is an error in float.
template <class T>
Dataset<T> dataset_of(CsvTable& table, const Schema& schema);

/// The same, but `classes` alone tells the classes, so memory does not grow as rows x classes.
template <class T>
Dataset<T> compact_dataset_of(CsvTable& table, const Schema& schema);

/// The same with every row, and without targets and classes. The target column may be there or not.
template <class T>
Dataset<T> inputs_of(CsvTable& table, const Schema& schema);

namespace detail {
bool is_sound(const Schema& schema);
}  // namespace detail

}  // namespace isokern::io
