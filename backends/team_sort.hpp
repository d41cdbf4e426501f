#pragma once

#include <algorithm>

#include "backends/math.hpp"
#include "backends/team.hpp"

namespace isokern::backend {

/// Sorts by operator<. The whole team must call, after a barrier, and one ends the call.
template <class Space, class T>
ISOKERN_INLINE void team_sort([[maybe_unused]] const Team<Space>& team, T* values, int count) {
#ifdef __CUDA_ARCH__
  // A bitonic network in which every comparison points the same way, so any count will do.
  const auto pairs = static_cast<int>(power_of_two_from(count) / 2);
  for (int run = 1; run <= pairs; run *= 2) {
    for (int distance = run; distance > 0; distance /= 2) {
      for (int pair = team.rank(); pair < pairs; pair += Team<Space>::size) {
        const int low = 2 * pair - (pair & (distance - 1));
        const int high = low ^ (distance == run ? 2 * run - 1 : distance);
        if (high >= count) continue;
        const T first = values[low];
        const T second = values[high];
        if (second < first) {
          values[low] = second;
          values[high] = first;
        }
      }
      team.barrier();
    }
  }
#else
  std::sort(values, values + count);
#endif
}

}  // namespace isokern::backend
