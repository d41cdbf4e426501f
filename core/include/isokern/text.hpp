// Numbers and shapes as messages show them. Nothing depends on the locale.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace isokern {

/// The shortest text that reads back as `value`, whatever the locale.
template <class Real, std::enable_if_t<std::is_floating_point_v<Real>, int> = 0>
std::string to_text(Real value) {
  if (std::isnan(value)) return "nan";
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

inline std::string joined(const std::vector<std::int64_t>& numbers, const char* separator) {
  std::string text;
  for (const std::int64_t number : numbers) {
    text += (text.empty() ? "" : separator) + std::to_string(number);
  }
  return text;
}

/// Such as "3 x 4".
inline std::string shape_text(const std::vector<std::int64_t>& extents) {
  return extents.empty() ? "scalar" : joined(extents, " x ");
}

/// Such as "(2, 3)".
inline std::string position_text(const std::vector<std::int64_t>& position) {
  return "(" + joined(position, ", ") + ")";
}

}  // namespace isokern
