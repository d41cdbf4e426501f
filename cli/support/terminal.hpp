// Users' text on its way to a terminal, which would obey any control characters in it.
#pragma once

#include <iostream>
#include <string>
#include <unistd.h>
#include <vector>

#include "isokern/io/printable.hpp"

namespace isokern::cli {

using io::printable;

inline bool prints_to_terminal() {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  return is_terminal;
}

inline void warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) std::cerr << "isokern: warning: " << warning << '\n';
}

}  // namespace isokern::cli
