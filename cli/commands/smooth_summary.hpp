#pragma once

#include "isokern/jobs/image.hpp"

namespace isokern::cli {

void print(const jobs::SmoothSummary& summary, bool json);

}  // namespace isokern::cli
