#include "core/src/compare/by_metric/definitions.hpp"

namespace isokern::detail::compare {

#define ISOKERN_INSTANTIATE(Space)                                                   \
  template struct CompareBy<Space, RealMetric<double>, Extra::scale, float, double>; \
  template struct CompareBy<Space, RealMetric<double>, Extra::scale, double, float>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::compare
