#pragma once

#include <cstring>
#include <vector>

#include "core/src/compare/by_metric/calls.hpp"
#include "core/src/compare/walk/inspectors.hpp"
#include "core/src/compare/walk/pair_walk.hpp"

namespace isokern::detail::compare {

inline Coordinates coordinates_of(std::int64_t index, const Shape& shape) {
  if (index == no_index) return {};
  Coordinates position(shape.rank);
  for (int d = shape.rank - 1; d >= 0; --d) {
    position[d] = index % shape.extents[d];
    index /= shape.extents[d];
  }
  return position;
}

template <class Space, class Metric, Extra Needs, class Actual, class Expected>
bool CompareBy<Space, Metric, Needs, Actual, Expected>::verdict(
    const Space& exec, const Comparison& comparison) const {
  const std::vector<Piece> pieces = pieces_of(comparison, false);
  const auto inspect = [&](const Tolerance& tolerance) {
    return inspect_in_stages<PairTiles<Space, typename Metric::Element, Actual, Expected>>(
        exec, "isokern::compare::verdict", pieces,
        VerdictInspector<Metric, Needs>{metric, Criterion<Metric, Needs>(tolerance)});
  };
  const auto found = inspect(comparison.tolerance);
  if (found.is_final()) return false;
  const Tolerance settled = found.scale.settled(comparison.tolerance);
  return found.scale.leeway <= settled.abs || !inspect(settled).is_final();
}

template <class Space, class Metric, Extra Needs, class Actual, class Expected>
void CompareBy<Space, Metric, Needs, Actual, Expected>::report(const Space& exec,
                                                               const Comparison& comparison,
                                                               RawReport& report) const {
  const Shape& shape = comparison.actual.shape;
  const std::vector<Piece> pieces = pieces_of(comparison, true);
  const auto inspect = [&](const Tolerance& tolerance) {
    return inspect_in_stages<PairTiles<Space, typename Metric::Element, Actual, Expected>>(
        exec, "isokern::compare::report", pieces,
        ReportInspector<Metric, Needs>{metric, Criterion<Metric, Needs>(tolerance)});
  };
  auto found = inspect(comparison.tolerance);
  const Tolerance settled = found.scale.settled(comparison.tolerance);
  if (found.scale.leeway > settled.abs) found = inspect(settled);

  CompareSummary& summary = report.summary;
  summary.tolerance = settled;
  summary.elements = shape.size();
  summary.mismatches = found.mismatches;
  summary.in_actual = {found.in_actual.nan, found.in_actual.infinite};
  summary.in_expected = {found.in_expected.nan, found.in_expected.infinite};
  summary.largest_relative = {found.relative.value, coordinates_of(found.relative.index, shape)};
  if constexpr (Needs == Extra::ulps)
    summary.largest_ulps = {found.ulps.value, coordinates_of(found.ulps.index, shape)};
  report.largest_absolute = {backend::bit_cast<std::uint64_t>(found.absolute.value),
                             coordinates_of(found.absolute.index, shape)};
  report.first_mismatch.position = coordinates_of(found.first.index, shape);
  std::memcpy(&report.first_mismatch.actual, &found.first.actual, sizeof(found.first.actual));
  std::memcpy(&report.first_mismatch.expected, &found.first.expected, sizeof(found.first.expected));
}

}  // namespace isokern::detail::compare
