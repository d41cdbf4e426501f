#pragma once

#include <map>
#include <string>

#include "isokern/error.hpp"

namespace isokern::cli {

/// Calls the library. An Error then names the user's file or flag in place of an argument.
template <class Call>
auto in_terms_of(const std::map<std::string, std::string>& names, const Call& call) {
  try {
    return call();
  } catch (const Error& error) {
    const auto name = names.find(std::string(error.argument()));
    if (name == names.end()) throw;
    throw Error(error.kind(), name->second + std::string(error.fault()));
  }
}

}  // namespace isokern::cli
