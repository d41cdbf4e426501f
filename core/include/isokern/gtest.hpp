// A GoogleTest matcher for a View or an Aosoa, for version 1.11 and later:
//
//   EXPECT_THAT(device_view, isokern::gtest::IsCloseTo(expected));
//
// A failure prints the whole CompareReport. Either side may be in host or in device memory.
#pragma once

#include <ostream>
#include <string>

#include <gmock/gmock.h>

#include "isokern/detail/matching.hpp"

namespace isokern::gtest {

// NOLINTBEGIN(readability-identifier-naming): GoogleTest's names and style.
template <class Expected>
class CloseTo {
 public:
  using is_gtest_matcher = void;

  CloseTo(const ExecutionSpace& exec, const Expected& expected, const Tolerance& tolerance)
      : expectation_(exec, expected, tolerance) {}

  template <class Actual>
  bool MatchAndExplain(const Actual& actual, std::ostream* explanation) const {
    std::string report;
    const bool matches = expectation_.is_met_by(actual, report);
    if (explanation != nullptr) *explanation << '\n' << report;
    return matches;
  }

  void DescribeTo(std::ostream* out) const { *out << "is close to " << expectation_.name(); }
  void DescribeNegationTo(std::ostream* out) const {
    *out << "is not close to " << expectation_.name();
  }

 private:
  detail::compare::Expectation<Expected> expectation_;
};

/// Matches what compare() finds equal to `expected`, on the instance that computed it.
template <class Expected>
CloseTo<Expected> IsCloseTo(const ExecutionSpace& exec, const Expected& expected,
                            const Tolerance& tolerance = {}) {
  return {exec, expected, tolerance};
}

/// The same on the default instance.
template <class Expected, class = detail::ValueOf<Expected>>
CloseTo<Expected> IsCloseTo(const Expected& expected, const Tolerance& tolerance = {}) {
  return {ExecutionSpace(), expected, tolerance};
}
// NOLINTEND(readability-identifier-naming)

}  // namespace isokern::gtest
