// Checks a comparison and picks its metric.
#include "isokern/compare.hpp"

#include <algorithm>
#include <string>

#include "backends/ieee.hpp"
#include "backends/traits.hpp"
#include "core/src/compare/by_metric.hpp"
#include "core/src/primitives/checks.hpp"

namespace isokern::detail {
namespace {

void check_tolerance(const Checks& checks, const Comparison& comparison) {
  const Tolerance& tolerance = comparison.tolerance;
  if (!(tolerance.abs >= 0))
    checks.fail("tolerance.abs", "is " + to_text(tolerance.abs), "0 or more");
  if (!(tolerance.rel >= 0))
    checks.fail("tolerance.rel", "is " + to_text(tolerance.rel), "0 or more");
  if (tolerance.ulps < 0)
    checks.fail("tolerance.ulps", "is " + std::to_string(tolerance.ulps), "0 or more");
  if (tolerance.rule == Rule::ulp && comparison.kind != ElementKind::real) {
    const char* elements = comparison.kind == ElementKind::complex ? "complex numbers" : "integers";
    checks.fail("tolerance.rule", std::string("is ulp, with arrays of ") + elements,
                "float or double for that rule");
  }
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
  const Shape& a = comparison.actual.shape;
  const Shape& b = comparison.expected.shape;
  return a.rank == b.rank && std::equal(a.extents, a.extents + a.rank, b.extents);
}

template <class Space, class T, class Action>
auto with_real(const Comparison& comparison, const Action& action) {
  if (comparison.tolerance.rule == Rule::ulp)
    return action(CompareBy<Space, RealMetric<T>, true>{});
  return action(CompareBy<Space, RealMetric<T>>{});
}

template <class Space, class Unsigned, class Action>
auto with_integer(const Comparison& comparison, const Action& action) {
  constexpr Unsigned top_bit = backend::largest<Unsigned> / 2 + 1;
  const bool is_signed = comparison.kind == ElementKind::signed_integer;
  return action(CompareBy<Space, IntegerMetric<Unsigned>>{{is_signed ? top_bit : Unsigned{0}}});
}

template <class Space, class Action>
auto with_metric(const Comparison& comparison, const Action& action) {
  const int bytes = comparison.element_bytes;
  if (comparison.kind == ElementKind::real) {
    return bytes == sizeof(float) ? with_real<Space, float>(comparison, action)
                                  : with_real<Space, double>(comparison, action);
  }
  if (comparison.kind == ElementKind::complex) {
    return bytes == sizeof(Complex<float>) ? action(CompareBy<Space, ComplexMetric<float>>{})
                                           : action(CompareBy<Space, ComplexMetric<double>>{});
  }
  if (bytes == sizeof(std::uint8_t)) return with_integer<Space, std::uint8_t>(comparison, action);
  if (bytes == sizeof(std::uint16_t)) return with_integer<Space, std::uint16_t>(comparison, action);
  if (bytes == sizeof(std::uint32_t)) return with_integer<Space, std::uint32_t>(comparison, action);
  return with_integer<Space, std::uint64_t>(comparison, action);
}

}  // namespace

template <class Space>
bool Compare<Space>::verdict(const Space& exec, const Comparison& asked) {
  const backend::KeepSubnormals ieee;
  const Comparison comparison = with_plain_tolerance(asked);
  check_tolerance(Checks("approx_equal"), comparison);
  if (!have_one_shape(comparison)) return false;
  if (comparison.actual.shape.size() == 0) return true;
  return with_metric<Space>(comparison,
                            [&](const auto& by) { return by.verdict(exec, comparison); });
}

template <class Space>
RawReport Compare<Space>::report(const Space& exec, const Comparison& asked) {
  const backend::KeepSubnormals ieee;
  const Comparison comparison = with_plain_tolerance(asked);
  check_tolerance(Checks("compare"), comparison);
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

}  // namespace isokern::detail
