#pragma once

#include <string>
#include <vector>

#include "cli/support/in_terms_of.hpp"
#include "isokern/io/host_array.hpp"
#include "isokern/text.hpp"

namespace isokern::cli {

/// A file's values in the type of the work. It takes them over if they have that type.
template <class T>
std::vector<T> values_of(const std::string& file, io::HostArray array) {
  if (auto* values = std::get_if<std::vector<T>>(&array.values)) return std::move(*values);
  return in_terms_of({{"array", file + ":"}}, [&] { return io::real_values<T>(array); });
}

/// The same where 0 has a meaning of its own, so that no other value may be rounded to it.
template <class T>
std::vector<T> magnitudes_of(const std::string& file, io::HostArray array) {
  if (auto* values = std::get_if<std::vector<T>>(&array.values)) return std::move(*values);
  return in_terms_of({{"array", file + ":"}}, [&] { return io::real_magnitudes<T>(array); });
}

inline bool holds_integers(const io::HostArray& array) {
  return array.stored_type.find("int") != std::string::npos;
}

/// For values that stand for themselves, such as times, where a neighbour is a wrong answer.
template <class T>
void check_is_not_rounded(const std::string& file, const io::HostArray& array) {
  const std::optional<std::string> value = io::first_rounded<T>(array);
  if (!value) return;
  throw Error(file + ": holds " + *value + ", which an index of " +
              (sizeof(T) == sizeof(float)
                   ? "float32 would round; expected float32 values, or an index of float64 means"
                   : "float64 would round; expected smaller values"));
}

}  // namespace isokern::cli
