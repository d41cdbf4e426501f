#pragma once

#include <stdexcept>

namespace isokern {

/// A wrong shape or value, or a lack of memory. The message names the function, the argument, what
/// was found and what was expected. No output has been touched.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace isokern
