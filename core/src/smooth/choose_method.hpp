#pragma once

#include "core/src/common/call.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::detail::smooth {

/// The arrays of a call that only one method has.
struct MapsGiven {
  bool background = false;
  bool error = false;
  bool norm = false;
  bool sum = false;
};

/// Returns cascade or kernel. Throws if the call asks that method for something of the other's, or
/// the cascade for a target that it cannot have.
SmoothMethod checked_method(const Call& call, const SmoothOptions& options, const MapsGiven& given);

}  // namespace isokern::detail::smooth
