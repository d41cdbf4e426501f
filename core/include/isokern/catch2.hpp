// A Catch2 matcher for Views, for Catch2 2.13 and 3:
//
//   REQUIRE_THAT(device_view, isokern::IsCloseTo(expected));
//
// A failure prints the whole CompareReport. Either View may be in host or in device memory.
#pragma once

#include <sstream>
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

#include "isokern/compare.hpp"

namespace isokern {
namespace detail::compare {

/// A View of any rank, layout and memory space, which is what lets one matcher take them all.
template <class T>
struct AnyView {
  template <class Data, class... Properties>
  AnyView(const Kokkos::View<Data, Properties...>& view) {
    using Memory = typename Kokkos::View<Data, Properties...>::memory_space;
    constexpr bool reachable = Kokkos::SpaceAccessibility<ExecutionSpace, Memory>::accessible;
    array = as_array<const T, std::conditional_t<reachable, ExecutionSpace, ReferenceSpace>>(view);
    is_reachable = reachable;
    span = view.span();
  }

  Array<const T> array;
  bool is_reachable;
  std::size_t span;
};

template <class Expected>
class CloseTo : public ISOKERN_CATCH_MATCHER_BASE<AnyView<ValueOf<Expected>>> {
  using T = ValueOf<Expected>;
  using Copy = Kokkos::View<unsigned char*, ExecutionSpace::memory_space>;

 public:
  CloseTo(const ExecutionSpace& exec, const Expected& expected, const Tolerance& tolerance)
      : exec_(exec), expected_(expected), tolerance_(tolerance) {}

  bool match(const AnyView<T>& actual) const override {
    Copy actual_copy;
    Copy expected_copy;
    const Comparison comparison{within_reach(actual, actual_copy),
                                within_reach(expected_, expected_copy), element_kind<T>(),
                                sizeof(T), tolerance_};
    const CompareReport<T> report =
        typed_report<T>(Compare<ExecutionSpace>::report(exec_, comparison));
    std::ostringstream text;
    text << report;
    report_ = "\n" + text.str();
    return report.equal();
  }

  std::string describe() const override {
    const std::string label = expected_.label();
    return "is close to View" + (label.empty() ? "" : " \"" + label + "\"") + " (" +
           shape_text(AnyView<T>(expected_).array.shape.extent_list()) + ")" + report_;
  }

 private:
  /// Host data goes to the device; device data never comes back.
  Array<const void> within_reach(const AnyView<T>& view, Copy& copy) const {
    if (view.is_reachable) return {view.array.data, view.array.shape};
    using HostBytes = Kokkos::View<const unsigned char*, Kokkos::HostSpace,
                                   Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
    copy = Copy(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("isokern::compare::host_data")),
        view.span * sizeof(T));
    Kokkos::deep_copy(
        exec_, copy,
        HostBytes(reinterpret_cast<const unsigned char*>(view.array.data), copy.size()));
    return {copy.data(), view.array.shape};
  }

  ExecutionSpace exec_;
  Expected expected_;
  Tolerance tolerance_;
  /// Catch2 asks for the description after the match, through a const reference.
  mutable std::string report_;
};

}  // namespace detail::compare

/// Matches a View that compare() finds equal to `expected`, on the instance that computed it.
template <class Data, class... Properties>
auto IsCloseTo(const ExecutionSpace& exec,  // NOLINT(readability-identifier-naming)
               const Kokkos::View<Data, Properties...>& expected, const Tolerance& tolerance = {}) {
  return detail::compare::CloseTo<Kokkos::View<Data, Properties...>>(exec, expected, tolerance);
}

/// The same on the default instance.
template <class Data, class... Properties>
auto IsCloseTo(  // NOLINT(readability-identifier-naming)
    const Kokkos::View<Data, Properties...>& expected, const Tolerance& tolerance = {}) {
  return IsCloseTo(ExecutionSpace(), expected, tolerance);
}

}  // namespace isokern

#undef ISOKERN_CATCH_MATCHER_BASE
