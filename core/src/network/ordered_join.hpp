#pragma once

#include <cstdint>

#include "backends/kernel.hpp"

namespace isokern::detail::network {

/// Scratch memory in which a team joins a list, in an order that is the same for any size of team.
template <class Space, class Value>
struct OrderedJoin {
  using Team = backend::Team<Space>;
  static constexpr int parts = 256;

  Value of[parts];

  /// Calls add(part, n) for each n below `count`. The whole team must call, and all get the result.
  template <class Add>
  ISOKERN_INLINE Value operator()(const Team& team, std::int64_t count, const Add& add) {
    Value own[parts / Team::size];
    for (std::int64_t first = team.rank(); first < count; first += parts) {
      for (int n = 0; n < parts / Team::size && first + n * Team::size < count; ++n)
        add(own[n], first + n * Team::size);
    }
    team.barrier();
    for (int n = 0; n < parts / Team::size; ++n) of[team.rank() + n * Team::size] = own[n];
    for (int half = parts / 2; half > 0; half /= 2) {
      team.barrier();
      for (int part = team.rank(); part < half; part += Team::size) of[part].join(of[part + half]);
    }
    team.barrier();
    return of[0];
  }
};

}  // namespace isokern::detail::network
