#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isokern/jobs.hpp"

namespace isokern::cli {

struct TrainSummary {
  const io::SavedModel<float>& saved;
  /// Empty when a training is resumed.
  io::SchemaNotes notes{};
  std::vector<std::string> warnings{};
  std::int64_t rows = 0;
  std::size_t chosen = 0;
  bool was_interrupted = false;
  /// For the "training", "validation" and "test" rows, where there are any.
  std::vector<std::pair<std::string, jobs::Assessment>> assessments{};
};

void print(const TrainSummary& summary, bool json);

}  // namespace isokern::cli
