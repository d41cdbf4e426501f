// What the trainer and the estimators share.
#pragma once

#include <algorithm>
#include <vector>

#include "isokern/model.hpp"

namespace isokern::python {

/// The epochs of the network that has come furthest.
inline double most_epochs(const std::vector<TrainStatus>& statuses) {
  std::int64_t epochs = 0;
  for (const TrainStatus& status : statuses) epochs = std::max(epochs, status.epochs);
  return static_cast<double>(epochs);
}

}  // namespace isokern::python
