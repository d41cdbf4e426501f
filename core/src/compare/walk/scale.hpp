// What the default tolerance must know of the arrays as a whole. Its abs is 1e-8 min(1, S), with S
// their largest finite magnitude. A pass takes S for 1, and learns meanwhile whether that mattered.
#pragma once

#include "core/src/compare/formulas.hpp"

namespace isokern::detail::compare {

/// Other rules need none, and their kernels pay nothing for it.
template <class Metric, Extra Needs>
struct Scale {
  static constexpr double leeway = 0;

  ISOKERN_INLINE void join(const Scale& /*other*/) {}
  Tolerance settled(const Tolerance& given) const { return given; }
};

template <class Metric>
struct Scale<Metric, Extra::scale> {
  /// The largest Metric::size of a finite element.
  typename Metric::Real size = 0;
  /// No pair that passed by abs alone is further apart than this.
  double leeway = 0;

  ISOKERN_INLINE void join(const Scale& other) {
    size = backend::max(size, other.size);
    leeway = backend::max(leeway, other.leeway);
  }

  /// The tolerance that `given` stands for with these arrays.
  Tolerance settled(Tolerance given) const {
    if (given.rule != Rule::automatic) return given;
    given.rule = Rule::either;
    given.abs *= backend::min(1.0, Metric::magnitude_of(size));
    return given;
  }
};

}  // namespace isokern::detail::compare
