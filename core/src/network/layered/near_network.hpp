#pragma once

#include "core/src/network/layered/stages.hpp"

namespace isokern::detail::network {

/// A team's copy of its network's description, in scratch memory. Read from there when it is
/// needed, it takes no registers during a product, and no wait for far memory after one.
template <class T>
struct NearNetwork {
  static constexpr int most_stages = 12;

  LayeredNetwork<T> network;
  Stage stages[most_stages];
  std::int64_t epochs;

  /// The whole team must call. Returns false if the network has stopped.
  template <class Team>
  ISOKERN_INLINE bool fetch(const Team& team, const LayeredNetwork<T>& far) {
    const int count = far.stage_count <= most_stages ? far.stage_count : 0;
    for (int n = Team::size - 1 - team.rank(); n < count; n += Team::size)
      stages[n] = far.stages[n];
    bool has_stopped = false;
    if (team.rank() == 0) {
      network = far;
      has_stopped = far.has_stopped();
      epochs = far.status != nullptr ? far.status->epochs : 0;
      if (count > 0) network.stages = stages;
    }
    return !team.any(has_stopped);
  }
};

}  // namespace isokern::detail::network
