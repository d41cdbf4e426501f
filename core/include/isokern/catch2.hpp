// A Catch2 matcher for a View or an Aosoa, for Catch2 2.13 and 3:
//
//   REQUIRE_THAT(device_view, isokern::IsCloseTo(expected));
//
// A failure prints the whole CompareReport. Either side may be in host or in device memory.
#pragma once

#include <string>

// Where both versions are installed, define this as 2 or 3, or include your Catch2 first.
#ifndef ISOKERN_CATCH2_VERSION
#if !defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED) && \
    __has_include(<catch2/matchers/catch_matchers.hpp>)
#define ISOKERN_CATCH2_VERSION 3
#else
#define ISOKERN_CATCH2_VERSION 2
#endif
#endif

#if ISOKERN_CATCH2_VERSION >= 3
#include <catch2/matchers/catch_matchers.hpp>
#define ISOKERN_CATCH_MATCHER_BASE Catch::Matchers::MatcherBase
#else
#include <catch2/catch.hpp>
#define ISOKERN_CATCH_MATCHER_BASE Catch::MatcherBase
#endif

#include "isokern/detail/matching.hpp"

namespace isokern {
namespace detail::compare {

template <class Expected>
class CloseTo : public ISOKERN_CATCH_MATCHER_BASE<AnyField<ValueOf<Expected>>> {
 public:
  CloseTo(const ExecutionSpace& exec, const Expected& expected, const Tolerance& tolerance)
      : expectation_(exec, expected, tolerance) {}

  bool match(const AnyField<ValueOf<Expected>>& actual) const override {
    return expectation_.is_met_by(actual, report_);
  }

  std::string describe() const override {
    return "is close to " + expectation_.name() + (report_.empty() ? "" : "\n") + report_;
  }

 private:
  Expectation<Expected> expectation_;
  /// Catch2 asks for the description after the match, through a const reference.
  mutable std::string report_;
};

}  // namespace detail::compare

/// Matches what compare() finds equal to `expected`, on the instance that computed it.
template <class Expected>
auto IsCloseTo(const ExecutionSpace& exec,  // NOLINT(readability-identifier-naming)
               const Expected& expected, const Tolerance& tolerance = {}) {
  return detail::compare::CloseTo<Expected>(exec, expected, tolerance);
}

/// The same on the default instance.
template <class Expected, class = detail::ValueOf<Expected>>
auto IsCloseTo(  // NOLINT(readability-identifier-naming)
    const Expected& expected, const Tolerance& tolerance = {}) {
  return IsCloseTo(ExecutionSpace(), expected, tolerance);
}

}  // namespace isokern

#undef ISOKERN_CATCH_MATCHER_BASE
