#include "cli/support/outputs.hpp"

#include <filesystem>

#include "cli/support/ranks.hpp"
#include "isokern/error.hpp"
#include "isokern/io/saved_kind.hpp"

namespace isokern::cli {
namespace {

namespace fs = std::filesystem;

void check_differs(const std::string& output, const std::vector<std::string>& others,
                   const char* role) {
  for (const std::string& other : others) {
    if (other.empty()) continue;
    std::error_code either_is_missing;
    if (fs::equivalent(output, other, either_is_missing) ||
        fs::weakly_canonical(io::Destination(output).target()) ==
            fs::weakly_canonical(io::Destination(other).target())) {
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
    io::Destination(output).check_is_writable();
    check_differs(output, inputs, "an input");
    check_differs(output, earlier, "another output");
    if (existing == Existing::refuse && fs::exists(output))
      throw Error(output + ": exists already; expected a new name, or --overwrite");
    earlier.push_back(output);
  }
}

void check_is_replaceable(const std::string& output, const std::string& kind) {
  if (!fs::is_regular_file(output) || fs::file_size(output) == 0 || io::was_saved_as(output, kind))
    return;
  throw Error(output + ": is not a saved " + kind +
              ", so it is not replaced; expected a new name or an old " + kind);
}

}  // namespace isokern::cli
