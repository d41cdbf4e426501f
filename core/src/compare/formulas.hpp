// The rules. With D = |actual - expected| and M = max(|actual|, |expected|), each is a case of
//
//   D <= min(cap, max(floor, rel * max(actual_weight * |actual|, |expected|) + added))
//
// so one kernel serves them all without a branch. metrics.hpp has D and M for each kind of element.
#pragma once

#include "core/src/common/formula_list.hpp"
#include "isokern/tolerance.hpp"

namespace isokern::detail::compare {

/// The greatest distance that passes.
template <class Real>
struct Allowance {
  Real rel = 0;
  Real actual_weight = 1;
  Real added = 0;
  Real floor = 0;
  Real cap = backend::infinity<Real>;

  ISOKERN_INLINE Real at(Real actual, Real expected, Real scale = 1) const {
    const Real proportional = rel * backend::max(actual_weight * actual, expected) + added * scale;
    return backend::min(cap * scale, backend::max(floor * scale, proportional));
  }
};

/// What a rule needs a kernel to work out besides.
enum class Extra {
  none,
  ulps,   ///< A pair also passes if it is few representable values apart.
  scale,  ///< `floor` shrinks with the arrays' largest magnitude; see walk/scale.hpp.
};

template <Rule Id, bool UsesAbs = true, bool UsesRel = true, Extra Needs = Extra::none>
struct RuleFormula {
  static constexpr Rule id = Id;
  static constexpr bool uses_abs = UsesAbs;
  static constexpr bool uses_rel = UsesRel;
  static constexpr Extra extra = Needs;
};

/// D <= abs
struct Absolute : RuleFormula<Rule::absolute, true, false> {
  static constexpr const char* name = "absolute";
  static Allowance<double> allowance(double abs, double /*rel*/) { return {0, 1, 0, abs}; }
};

/// D <= rel M
struct Relative : RuleFormula<Rule::relative, false, true> {
  static constexpr const char* name = "relative";
  static Allowance<double> allowance(double /*abs*/, double rel) { return {rel}; }
};

/// D <= max(abs, rel M)
struct Either : RuleFormula<Rule::either> {
  static constexpr const char* name = "either";
  static Allowance<double> allowance(double abs, double rel) { return {rel, 1, 0, abs}; }
};

/// D <= min(abs, rel M)
struct Both : RuleFormula<Rule::both> {
  static constexpr const char* name = "both";
  static Allowance<double> allowance(double abs, double rel) { return {rel, 1, 0, 0, abs}; }
};

/// D <= abs + rel |expected|
struct Numpy : RuleFormula<Rule::numpy> {
  static constexpr const char* name = "numpy";
  static Allowance<double> allowance(double abs, double rel) { return {rel, 0, abs}; }
};

struct Ulp : RuleFormula<Rule::ulp, true, false, Extra::ulps> {
  static constexpr const char* name = "ulp";
  static constexpr auto allowance = Absolute::allowance;
};

struct Automatic : RuleFormula<Rule::automatic, true, true, Extra::scale> {
  static constexpr const char* name = "automatic";
  static constexpr auto allowance = Either::allowance;
};

using Rules = FormulaList<Absolute, Relative, Either, Both, Numpy, Ulp, Automatic>;

}  // namespace isokern::detail::compare
