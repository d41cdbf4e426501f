#include "perf/peers/script_peer.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

#include "generated/peers.hpp"
#include "isokern/text.hpp"

namespace isokern::perf {

double time_script(const std::string& name, const std::vector<std::int64_t>& arguments) {
  const std::string command = "'" ISOKERN_PYTHON "' '" ISOKERN_PEER_SCRIPTS "/" + name + "' " +
                              joined(arguments, " ") + " 2>/dev/null";
  FILE* const output = popen(command.c_str(), "r");
  if (output == nullptr) return 0;
  std::array<char, 64> line{};
  const bool has_line = std::fgets(line.data(), line.size(), output) != nullptr;
  return pclose(output) == 0 && has_line ? std::strtod(line.data(), nullptr) : 0;
}

}  // namespace isokern::perf
