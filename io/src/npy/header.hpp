// The Python dictionary at the start of an .npy file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace isokern::io::detail {

/// NumPy's own limit.
inline constexpr std::size_t max_dimensions = 64;

struct NpyHeader {
  /// A type code such as "<f4".
  std::string descr;
  bool fortran_order = false;
  std::vector<std::int64_t> shape;
};

/// `file` is for messages.
NpyHeader parse_npy_header(std::string_view text, const std::filesystem::path& file);

std::string format_npy_header(const NpyHeader& header);

}  // namespace isokern::io::detail
