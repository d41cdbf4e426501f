#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace isokern::cli {

/// A flag for each of `size` items, from an .npy file of ids or of bools. Nothing if none is named.
std::vector<std::uint8_t> read_allowed(const std::string& file, std::int64_t size);

}  // namespace isokern::cli
