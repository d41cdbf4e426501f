// What the default tolerance must know of the arrays as a whole. Its abs is 1e-8 min(1, S), with S
// their largest finite magnitude. A pass takes S for 1, and learns meanwhile whether that mattered.
#pragma once

#include "backends/math.hpp"
#include "isokern/tolerance.hpp"

namespace isokern::detail {

template <class Metric>
struct Scale {
  /// The largest Metric::size of a finite element.
  typename Metric::Real size = 0;
  /// No pair that passed by abs alone is further apart than this.
  double leeway = 0;

  ISOKERN_INLINE void note_size(typename Metric::Real other) { size = backend::max(size, other); }
  ISOKERN_INLINE void note_leeway(double other) { leeway = backend::max(leeway, other); }
  ISOKERN_INLINE void join(const Scale& other) {
    note_size(other.size);
    note_leeway(other.leeway);
  }

  /// The tolerance that `given` stands for with these arrays.
  Tolerance settled(Tolerance given) const {
    if (given.rule != Rule::automatic) return given;
    given.rule = Rule::either;
    given.abs *= backend::min(1.0, Metric::magnitude_of(size));
    return given;
  }
};

}  // namespace isokern::detail
