// What one thread makes of the pairs that it meets. An inspector says which pairs it can skip,
// examines the others, and keeps a result.
#pragma once

#include <cstdint>

#include "core/src/compare/walk/criterion.hpp"
#include "core/src/compare/walk/scale.hpp"

namespace isokern::detail::compare {

template <class Metric, Extra Needs>
struct Verdict {
  int has_mismatch = 0;
  Scale<Metric, Needs> scale;

  ISOKERN_INLINE bool is_final() const { return has_mismatch != 0; }
  ISOKERN_INLINE void join(const Verdict& other) {
    has_mismatch |= other.has_mismatch;
    scale.join(other.scale);
  }
};

template <class MetricType, Extra Needs>
struct VerdictInspector {
  using Metric = MetricType;
  static constexpr bool follows_scale = Needs == Extra::scale;
  using Element = typename Metric::Element;

  static constexpr bool keeps_pace = true;

  Metric metric;
  Criterion<Metric, Needs> criterion;
  Verdict<Metric, Needs> result{};

  void continue_from(const Verdict<Metric, Needs>& earlier) {
    criterion.allow(earlier.scale.leeway);
  }
  ISOKERN_INLINE void update_limits() { criterion.allow(result.scale.leeway); }
  ISOKERN_INLINE void approach(std::int64_t /*lowest_index*/) {}

  ISOKERN_INLINE bool can_skip(Element x, Element y) const {
    return criterion.surely_passes(x, y, metric.estimate(x, y));
  }

