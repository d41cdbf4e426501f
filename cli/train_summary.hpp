#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isokern/io/model_file.hpp"

namespace isokern::cli {

/// How a model does on some rows.
struct Assessment {
  std::string name;
  std::int64_t rows = 0;
  /// The root mean square, in the targets' units.
  double error = 0;
  /// A row for each true class, and a column for each predicted one. Empty for regression.
  std::vector<std::vector<std::int64_t>> confusion{};

  double accuracy() const;
};

Assessment assess(const std::string& name, const io::Schema& schema, const io::Dataset<float>& data,
                  const std::vector<float>& outputs, const std::vector<std::int64_t>& rows);

struct TrainSummary {
  const io::SavedModel<float>& saved;
  std::size_t chosen;
  bool was_interrupted;
  std::vector<Assessment> assessments{};
};

void print(const TrainSummary& summary, bool json);

}  // namespace isokern::cli
