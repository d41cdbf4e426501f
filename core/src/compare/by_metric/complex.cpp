#include "core/src/compare/by_metric/definitions.hpp"

namespace isokern::detail::compare {

#define ISOKERN_INSTANTIATE(Space, T)                 \
  template struct CompareBy<Space, ComplexMetric<T>>; \
  template struct CompareBy<Space, ComplexMetric<T>, Extra::scale>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::compare
