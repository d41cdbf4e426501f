// What one thread makes of the pairs that it meets. An inspector says which pairs it may skip
// (is_dull), examines the others, and keeps a result.
#pragma once

#include <cstdint>

#include "core/src/compare/criterion.hpp"
#include "core/src/compare/scale.hpp"

namespace isokern::detail {

template <class Metric>
struct Verdict {
  int has_mismatch = 0;
  Scale<Metric> scale;

  ISOKERN_INLINE bool is_final() const { return has_mismatch != 0; }
  ISOKERN_INLINE void join(const Verdict& other) {
    has_mismatch |= other.has_mismatch;
    scale.join(other.scale);
  }
};

template <class MetricType, bool CountsUlps>
struct VerdictInspector {
  using Metric = MetricType;
  using Element = typename Metric::Element;

  static constexpr bool keeps_pace = true;

  Metric metric;
  Criterion<Metric, CountsUlps> criterion;
  Verdict<Metric> result{};

  void continue_from(const Verdict<Metric>& earlier) { criterion.allow(earlier.scale.leeway); }
  ISOKERN_INLINE void take_stock() { criterion.allow(result.scale.leeway); }
  ISOKERN_INLINE void approach(std::int64_t /*lowest_index*/) {}

  ISOKERN_INLINE bool is_dull(Element x, Element y) const {
    return criterion.surely_passes(x, y, metric.estimate(x, y));
  }

  ISOKERN_INLINE void examine(Element x, Element y, std::int64_t /*index*/) {
    if (!Metric::is_finite(x) || !Metric::is_finite(y)) {
      if (!criterion.passes_non_finite(x, y)) result.has_mismatch = 1;
    } else if (!(x == y)) {
      const auto measure = metric.measure(x, y);
      if (!criterion.passes(x, y, measure)) result.has_mismatch = 1;
      result.scale.note_leeway(criterion.leeway_for(measure));
    }
  }
};

inline constexpr std::int64_t no_index = backend::largest<std::int64_t>;

/// The largest value so far, at the lowest row-major index that has it.
template <class Value>
struct Record {
  Value value = 0;
  std::int64_t index = no_index;

  ISOKERN_INLINE void join(const Record& other) {
    if (other.value > value || (other.value == value && other.index < index)) *this = other;
  }
};

template <class Element>
struct FirstMismatch {
  std::int64_t index = no_index;
  Element actual{};
  Element expected{};

  ISOKERN_INLINE void join(const FirstMismatch& other) {
    if (other.index < index) *this = other;
  }
};

struct Oddities {
  std::int64_t nan = 0;
  std::int64_t infinite = 0;

  ISOKERN_INLINE void join(const Oddities& other) {
    nan += other.nan;
    infinite += other.infinite;
  }
};

template <class Metric>
struct Findings {
  std::int64_t mismatches = 0;
  FirstMismatch<typename Metric::Element> first;
  Record<typename Metric::Distance> absolute;
  Record<double> relative;
  Oddities in_actual;
  Oddities in_expected;
  Scale<Metric> scale;

  ISOKERN_INLINE static bool is_final() { return false; }
  ISOKERN_INLINE void join(const Findings& other) {
    mismatches += other.mismatches;
    first.join(other.first);
    absolute.join(other.absolute);
    relative.join(other.relative);
    in_actual.join(other.in_actual);
    in_expected.join(other.in_expected);
    scale.join(other.scale);
  }
};

template <class MetricType, bool CountsUlps>
struct ReportInspector {
  using Metric = MetricType;
  using Element = typename Metric::Element;
  using Real = typename Metric::Real;

  /// A report has enough arithmetic that its threads do better to take turns at memory.
  static constexpr bool keeps_pace = false;

  Metric metric;
  Criterion<Metric, CountsUlps> criterion;
  Findings<Metric> result{};
  /// Estimates under these limits break no record.
  Real relative_limit = 0;
  Real absolute_limit = 0;
  /// What absolute_limit is before the record's position, and after it.
  Real limit_before = 0;
  Real limit_after = 0;

  /// Records from a part already read make new ones rare.
  void continue_from(const Findings<Metric>& earlier) {
    result.absolute = earlier.absolute;
    result.relative = earlier.relative;
    result.scale = earlier.scale;
    take_stock();
  }

  /// Updates the limits, after pairs have been examined.
  ISOKERN_INLINE void take_stock() {
    criterion.allow(result.scale.leeway);
    const auto absolute = static_cast<double>(result.absolute.value);
    const auto rounded = static_cast<Real>(backend::min<double>(absolute, backend::largest<Real>));
    relative_limit = safely_below<Real>(result.relative.value);
    limit_before = safely_below<Real>(absolute);
    // Differences of one or two ulps tie all the time, and a later tie changes nothing.
    const bool sees_ties =
        rounded == absolute && Metric::estimates_exactly(absolute, result.relative.value);
    limit_after =
        sees_ties ? backend::bit_cast<Real>(backend::bit_cast<typename Metric::Bits>(rounded) + 1)
                  : limit_before;
  }

  /// Prepares for pairs from `lowest_index` on.
  ISOKERN_INLINE void approach(std::int64_t lowest_index) {
    absolute_limit = lowest_index > result.absolute.index ? limit_after : limit_before;
  }

  ISOKERN_INLINE bool is_dull(Element x, Element y) const {
    const Estimate<Real> estimate = metric.estimate(x, y);
    const Real magnitude = backend::max(estimate.actual, estimate.expected);
    const Real limit = letting_zero_pass(backend::min(absolute_limit, relative_limit * magnitude));
    return criterion.surely_passes(x, y, estimate) & (estimate.distance < limit);
  }

  ISOKERN_INLINE void examine(Element x, Element y, std::int64_t index) {
    if (!Metric::is_finite(x) || !Metric::is_finite(y)) {
      result.in_actual.join(oddities_of(x));
      result.in_expected.join(oddities_of(y));
      if (!criterion.passes_non_finite(x, y)) note_mismatch(x, y, index);
    } else if (!(x == y)) {
      const auto measure = metric.measure(x, y);
      result.absolute.join({measure.absolute(), index});
      result.relative.join({measure.relative(), index});
      if (criterion.passes(x, y, measure)) {
        result.scale.note_leeway(criterion.leeway_for(measure));
      } else {
        note_mismatch(x, y, index);
      }
    }
  }

 private:
  ISOKERN_INLINE static Oddities oddities_of(Element x) {
    const bool is_nan = Metric::is_nan(x);
    return {is_nan ? 1 : 0, is_nan || Metric::is_finite(x) ? 0 : 1};
  }

  ISOKERN_INLINE void note_mismatch(Element x, Element y, std::int64_t index) {
    ++result.mismatches;
    result.first.join({index, x, y});
  }
};

}  // namespace isokern::detail
