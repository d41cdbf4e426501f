#pragma once

#include "isokern/jobs/image.hpp"

namespace isokern::cli {

/// @param pixel_degrees  if the image has sky coordinates
void print(const jobs::SmoothSummary& summary, std::optional<double> pixel_degrees, bool json);

}  // namespace isokern::cli
