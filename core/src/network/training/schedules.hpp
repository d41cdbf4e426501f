// The three quicker ways to run full batches of plain sigmoid networks with adaptive steps.
#pragma once

#include <cstdint>

#include "core/src/network/training/update.hpp"

namespace isokern::detail::network {

/// What the kernels of a tall or a wide epoch pass on to its update.
struct EpochParts {
  SquaredErrors* squares;
  /// The status before the epoch, which every team of the update reads while one writes the next.
  TrainStatus* before;
  int error_parts;
  int gradient_parts;
};

/// The activations of all samples at once, in device memory.
template <class T>
struct WideRows {
  Panel<T, std::int64_t> rows;
  /// For the errors that a wide layer passes down, and for local gradients transposed on their
  /// side.
  T* spare;
};

template <class Space, class T>
struct Schedules {
  static constexpr int most_error_parts = backend::Tuning<Space>::Network::most_parts;

  const Space& exec;
  UpdateRule<T> rule;

  /// The most samples that fit a team's scratch memory at once, which may be none.
  static int largest_tile(const Plan& plan);
  static int spare_rows(const Plan& plan);

  /// `networks` is device memory. With no epochs, each network's weights are only evaluated.
  void run_small(const DeviceNetwork<T>* networks, std::int64_t count, int epochs) const;

  /// Each runs one epoch, or with a `slot` below 0 only evaluates the weights. Otherwise that is
  /// the epoch's place in the history.
  void run_tall(const DeviceNetwork<T>& network, const EpochParts& parts, int slot) const;
  void run_wide(const DeviceNetwork<T>& network, const Plan& plan, const WideRows<T>& rows,
                const EpochParts& parts, int slot) const;

  void update(const DeviceNetwork<T>& network, const EpochParts& parts, int slot) const;
};

}  // namespace isokern::detail::network
