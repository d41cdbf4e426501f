#pragma once

#include <string>
#include <vector>

namespace isokern::io::detail {

/// Splits a header into cards, without those that describe how its pixels were stored.
std::vector<std::string> lasting_cards(const std::string& header, bool is_compressed);

/// Adds the primary header's cards, except for keywords that the extension has itself.
void inherit_cards(std::vector<std::string>& cards, const std::vector<std::string>& primary);

}  // namespace isokern::io::detail
