// FITS through CFITSIO, which only ever sees bytes in memory: it would take a file name for a URL
// or a filter. Compiled only with ISOKERN_HAS_FITS.
#pragma once

#include <filesystem>
#include <optional>

#include "isokern/io/image.hpp"

namespace isokern::io::detail {

Image read_fits(const std::filesystem::path& file, std::optional<int> hdu, Checksum checksum);
void write_fits(const Destination& file, const Image& image, bool is_gzipped);

}  // namespace isokern::io::detail
