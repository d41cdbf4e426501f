#include "isokern/io/host_array.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "io/src/common/element_traits.hpp"
#include "io/src/common/shapes.hpp"
#include "isokern/error.hpp"
#include "isokern/text.hpp"

namespace isokern::io {
namespace {

using detail::ElementOf;
using detail::is_complex;

/// Whether converting to To, a 64-bit type or a complex pair of doubles, changes nothing.
template <class To, class From>
bool holds(From value) {
  if constexpr (is_complex<To>) {
    if constexpr (is_complex<From>) {
      return true;
    } else {
      return holds<double>(value);
    }
  } else if constexpr (is_complex<From>) {
    return false;
  } else if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
    return std::is_signed_v<From> == std::is_signed_v<To> || static_cast<std::int64_t>(value) >= 0;
  } else if constexpr (std::is_integral_v<From>) {
    const auto rounded = static_cast<double>(value);
    return holds<From>(rounded) && static_cast<From>(rounded) == value;
  } else if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    return value == std::trunc(value) && value >= static_cast<double>(Limits::min()) &&
           value < std::ldexp(1.0, Limits::digits);
  } else {
    return true;
  }
}

template <class To>
bool holds_all(const HostArray& array) {
  return std::visit(
      [](const auto& values) {
        using From = ElementOf<decltype(values)>;
        return (is_complex<To> || !is_complex<From>)&&std::all_of(values.begin(), values.end(),
                                                                  holds<To, From>);
      },
      array.values);
}

template <class To>
std::vector<To> converted(const HostArray& array) {
  return std::visit(
      [](const auto& values) -> std::vector<To> {
        using From = ElementOf<decltype(values)>;
        if constexpr (is_complex<From> && !is_complex<To>) {
          throw Error("isokern::io::real_values", "array",
                      " is complex; expected real or integer values");
        } else {
          return {values.begin(), values.end()};
        }
      },
      array.values);
}

template <class To>
bool convert_both(HostArray& first, HostArray& second) {
  if (!holds_all<To>(first) || !holds_all<To>(second)) return false;
  for (HostArray* array : {&first, &second}) {
    if (!std::holds_alternative<std::vector<To>>(array->values))
      array->values = converted<To>(*array);
  }
  return true;
}

bool is_integral(const HostArray& array) {
  return std::visit(
      [](const auto& values) { return std::is_integral_v<ElementOf<decltype(values)>>; },
      array.values);
}

/// From column-major order to row-major.
template <class T>
void reverse_axes(std::vector<T>& values, const std::vector<std::int64_t>& shape) {
  const std::vector<T> by_column = values;
  std::vector<std::int64_t> strides(shape.size());
  std::exclusive_scan(shape.begin(), shape.end(), strides.begin(), std::int64_t{1},
                      std::multiplies<>());
  std::vector<std::int64_t> position(shape.size());
  std::int64_t from = 0;
  for (T& value : values) {
    value = by_column[from];
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      from += strides[axis];
      if (++position[axis] < shape[axis]) break;
      from -= strides[axis] * shape[axis];
      position[axis] = 0;
    }
  }
}

}  // namespace

template <class T>
std::vector<T> real_values(const HostArray& array) {
  if (const auto* doubles = std::get_if<std::vector<double>>(&array.values)) {
    for (const double value : *doubles) {
      if (!std::isfinite(value) || std::abs(value) <= std::numeric_limits<T>::max()) continue;
      throw Error("isokern::io::real_values", "array",
                  " holds " + to_text(value) + "; expected values that float32 can hold");
    }
  }
  return converted<T>(array);
}

template std::vector<float> real_values(const HostArray&);
template std::vector<double> real_values(const HostArray&);

template <class T>
std::vector<T> real_magnitudes(const HostArray& array) {
  if (const auto* doubles = std::get_if<std::vector<double>>(&array.values)) {
    for (const double value : *doubles) {
      if (value == 0 || !(std::abs(value) < std::numeric_limits<T>::denorm_min())) continue;
      throw Error("isokern::io::real_magnitudes", "array",
                  " holds " + to_text(value) + "; expected values that float32 can hold");
    }
  }
  return real_values<T>(array);
}

template std::vector<float> real_magnitudes(const HostArray&);
template std::vector<double> real_magnitudes(const HostArray&);

HostArray in_row_major_order(HostArray array) {
  if (!array.is_column_major) return array;
  if (!detail::fills_its_shape(array)) {
    throw Error("isokern::io::in_row_major_order", "array",
                " has " + std::to_string(detail::value_count(array)) +
                    " values; expected those of " + shape_text(array.shape));
  }
  std::visit([&](auto& values) { reverse_axes(values, array.shape); }, array.values);
  array.is_column_major = false;
  return array;
}

template <class T>
std::optional<std::string> first_rounded(const HostArray& array, double least) {
  return std::visit(
      [&](const auto& values) -> std::optional<std::string> {
        using From = ElementOf<decltype(values)>;
        if constexpr (!is_complex<From>) {
          for (const From value : values) {
            const auto wide = static_cast<double>(value);
            if (!std::isfinite(wide) || std::abs(wide) < least) continue;
            if (holds<double>(value) && std::abs(wide) <= std::numeric_limits<T>::max() &&
                static_cast<T>(wide) == wide)
              continue;
            return std::is_integral_v<From> ? std::to_string(value) : to_text(wide);
          }
        }
        return std::nullopt;
      },
      array.values);
}

template std::optional<std::string> first_rounded<float>(const HostArray&, double);
template std::optional<std::string> first_rounded<double>(const HostArray&, double);

bool to_common_type(HostArray& first, HostArray& second) {
  if (first.values.index() == second.values.index()) return true;
  if (!(is_integral(first) && is_integral(second)) &&
      (convert_both<double>(first, second) || convert_both<std::complex<double>>(first, second))) {
    return true;
  }
  return convert_both<std::int64_t>(first, second) || convert_both<std::uint64_t>(first, second);
}

}  // namespace isokern::io
