#include "core/src/compare/by_metric_definitions.hpp"

namespace isokern::detail {

#define ISOKERN_INSTANTIATE(Space)                                \
  template struct CompareBy<Space, IntegerMetric<std::uint8_t>>;  \
  template struct CompareBy<Space, IntegerMetric<std::uint16_t>>; \
  template struct CompareBy<Space, IntegerMetric<std::uint32_t>>; \
  template struct CompareBy<Space, IntegerMetric<std::uint64_t>>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail
