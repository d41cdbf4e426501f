// Reads keyword arguments into the library's option structs.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace isokern::python {

namespace nb = nanobind;

/// The names of an enumeration's values, from 0 on.
using Names = std::vector<std::string>;

inline const Names activation_names{"sigmoid", "tanh", "relu", "silu", "linear"};

/// A key that is absent or None leaves its field as it is.
class Options {
 public:
  explicit Options(nb::dict given) : given_(std::move(given)) {}

  bool has(const char* key) const { return given_.contains(key) && !given_[key].is_none(); }

  template <class Field>
  void read(const char* key, Field& field) const {
    if (has(key) && !nb::try_cast(given_[key], field))
      throw nb::type_error((quoted(key) + ", which has the wrong type or range").c_str());
  }

  template <class Enumeration>
  void choose(const char* key, Enumeration& field, const Names& names) const {
    if (!has(key)) return;
    const auto found =
        std::find(names.begin(), names.end(), nb::str(nb::handle(given_[key])).c_str());
    if (found == names.end()) {
      std::string expected;
      for (const std::string& name : names)
        expected += (expected.empty() ? "'" : ", '") + name + "'";
      throw nb::value_error((quoted(key) + "; expected one of " + expected).c_str());
    }
    field = static_cast<Enumeration>(found - names.begin());
  }

 private:
  std::string quoted(const char* key) const {
    return std::string(key) + " is " + nb::repr(given_[key]).c_str();
  }

  nb::dict given_;
};

}  // namespace isokern::python
