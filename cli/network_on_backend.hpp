// Trains and predicts on the backend, for tables in host memory.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "isokern/io/model_file.hpp"

namespace isokern::cli {

struct TrainingLimits {
  std::int64_t epochs = 10000;
  double goal = 0.02;
};

/// Starts from the states in `saved`, if it has any, and leaves the new ones and the best model
/// there. Returns which network that is. Refuses at once what could not be saved as `file`.
std::size_t train_on_backend(const io::Dataset<float>& data, io::SavedModel<float>& saved,
                             const std::filesystem::path& file, const TrainingLimits& limits,
                             const std::function<bool(const std::vector<TrainStatus>&)>& listener);

std::vector<float> predict_on_backend(const Model<float>& model, const io::Dataset<float>& data);

}  // namespace isokern::cli
