// Whether a pair passes: for certain from its estimate, or exactly from its measure.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "core/src/compare/formulas.hpp"
#include "core/src/compare/metrics.hpp"

namespace isokern::detail::compare {

inline Allowance<double> allowance_of(const Tolerance& tolerance) {
  // An infinite factor times a zero magnitude would be NaN.
  const double rel = std::min(tolerance.rel, backend::largest<double>);
  return Rules::get(tolerance.rule, Allowance<double>(),
                    [&](auto rule) { return rule.allowance(tolerance.abs, rel); });
}

/// A Real under `bound` by more than an estimate can be off.
template <class Real>
ISOKERN_INLINE Real safely_below(double bound) {
  constexpr double margin = 1 - 16 * double{backend::epsilon<Real>};
  const double lower = backend::min<double>(bound, backend::largest<Real>) * margin;
  return lower < backend::least_normal<Real> ? Real{0} : static_cast<Real>(lower);
}

/// An estimated distance must be under its limit, so this is the limit that only zero meets.
template <class Real>
ISOKERN_INLINE Real letting_zero_pass(Real limit) {
  return backend::max(limit, backend::least_subnormal<Real>);
}

template <class Metric, Extra Needs>
class Criterion {
 public:
  using Element = typename Metric::Element;
  using Real = typename Metric::Real;
  using Distance = typename Metric::Distance;
  using Bits = typename Metric::Bits;

  explicit Criterion(const Tolerance& tolerance)
      : exact_(allowance_of(tolerance)),
        safe_{safely_below<Real>(exact_.rel), static_cast<Real>(exact_.actual_weight),
              safely_below<Real>(exact_.added),
              safe_limit(Needs == Extra::scale ? 0 : exact_.floor), safe_limit(exact_.cap)},
        ulps_(static_cast<Bits>(std::min<std::uint64_t>(tolerance.ulps, backend::largest<Bits>))),
        equal_nan_(tolerance.equal_nan) {}

  /// For a pair that passes: 0, unless the arrays' scale could yet make it fail. Then it is rounded
  /// up, so that pairs like it need not be examined.
  ISOKERN_INLINE double leeway_for(const Measure<Distance>& measure) const {
    const auto distance = static_cast<double>(measure.distance);
    if (distance <= exact_.rel * backend::max(measure.actual, measure.expected)) return 0;
    return backend::min(2 * distance, exact_.floor);
  }

  /// Lets estimates settle the pairs that are within a leeway already noted.
  ISOKERN_INLINE void allow(double leeway) {
    if (Needs == Extra::scale) safe_.floor = backend::max(safe_.floor, safely_below<Real>(leeway));
  }

  ISOKERN_INLINE bool surely_passes(Element x, Element y, const Estimate<Real>& estimate) const {
    if constexpr (Needs == Extra::ulps) {
      const bool is_near = Metric::ulps_apart(x, y) <= ulps_;
      return (estimate.distance < safe_.floor) | (is_near & backend::is_finite(estimate.distance));
    } else {
      return estimate.distance < safe_.at(estimate.actual, estimate.expected);
    }
  }

  /// For a finite pair that is not equal.
  ISOKERN_INLINE bool passes(Element x, Element y, const Measure<Distance>& measure) const {
    if constexpr (Needs == Extra::ulps) {
      if (Metric::ulps_apart(x, y) <= ulps_) return true;
    }
    const double allowed = exact_.at(measure.actual, measure.expected, measure.scale);
    if constexpr (std::is_integral_v<Distance>) {
      if (allowed >= 0x1p64) return true;
    }
    return measure.distance <= static_cast<Distance>(allowed);
  }

  ISOKERN_INLINE bool passes_non_finite(Element x, Element y) const {
    return x == y || (equal_nan_ && Metric::is_nan(x) && Metric::is_nan(y));
  }

 private:
  static Real safe_limit(double bound) {
    return letting_zero_pass(
        safely_below<Real>(std::is_integral_v<Distance> ? std::floor(bound) + 1 : bound));
  }

  Allowance<double> exact_;
  Allowance<Real> safe_;
  Bits ulps_;
  bool equal_nan_;
};

}  // namespace isokern::detail::compare
