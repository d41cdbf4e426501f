#include "perf/peers/script_peer.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

#include "generated/peers.hpp"
#include "isokern/text.hpp"

namespace isokern::perf {
namespace {

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? R"('\'')" : std::string(1, c);
  return word + "'";
}

double time_with(const std::string& name, const std::string& arguments) {
  const std::string command = shell_word(ISOKERN_PYTHON) + " " +
                              shell_word(ISOKERN_PEER_SCRIPTS "/" + name) + " " + arguments +
                              " 2>/dev/null";
  FILE* const output = popen(command.c_str(), "r");
  if (output == nullptr) return 0;
  std::array<char, 64> line{};
  const bool has_line = std::fgets(line.data(), line.size(), output) != nullptr;
  return pclose(output) == 0 && has_line ? std::strtod(line.data(), nullptr) : 0;
}

}  // namespace

double time_script(const std::string& name, const std::vector<std::int64_t>& arguments) {
  return time_with(name, joined(arguments, " "));
}

double time_script_on(const std::string& name, const std::string& file) {
  return time_with(name, shell_word(file));
}

}  // namespace isokern::perf
