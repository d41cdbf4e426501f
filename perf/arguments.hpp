#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace isokern::perf {

struct Arguments {
  std::vector<std::string> filters;
  bool matches_whole_names = false;
  std::string table;
  std::string json_file;
  int runs = 15;
  std::optional<std::uint64_t> sweep_seed;
};

/// The arguments, or the exit status once help or an error has been printed.
std::variant<Arguments, int> parse_arguments(int argc, char** argv);

}  // namespace isokern::perf
