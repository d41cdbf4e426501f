// Regions, as DS9 and CIAO write them, turned into masks. A mask has the image's shape and a byte
// for each pixel, which is 1 if the pixel's centre lies in the region.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "isokern/io/image.hpp"

namespace isokern::io {

struct Region {
  HostArray mask;
  /// The included shapes, before anything was excluded from them.
  HostArray extent;
};

/// A shape or frame that is not known is an Error that names it and its line. So is a region that
/// leaves no pixel.
/// @param image     gives the shape and the coordinates
/// @param encoding  any that iconv knows
Region read_region(const std::filesystem::path& file, const Image& image,
                   const std::string& encoding = "UTF-8");

/// The sky region of the header's data subspace, outside which nothing was observed, if there is
/// one.
/// @param file  where the image came from, for an Error to name
std::optional<HostArray> field_of_view(const Image& image, const std::filesystem::path& file);

}  // namespace isokern::io
