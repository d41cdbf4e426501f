// Checks a comparison and picks its metric.
#include "isokern/compare.hpp"

#include <string>

#include "backends/kernel.hpp"
#include "core/src/common/call.hpp"
#include "core/src/compare/by_metric/calls.hpp"

namespace isokern::detail::compare {
namespace {

void check_tolerance(const Call& call, const Comparison& comparison) {
  const Tolerance& tolerance = comparison.tolerance;
  if (!Rules::has(tolerance.rule)) call.fail("tolerance.rule", "is unknown", "a Rule");
  if (!(tolerance.abs >= 0))
    call.fail("tolerance.abs", "is " + to_text(tolerance.abs), "0 or more");
  if (!(tolerance.rel >= 0))
    call.fail("tolerance.rel", "is " + to_text(tolerance.rel), "0 or more");
  if (tolerance.ulps < 0)
    call.fail("tolerance.ulps", "is " + std::to_string(tolerance.ulps), "0 or more");
  if (tolerance.rule == Rule::ulp && comparison.kind != ElementKind::real) {
    const char* elements = comparison.kind == ElementKind::complex ? "complex numbers" : "integers";
    call.fail("tolerance.rule", std::string("is ulp, with arrays of ") + elements,
              "float or double for that rule");
  }
  if (tolerance.rule == Rule::ulp &&
      comparison.actual.element_bytes != comparison.expected.element_bytes)
    call.fail("tolerance.rule", "is ulp, with float against double", "one type for that rule");
}

/// The automatic rule is left only where the values must settle it.
Comparison with_plain_tolerance(Comparison comparison) {
  Tolerance& tolerance = comparison.tolerance;
  if (tolerance.rule != Rule::automatic) return comparison;
  if (tolerance.abs != Tolerance::default_abs || tolerance.rel != Tolerance::default_rel) {
    tolerance.rule = Rule::either;
  } else if (comparison.kind != ElementKind::real && comparison.kind != ElementKind::complex) {
    tolerance = {Rule::absolute, 0, 0, 0, tolerance.equal_nan};
  }
  return comparison;
}

bool have_one_shape(const Comparison& comparison) {
  return comparison.actual.shape.has_extents_of(comparison.expected.shape);
}

template <class Space, class Metric, class Action>
auto with_extra(const Comparison& comparison, const Action& action) {
  const Extra extra =
      Rules::get(comparison.tolerance.rule, Extra::none, [](auto rule) { return rule.extra; });
  if constexpr (std::is_floating_point_v<typename Metric::Element>) {
    if (extra == Extra::ulps) return action(CompareBy<Space, Metric, Extra::ulps>{});
  }
  return extra == Extra::scale ? action(CompareBy<Space, Metric, Extra::scale>{})
                               : action(CompareBy<Space, Metric>{});
}

template <class Space, class Unsigned, class Action>
auto with_integer(const Comparison& comparison, const Action& action) {
  constexpr Unsigned top_bit = backend::largest<Unsigned> / 2 + 1;
  const bool is_signed = comparison.kind == ElementKind::signed_integer;
  return action(CompareBy<Space, IntegerMetric<Unsigned>>{{is_signed ? top_bit : Unsigned{0}}});
}

template <class Space, class Action>
auto with_metric(const Comparison& comparison, const Action& action) {
  const int bytes = comparison.actual.element_bytes;
  if (bytes != comparison.expected.element_bytes) {
    // The kernel that follows the scale is right for the other rules too.
    return bytes == sizeof(float)
               ? action(CompareBy<Space, RealMetric<double>, Extra::scale, float, double>{})
               : action(CompareBy<Space, RealMetric<double>, Extra::scale, double, float>{});
  }
  if (comparison.kind == ElementKind::real) {
    return bytes == sizeof(float) ? with_extra<Space, RealMetric<float>>(comparison, action)
                                  : with_extra<Space, RealMetric<double>>(comparison, action);
  }
  if (comparison.kind == ElementKind::complex) {
    return bytes == sizeof(Complex<float>)
               ? with_extra<Space, ComplexMetric<float>>(comparison, action)
               : with_extra<Space, ComplexMetric<double>>(comparison, action);
  }
  if (bytes == sizeof(std::uint8_t)) return with_integer<Space, std::uint8_t>(comparison, action);
  if (bytes == sizeof(std::uint16_t)) return with_integer<Space, std::uint16_t>(comparison, action);
  if (bytes == sizeof(std::uint32_t)) return with_integer<Space, std::uint32_t>(comparison, action);
  return with_integer<Space, std::uint64_t>(comparison, action);
}

}  // namespace

template <class Space>
bool Compare<Space>::verdict(const Space& exec, const Comparison& asked) {
  const Comparison comparison = with_plain_tolerance(asked);
  const Call call("approx_equal");
  check_tolerance(call, comparison);
  if (!have_one_shape(comparison)) return false;
  if (comparison.actual.shape.size() == 0) return true;
  return with_metric<Space>(comparison,
                            [&](const auto& by) { return by.verdict(exec, comparison); });
}

template <class Space>
RawReport Compare<Space>::report(const Space& exec, const Comparison& asked) {
  const Comparison comparison = with_plain_tolerance(asked);
  const Call call("compare");
  check_tolerance(call, comparison);
  RawReport raw;
  raw.summary.tolerance = comparison.tolerance;
  raw.summary.actual_shape = comparison.actual.shape.extent_list();
  raw.summary.expected_shape = comparison.expected.shape.extent_list();
  if (have_one_shape(comparison) && comparison.actual.shape.size() > 0) {
    with_metric<Space>(comparison, [&](const auto& by) { by.report(exec, comparison, raw); });
  }
  return raw;
}

#define ISOKERN_INSTANTIATE(Space) template struct Compare<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::compare