  ISOKERN_INLINE void examine(Element x, Element y, std::int64_t /*index*/) {
    if (!Metric::is_finite(x) || !Metric::is_finite(y)) {
      if (!criterion.passes_non_finite(x, y)) result.has_mismatch = 1;
    } else if (!(x == y)) {
      const auto measure = metric.measure(x, y);
      if (!criterion.passes(x, y, measure)) result.has_mismatch = 1;
      if constexpr (follows_scale) result.scale.join({0, criterion.leeway_for(measure)});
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

struct NoRecord {
  ISOKERN_INLINE void join(const NoRecord& /*other*/) {}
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

struct NonFinite {
  std::int64_t nan = 0;
  std::int64_t infinite = 0;

  ISOKERN_INLINE void join(const NonFinite& other) {
    nan += other.nan;
    infinite += other.infinite;
  }
};

template <class Metric, Extra Needs>
struct Findings {
  std::int64_t mismatches = 0;
  FirstMismatch<typename Metric::Element> first;
  Record<typename Metric::Distance> absolute;
  Record<double> relative;
  std::conditional_t<Needs == Extra::ulps, Record<std::uint64_t>, NoRecord> ulps;
  NonFinite in_actual;
  NonFinite in_expected;
  Scale<Metric, Needs> scale;

  ISOKERN_INLINE static bool is_final() { return false; }
  ISOKERN_INLINE void join(const Findings& other) {
    mismatches += other.mismatches;
    first.join(other.first);
    absolute.join(other.absolute);
    relative.join(other.relative);
    ulps.join(other.ulps);
    in_actual.join(other.in_actual);
    in_expected.join(other.in_expected);
    scale.join(other.scale);
  }
};

template <class MetricType, Extra Needs>
struct ReportInspector {
  using Metric = MetricType;
  static constexpr bool follows_scale = Needs == Extra::scale;
  using Element = typename Metric::Element;
  using Real = typename Metric::Real;

  /// A report has enough arithmetic that its threads do better to take turns at a row's memory.
  static constexpr bool keeps_pace = false;

  Metric metric;
  Criterion<Metric, Needs> criterion;
  Findings<Metric, Needs> result{};
  /// Estimates under these limits break no record.
  Real relative_limit = 0;
  Real absolute_limit = 0;
  /// What absolute_limit is before the record's position, and after it.
  Real limit_before = 0;
  Real limit_after = 0;
  /// Nor do pairs that are at most so many ulps apart.
  typename Metric::Bits ulp_limit = 0;

  /// Records from a part already read make new ones rare.
  void continue_from(const Findings<Metric, Needs>& earlier) {
    result.absolute = earlier.absolute;
    result.relative = earlier.relative;
    result.ulps = earlier.ulps;
    result.scale = earlier.scale;
    update_limits();
  }

  /// Updates the limits, after pairs have been examined.
  ISOKERN_INLINE void update_limits() {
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
    if constexpr (Needs == Extra::ulps)
      ulp_limit =
          result.ulps.value - (result.ulps.value == 0 || lowest_index > result.ulps.index ? 0 : 1);
  }

  ISOKERN_INLINE bool can_skip(Element x, Element y) const {
    const Estimate<Real> estimate = metric.estimate(x, y);
    const Real magnitude = backend::max(estimate.actual, estimate.expected);
    const Real limit = letting_zero_pass(backend::min(absolute_limit, relative_limit * magnitude));
    bool skips = criterion.surely_passes(x, y, estimate) & (estimate.distance < limit);
    if constexpr (Needs == Extra::ulps) skips &= Metric::ulps_apart(x, y) <= ulp_limit;
    return skips;
  }

  ISOKERN_INLINE void examine(Element x, Element y, std::int64_t index) {
    if (!Metric::is_finite(x) || !Metric::is_finite(y)) {
      result.in_actual.join(non_finite_in(x));
      result.in_expected.join(non_finite_in(y));
      if (!criterion.passes_non_finite(x, y)) note_mismatch(x, y, index);
    } else if (!(x == y)) {
      const auto measure = metric.measure(x, y);
      result.absolute.join({measure.absolute(), index});
      result.relative.join({measure.relative(), index});
      if constexpr (Needs == Extra::ulps) result.ulps.join({Metric::ulps_apart(x, y), index});
      if (!criterion.passes(x, y, measure)) {
        note_mismatch(x, y, index);
      } else if constexpr (follows_scale) {
        result.scale.join({0, criterion.leeway_for(measure)});
      }
    }
  }

 private:
  ISOKERN_INLINE static NonFinite non_finite_in(Element x) {
    const bool is_nan = Metric::is_nan(x);
    return {is_nan ? 1 : 0, is_nan || Metric::is_finite(x) ? 0 : 1};
  }

  ISOKERN_INLINE void note_mismatch(Element x, Element y, std::int64_t index) {
    ++result.mismatches;
    result.first.join({index, x, y});
  }
};

/// A look at whole packs, without a branch, that finds whether any pair must be examined.
template <class Inspector, int Lanes>
struct Prefilter {
  using Metric = typename Inspector::Metric;
  using Element = typename Metric::Element;
  using Pack = backend::Pack<Element, Lanes>;
  /// Flags as wide as the values compared are what vector instructions produce.
  using Flag = std::conditional_t<std::is_integral_v<Element>, Element, typename Metric::Bits>;

  backend::Pack<Flag, Lanes> flags{};
  backend::Pack<typename Metric::Real, Lanes> sizes{};

  /// Integers are mostly equal or not close at all, so a first look tests just that.
  template <bool IsFirstLook>
  ISOKERN_INLINE void add(const Pack& x, const Pack& y, const Inspector& inspector) {
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) {
      if constexpr (IsFirstLook && std::is_integral_v<Element>) {
        flags[lane] |= x[lane] ^ y[lane];
      } else {
        flags[lane] |= inspector.can_skip(x[lane], y[lane]) ? 0 : 1;
      }
      if constexpr (Inspector::follows_scale) {
        sizes[lane] =
            backend::max(sizes[lane], backend::max(Metric::size(x[lane]), Metric::size(y[lane])));
      }
    }
  }

  /// Whether all pairs can be skipped. They are then finite, and their sizes count.
  ISOKERN_INLINE bool skips_all([[maybe_unused]] Inspector& inspector) const {
    if (backend::any_lane(flags)) return false;
    if constexpr (Inspector::follows_scale) {
      ISOKERN_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) inspector.result.scale.join({sizes[lane]});
    }
    return true;
  }

  ISOKERN_INLINE static void examine(Inspector& inspector, Element x, Element y,
                                     std::int64_t index) {
    inspector.examine(x, y, index);
    if constexpr (Inspector::follows_scale) {
      if (Metric::is_finite(x)) inspector.result.scale.join({Metric::size(x)});
      if (Metric::is_finite(y)) inspector.result.scale.join({Metric::size(y)});
    }
  }
};

}  // namespace isokern::detail::compare
