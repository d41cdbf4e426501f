#pragma once

#include <string>
#include <variant>
#include <vector>

namespace isokern::perf {

struct Arguments {
  std::vector<std::string> filters;
  bool matches_whole_names = false;
  std::string json_file;
  int runs = 15;
};

/// The arguments, or the exit status once help or an error has been printed.
std::variant<Arguments, int> parse_arguments(int argc, char** argv);

}  // namespace isokern::perf
