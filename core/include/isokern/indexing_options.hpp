#pragma once

namespace isokern {

struct IndexingOptions {
  /// The caller's promise that every index is in range and, where the call writes through them,
  /// that none repeats. The call then does not check them, nor wait for that.
  bool trust_indices = false;
};

}  // namespace isokern
