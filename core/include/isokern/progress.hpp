#pragma once

#include <functional>

namespace isokern {

/// Is told the fraction of a call that is done, from 0 to 1, on the calling thread. With one set, a
/// call waits for its work piece by piece.
using ProgressListener = std::function<void(double)>;

}  // namespace isokern
