#pragma once

#include <cstdint>
#include <iosfwd>

namespace isokern {

/// With D = |actual - expected| and M = max(|actual|, |expected|), a pair passes when it is equal,
/// or when both are finite and:
enum class Rule {
  absolute,   ///< D <= abs
  relative,   ///< D <= rel * M
  either,     ///< one of those two holds
  both,       ///< both hold
  numpy,      ///< D <= abs + rel * |expected|
  ulp,        ///< they are at most `ulps` representable values apart, or D <= abs
  automatic,  ///< see Tolerance
};

/// When two values count as equal. No field may be negative or NaN.
///
/// By default integers must be equal. Other values take `either`, with abs scaled by the largest
/// finite magnitude in the two arrays if that is below 1, so that small quantities are judged on
/// their own scale. Changing `abs` or `rel` makes it plain `either`.
struct Tolerance {
  static constexpr double default_abs = 1e-8;
  static constexpr double default_rel = 1e-5;

  Rule rule = Rule::automatic;
  double abs = default_abs;
  double rel = default_rel;
  std::int64_t ulps = 0;
  /// Whether two NaNs pass.
  bool equal_nan = false;

  static constexpr Tolerance exact() { return absolute(0); }
  static constexpr Tolerance absolute(double abs) { return {Rule::absolute, abs, 0}; }
  static constexpr Tolerance relative(double rel) { return {Rule::relative, 0, rel}; }
  static constexpr Tolerance either(double abs = default_abs, double rel = default_rel) {
    return {Rule::either, abs, rel};
  }
  static constexpr Tolerance both(double abs = default_abs, double rel = default_rel) {
    return {Rule::both, abs, rel};
  }
  static constexpr Tolerance numpy(double abs = default_abs, double rel = default_rel) {
    return {Rule::numpy, abs, rel};
  }
  /// For float and double only.
  static constexpr Tolerance ulp(std::int64_t ulps, double abs = 0) {
    return {Rule::ulp, abs, 0, ulps};
  }

  constexpr Tolerance with_equal_nan() const { return {rule, abs, rel, ulps, true}; }
};

/// The enumerator's own name, such as "either".
const char* name_of(Rule rule);

/// Such as "either, abs 1e-08, rel 1e-05".
std::ostream& operator<<(std::ostream& out, const Tolerance& tolerance);

}  // namespace isokern
