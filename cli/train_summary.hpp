#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cli/network_on_backend.hpp"

namespace isokern::cli {

/// How a model does on some rows, beside the constant guess: the training rows' mean, or their
/// commonest class.
struct Assessment {
  std::string name;
  std::int64_t rows = 0;
  /// Root mean squares, in the targets' units.
  double error = 0;
  double constant_error = 0;
  double accuracy = 0;
  double constant_accuracy = 0;
  /// A row for each true class, and a column for each predicted one. Empty for regression.
  std::vector<std::vector<std::int64_t>> confusion{};

  bool beats_constant() const {
    return confusion.empty() ? error < constant_error : accuracy > constant_accuracy;
  }
};

Assessment assess(const std::string& name, const io::SavedModel<float>& saved,
                  const io::Dataset<double>& data, const RowList& rows);

struct TrainSummary {
  const io::SavedModel<float>& saved;
  /// Empty when a training is resumed.
  io::SchemaNotes notes{};
  std::vector<std::string> warnings{};
  std::size_t chosen = 0;
  bool was_interrupted = false;
  std::vector<Assessment> assessments{};
};

void print(const TrainSummary& summary, bool json);

}  // namespace isokern::cli
