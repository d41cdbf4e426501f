#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "isokern/text.hpp"
#include "isokern/tolerance.hpp"

namespace isokern {

/// One number for each dimension: an array's extents, or a position in it.
using Coordinates = std::vector<std::int64_t>;

template <class T>
struct Mismatch {
  Coordinates position;
  T actual{};
  T expected{};
};

/// The largest difference between finite pairs, at the first position that has it. When they are
/// all equal, the value is 0 and the position is empty.
template <class Value>
struct LargestDifference {
  Value value = 0;
  Coordinates position;
};

/// A complex number with a NaN part counts as NaN only.
struct NonFiniteCounts {
  std::int64_t nan = 0;
  std::int64_t infinite = 0;
};

/// The part of a CompareReport that is the same for all element types.
struct CompareSummary {
  /// The one that was used: the default is settled by the values compared.
  Tolerance tolerance;
  Coordinates actual_shape;
  Coordinates expected_shape;
  /// When the shapes differ nothing is compared, and everything from here on is zero.
  std::int64_t elements = 0;
  std::int64_t mismatches = 0;
  NonFiniteCounts in_actual;
  NonFiniteCounts in_expected;
  /// |actual - expected| / max(|actual|, |expected|)
  LargestDifference<double> largest_relative;
  /// The most representable values apart. Only Rule::ulp looks for it.
  LargestDifference<std::uint64_t> largest_ulps;

  bool same_shape() const { return actual_shape == expected_shape; }
  bool equal() const { return same_shape() && mismatches == 0; }
  explicit operator bool() const { return equal(); }
};

/// What compare() found. "First" means in row-major order, whatever the layouts.
template <class T>
struct CompareReport : CompareSummary {
  /// |actual - expected|, which for integers is exact.
  LargestDifference<std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>>
      largest_absolute;
  std::optional<Mismatch<T>> first_mismatch;
};

namespace detail::compare {

template <class T>
std::string element_text(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return to_text(value);
  } else {
    const std::string imaginary = to_text(value.imag());
    return to_text(value.real()) + (imaginary[0] == '-' ? "" : "+") + imaginary + "i";
  }
}

std::ostream& print_report(std::ostream& out, const CompareSummary& summary,
                           const Mismatch<std::string>& first, const std::string& largest_absolute,
                           const Coordinates& largest_absolute_position);

}  // namespace detail::compare

/// Prints a few lines, each ending in a newline.
template <class T>
std::ostream& operator<<(std::ostream& out, const CompareReport<T>& report) {
  using detail::compare::element_text;
  const Mismatch<T> first = report.first_mismatch.value_or(Mismatch<T>());
  const Mismatch<std::string> quoted{first.position, element_text(first.actual),
                                     element_text(first.expected)};
  return detail::compare::print_report(out, report, quoted,
                                       element_text(report.largest_absolute.value),
                                       report.largest_absolute.position);
}

}  // namespace isokern
