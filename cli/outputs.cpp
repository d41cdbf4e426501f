#include "cli/outputs.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "cli/ranks.hpp"
#include "core/src/io/files.hpp"
#include "core/src/io/safetensors.hpp"
#include "isokern/error.hpp"

namespace isokern::cli {
namespace {

namespace fs = std::filesystem;
using io::detail::target_of;

void check_differs(const std::string& output, const std::vector<std::string>& others,
                   const char* role) {
  for (const std::string& other : others) {
    if (other.empty()) continue;
    std::error_code either_is_missing;
    if (fs::equivalent(output, other, either_is_missing) ||
        fs::weakly_canonical(target_of(output)) == fs::weakly_canonical(target_of(other))) {
      throw Error(output + ": is also " + role + "; expected a file of its own");
    }
  }
}

}  // namespace

Outputs::Outputs(const std::vector<std::string>& outputs, const std::vector<std::string>& inputs,
                 Existing existing) {
  if (existing == Existing::update && launched_count() > 1)
    throw Error(outputs[0] + ": would be updated by each of several ranks; expected one rank");
  std::vector<std::string> earlier;
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    by_name_.emplace(output, existing == Existing::overwrite
                                 ? io::Destination(output)
                                 : io::Destination::unless_changed(output));
    io::detail::check_is_writable(output);
    check_differs(output, inputs, "an input");
    check_differs(output, earlier, "another output");
    if (existing == Existing::refuse && fs::exists(output))
      throw Error(output + ": exists already; expected a new name, or --overwrite");
    earlier.push_back(output);
  }
}

void check_is_replaceable(const std::string& output, const std::string& kind) {
  if (!fs::is_regular_file(output) || fs::file_size(output) == 0) return;
  // A file of ours may be replaced even if it is damaged, so this looks only for its mark.
  constexpr std::uintmax_t header_limit = sizeof(std::uint64_t) + io::detail::tensor_header_limit;
  std::string start(std::min(fs::file_size(output), header_limit), '\0');
  std::ifstream(output, std::ios::binary)
      .read(start.data(), static_cast<std::streamsize>(start.size()));
  if (start.find("\"isokern." + kind + '"') != std::string::npos) return;
  throw Error(output + ": is not a saved " + kind +
              ", so it is not replaced; expected a new name or an old " + kind);
}

}  // namespace isokern::cli
