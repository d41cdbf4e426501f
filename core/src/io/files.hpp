// What every reader and writer does with the file system.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>

namespace isokern::io::detail {

/// Throws an Error of the form "file: cause".
[[noreturn]] void fail(const std::filesystem::path& file, const std::string& cause);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& file);

/// The length of a regular file.
std::uintmax_t checked_length(const std::filesystem::path& file);

/// Writes the pieces to a temporary file beside `file`, and renames it when all is on the disk.
void replace_file(const std::filesystem::path& file,
                  std::initializer_list<std::string_view> pieces);

}  // namespace isokern::io::detail
