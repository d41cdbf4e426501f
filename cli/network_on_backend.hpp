// Trains and predicts on the backend, for tables in host memory.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "cli/recentring.hpp"
#include "isokern/io/model_file.hpp"

namespace isokern::cli {

using RowList = std::vector<std::int64_t>;

struct TrainingLimits {
  std::int64_t epochs = 10000;
  std::optional<double> goal;
  double seconds_between_saves = 240;
};

struct TrainingHooks {
  /// Returns whether to go on.
  std::function<bool(const std::vector<TrainStatus>&)> on_progress;
  /// Called now and then, and at the end, when the SavedModel has been brought up to date.
  std::function<void()> save;
};

/// Starts from the states in `saved`, if it has any, and leaves the new ones and the best model
/// there. Returns which network that is. Refuses at once what could not be saved as `file`.
std::size_t train_on_backend(const io::Dataset<double>& data, const TableRecentring& recentring,
                             io::SavedModel<float>& saved, const std::filesystem::path& file,
                             const TrainingLimits& limits, const TrainingHooks& hooks);

/// Calls take(row, outputs) for each of these rows in turn. It holds only a block of them at a
/// time.
void predict_on_backend(const Model<float>& model, const io::Dataset<double>& data,
                        const RowList& rows,
                        const std::function<void(std::int64_t, const double*)>& take);

}  // namespace isokern::cli
