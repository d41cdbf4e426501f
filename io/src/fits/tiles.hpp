// CFITSIO's decoders trust their input, and misread some tiles that are sound.
#pragma once

#include <string>

#include "io/src/fits/stream.hpp"

namespace isokern::io::detail {

/// Checks the sizes that a tile-compressed HDU states, and rewrites its cards and data into a form
/// that CFITSIO reads rightly. Refuses what has no such form.
void prepare_tiles(const FitsStream& stream, Hdu& hdu, std::string& data);

}  // namespace isokern::io::detail
