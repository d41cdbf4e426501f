#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace isokern::io::detail {

/// A file's bytes, unpacked if they are gzipped. Stops early if they do not begin with `start`.
std::string read_unpacked(const std::filesystem::path& file, std::string_view start);

std::string gzipped(std::string_view bytes);

}  // namespace isokern::io::detail
