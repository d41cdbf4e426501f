#pragma once

#include <filesystem>
#include <string>

namespace isokern::io {

/// Whether a file was saved as an "index" or as a "model", however damaged it may be now.
bool was_saved_as(const std::filesystem::path& file, const std::string& kind);

}  // namespace isokern::io
