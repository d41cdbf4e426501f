#pragma once

#include <cstdint>

#include "backends/kernel.hpp"

namespace isokern::detail::network {

/// The network that a team works on, and which of its `each` pieces of work it takes. Teams go
/// through a few networks side by side, so that a cache holds both their weights and the rows that
/// they share.
template <class Space>
struct Assignment {
  unsigned network;
  unsigned piece;

  ISOKERN_INLINE static Assignment of(std::int64_t team, unsigned networks, unsigned each) {
    constexpr unsigned together = backend::Tuning<Space>::Network::networks_together;
    const unsigned first = static_cast<unsigned>(team) / each / together * together;
    const unsigned place = static_cast<unsigned>(team) - first * each;
    const unsigned count = backend::min(networks - first, +together);
    return {first + place % count, place / count};
  }
};

}  // namespace isokern::detail::network
