#include <ostream>
#include <string>

#include "core/src/compare/formulas.hpp"
#include "isokern/compare_report.hpp"

namespace isokern {

const char* name_of(Rule rule) {
  return detail::compare::Rules::get(rule, "unknown", [](auto formula) { return formula.name; });
}

std::ostream& operator<<(std::ostream& out, const Tolerance& tolerance) {
  const std::string text =
      detail::compare::Rules::get(tolerance.rule, std::string("unknown"), [&](auto rule) {
        const bool uses_ulps = rule.extra == detail::compare::Extra::ulps;
        return rule.name + (uses_ulps ? ", ulps " + std::to_string(tolerance.ulps) : "") +
               (rule.uses_abs ? ", abs " + to_text(tolerance.abs) : "") +
               (rule.uses_rel ? ", rel " + to_text(tolerance.rel) : "");
      });
  return out << text + (tolerance.equal_nan ? ", NaN equals NaN" : "");
}

namespace detail::compare {

std::ostream& print_report(std::ostream& out, const CompareSummary& summary,
                           const Mismatch<std::string>& first, const std::string& largest_absolute,
                           const Coordinates& largest_absolute_position) {
  using std::to_string;
  if (!summary.same_shape()) {
    return out << "not equal: the shapes differ (actual " << shape_text(summary.actual_shape)
               << ", expected " << shape_text(summary.expected_shape) << ")\n";
  }
  const auto at = [](const Coordinates& position) {
    return position.empty() ? std::string() : " at " + position_text(position);
  };
  const auto print_non_finite = [&](const char* title, const NonFiniteCounts& counts) {
    if (counts.nan + counts.infinite == 0) return;
    out << title << to_string(counts.nan) << " NaN, " << to_string(counts.infinite)
        << " infinite\n";
  };

  out << (summary.equal() ? "equal: " : "not equal: ") << to_string(summary.mismatches) << " of "
      << to_string(summary.elements) << " elements mismatch (shape "
      << shape_text(summary.actual_shape) << "; rule " << summary.tolerance << ")\n";
  if (!summary.equal()) {
    out << "  first mismatch:   actual " << first.actual << ", expected " << first.expected
        << at(first.position) << '\n';
  }
  out << "  largest absolute: " << largest_absolute << at(largest_absolute_position) << '\n'
      << "  largest relative: " << to_text(summary.largest_relative.value)
      << at(summary.largest_relative.position) << '\n';
  if (summary.tolerance.rule == Rule::ulp) {
    out << "  largest in ulps:  " << to_string(summary.largest_ulps.value)
        << at(summary.largest_ulps.position) << '\n';
  }
  print_non_finite("  in actual:        ", summary.in_actual);
  print_non_finite("  in expected:      ", summary.in_expected);
  return out;
}

}  // namespace detail::compare
}  // namespace isokern
