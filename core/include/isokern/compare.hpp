// Decides whether two arrays agree, without copying them to the host.
//
// Each is a View of rank 0 to 8 and any layout, or an Aosoa, which counts as points x components.
// Both have one element type, or one is float and the other double. The types are those two, their
// Kokkos::complex or std::complex forms, and the 8- to 64-bit integers of either sign.
#pragma once

#include <complex>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "isokern/compare_report.hpp"
#include "isokern/detail/field.hpp"
#include "isokern/error.hpp"
#include "isokern/tolerance.hpp"

namespace isokern {
namespace detail::compare {

enum class ElementKind { real, complex, signed_integer, unsigned_integer };

template <class T>
constexpr ElementKind element_kind() {
  if constexpr (is_real<T>) {
    return ElementKind::real;
  } else if constexpr (std::is_integral_v<T> && sizeof(T) <= sizeof(std::int64_t)) {
    return std::is_signed_v<T> ? ElementKind::signed_integer : ElementKind::unsigned_integer;
  } else {
    static_assert(
        std::is_same_v<T, Kokkos::complex<float>> || std::is_same_v<T, Kokkos::complex<double>> ||
            std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>,
        "isokern: expected float, double, a complex number of those, or an integer");
    return ElementKind::complex;
  }
}

template <class Actual, class Expected>
constexpr void check_comparable() {
  static_assert(std::is_same_v<Actual, Expected> || (is_real<Actual> && is_real<Expected>),
                "isokern: the two arrays must have the same element type, or be float and double");
}

/// The type in which two arrays are compared.
template <class Actual, class Expected>
using CommonValue =
    std::conditional_t<std::is_same_v<ValueOf<Actual>, ValueOf<Expected>>, ValueOf<Actual>, double>;

struct Comparison {
  Field<const void> actual;
  Field<const void> expected;
  ElementKind kind;
  Tolerance tolerance;
};

/// A CompareReport whose typed values are still bytes.
struct RawReport {
  struct Bytes {
    unsigned char of[sizeof(std::complex<double>)];
  };
  CompareSummary summary;
  LargestDifference<std::uint64_t> largest_absolute;
  Mismatch<Bytes> first_mismatch;
};

template <class Space, class Actual, class Expected>
Comparison comparison(const Actual& actual, const Expected& expected, const Tolerance& tolerance) {
  check_comparable<ValueOf<Actual>, ValueOf<Expected>>();
  return {as_field<const ValueOf<Actual>, Space>(actual),
          as_field<const ValueOf<Expected>, Space>(expected), element_kind<ValueOf<Actual>>(),
          tolerance};
}

template <class Space>
struct Compare {
  static bool verdict(const Space& exec, const Comparison& asked);
  static RawReport report(const Space& exec, const Comparison& asked);
};

template <class T>
T from_bytes(const void* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof(T));
  return value;
}

template <class T>
CompareReport<T> typed_report(const RawReport& raw) {
  CompareReport<T> report{raw.summary, {}, {}};
  using Difference = decltype(report.largest_absolute.value);
  report.largest_absolute = {from_bytes<Difference>(&raw.largest_absolute.value),
                             raw.largest_absolute.position};
  if (report.mismatches > 0) {
    const auto& first = raw.first_mismatch;
    report.first_mismatch =
        Mismatch<T>{first.position, from_bytes<T>(&first.actual), from_bytes<T>(&first.expected)};
  }
  return report;
}

}  // namespace detail::compare

/// Whether the shapes are the same and every pair passes. Stops soon after it meets a pair that
/// does not. Waits for `exec`.
/// @param actual, expected  the two arrays; only Rule::numpy treats them differently
/// @param tolerance         when two values count as equal
template <class Space, class Actual, class Expected>
bool approx_equal(const Space& exec, const Actual& actual, const Expected& expected,
                  const Tolerance& tolerance = {}) {
  return detail::compare::Compare<Space>::verdict(
      exec, detail::compare::comparison<Space>(actual, expected, tolerance));
}

/// The same verdict, from the same arguments, with what differs and where. Waits for `exec`.
template <class Space, class Actual, class Expected,
          class T = detail::compare::CommonValue<Actual, Expected>>
CompareReport<T> compare(const Space& exec, const Actual& actual, const Expected& expected,
                         const Tolerance& tolerance = {}) {
  return detail::compare::typed_report<T>(detail::compare::Compare<Space>::report(
      exec, detail::compare::comparison<Space>(actual, expected, tolerance)));
}

}  // namespace isokern
