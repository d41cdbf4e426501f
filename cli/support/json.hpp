#pragma once

#include <cmath>
#include <iostream>
#include <type_traits>

#include <nlohmann/json.hpp>

#include "cli/support/terminal.hpp"
#include "isokern/text.hpp"

namespace isokern::cli {

using Json = nlohmann::ordered_json;

/// JSON has no NaN or infinity, so they are strings. A complex number is {"real", "imag"}.
template <class T>
Json json_number(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return value;
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::isfinite(value) ? Json(value) : Json(to_text(value));
  } else {
    return {{"real", json_number(value.real())}, {"imag", json_number(value.imag())}};
  }
}

/// JSON escapes only some control characters, unless it is held to ASCII.
inline std::string json_text(const Json& object) {
  return object.dump(2, ' ', prints_to_terminal(), Json::error_handler_t::replace);
}

inline void print_json(const Json& object) { std::cout << json_text(object) << '\n'; }

}  // namespace isokern::cli
