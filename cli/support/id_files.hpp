// The .npy files that name items by their ids.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "isokern/jobs/index.hpp"

namespace isokern::cli {

std::vector<std::int64_t> read_ids(const std::string& file);

/// From a file of ids, or of a bool for each id. All items are allowed if none is named.
jobs::AllowedItems read_allowed(const std::string& file, const io::IndexShape& index);

}  // namespace isokern::cli
