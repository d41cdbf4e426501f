#include "core/src/compare/by_metric_definitions.hpp"

namespace isokern::detail {

#define ISOKERN_INSTANTIATE(Space, T) template struct CompareBy<Space, ComplexMetric<T>>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail
