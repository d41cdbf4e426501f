#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace isokern::io::detail {

/// How much a gzip stream holds. Nothing if it is damaged, or holds more than `most`.
std::optional<std::size_t> unpacked_size(std::string_view packed, std::size_t most);

std::string gzipped(std::string_view bytes);

}  // namespace isokern::io::detail
