// isokern's results rest on NaN, infinities, subnormal numbers and the order of its sums.
#pragma once

#include <cfenv>
#include <limits>

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "isokern needs IEEE arithmetic; compile its sources without -ffast-math and its parts"
#endif

namespace isokern::backend {

/// A program linked with -ffast-math takes subnormal numbers for zero, in all of its threads. While
/// this object lives, its own thread does not.
class KeepSubnormals {
 public:
  KeepSubnormals() {
    const volatile float least = std::numeric_limits<float>::denorm_min();
    was_flushing_ = least == 0;
    if (!was_flushing_) return;
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  KeepSubnormals(const KeepSubnormals&) = delete;
  KeepSubnormals& operator=(const KeepSubnormals&) = delete;
  ~KeepSubnormals() {
    if (was_flushing_) std::fesetenv(&callers_);
  }

 private:
  bool was_flushing_;
  std::fenv_t callers_{};
};

}  // namespace isokern::backend
