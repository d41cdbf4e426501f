#include "core/src/compare/by_metric/definitions.hpp"

namespace isokern::detail::compare {

#define ISOKERN_INSTANTIATE(Space)                                \
  template struct CompareBy<Space, IntegerMetric<std::uint8_t>>;  \
  template struct CompareBy<Space, IntegerMetric<std::uint16_t>>; \
  template struct CompareBy<Space, IntegerMetric<std::uint32_t>>; \
  template struct CompareBy<Space, IntegerMetric<std::uint64_t>>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::compare
