// The compare calls for one metric. Their definitions are costly, so each kind of element
// instantiates them in a file of its own.
#pragma once

#include "core/src/compare/formulas.hpp"
#include "core/src/compare/metrics.hpp"
#include "isokern/compare.hpp"

namespace isokern::detail::compare {

/// The arrays must have the same shape, and not be empty. Their elements, Actual and Expected, are
/// widened to the metric's as they are read.
template <class Space, class Metric, Extra Needs = Extra::none,
          class Actual = typename Metric::Element, class Expected = Actual>
struct CompareBy {
  Metric metric;

  bool verdict(const Space& exec, const Comparison& comparison) const;
  void report(const Space& exec, const Comparison& comparison, RawReport& report) const;
};

}  // namespace isokern::detail::compare
