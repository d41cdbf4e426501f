#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isokern/io/destination.hpp"

namespace isokern::io::detail {

using Colour = std::array<std::uint8_t, 3>;

/// The picture goes row by row from the top.
void write_png(const Destination& file, const std::vector<Colour>& picture, std::int64_t width);

}  // namespace isokern::io::detail
