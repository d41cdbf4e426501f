// A network as the small, the tall and the wide schedule see it, and the sums of its errors.
#pragma once

#include <cmath>
#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/network/layer_steps.hpp"
#include "core/src/network/samples.hpp"
#include "core/src/network/training/state.hpp"

namespace isokern::detail::network {

template <class T>
struct DeviceNetwork : NetworkState<T> {
  const Layer* layers;
  int layer_count;
  int outputs;
  /// The samples that a team takes through the layers at once.
  int tile;
  Samples<T> samples;
  /// Sums over samples. A tall problem has such an array for each part.
  T* gradients;
};

template <class T>
ISOKERN_INLINE Decision decide(TrainStatus& status, const SquaredErrors& squares,
                               const DeviceNetwork<T>& network, const UpdateRule<T>& rule,
                               bool only_evaluates) {
  const auto training = static_cast<double>(network.samples.training * network.outputs);
  const auto validation =
      static_cast<double>((network.samples.total - network.samples.training) * network.outputs);
  const EpochErrors errors{SquaredError::error_of(squares.training / training),
                           validation > 0 ? SquaredError::error_of(squares.validation / validation)
                                          : backend::infinity<double>};
  return decide_on_update(status, errors, validation > 0, rule, only_evaluates);
}

/// Sums the errors of a team's threads in a fixed order.
template <class Space>
struct ErrorSums {
  using Team = backend::Team<Space>;
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  SquaredErrors of_warp[Team::size / warp];

  /// The whole team must call. It ends in a barrier, and another must come before the next call.
  ISOKERN_INLINE void gather(const Team& team, const SquaredErrors& own) {
    const SquaredErrors sums{backend::warp_sum<warp>(team, own.training),
                             backend::warp_sum<warp>(team, own.validation)};
    if (team.rank() % warp == 0) of_warp[team.rank() / warp] = sums;
    team.barrier();
  }

  ISOKERN_INLINE SquaredErrors total() const {
    SquaredErrors all;
    ISOKERN_UNROLL
    for (const SquaredErrors& part : of_warp)
      all = {all.training + part.training, all.validation + part.validation};
    return all;
  }
};

}  // namespace isokern::detail::network
