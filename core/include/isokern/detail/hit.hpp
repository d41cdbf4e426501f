#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "isokern/execution_space.hpp"

namespace isokern::detail::search {

inline constexpr double lowest_key = -std::numeric_limits<double>::infinity();

/// An item and its key, which is high + low. Better comes first, and the default comes last.
struct Hit {
  double high = lowest_key;
  double low = 0;
  std::int64_t id = -1;

  KOKKOS_FORCEINLINE_FUNCTION bool operator<(const Hit& other) const {
    return high != other.high ? high > other.high
           : low != other.low ? low > other.low
                              : id < other.id;
  }
};

/// One for each query.
using HitLists = std::vector<std::vector<Hit>>;

}  // namespace isokern::detail::search
