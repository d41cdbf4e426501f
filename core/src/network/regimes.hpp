// The three ways to run epochs, as the Trainer sees them.
#pragma once

#include <cstdint>

#include "core/src/network/update.hpp"

namespace isokern::detail {

/// What the kernels of a tall or a wide epoch pass on to its update.
struct EpochParts {
  SquaredErrors* squares;
  /// The status before the epoch, which every team of the update reads while one writes the next.
  TrainStatus* before;
  int error_parts;
  int gradient_parts;
};

/// The activations of all patterns at once, in device memory.
template <class T>
struct WideRows {
  Panel<T, std::int64_t> rows;
  /// For the errors that a wide layer passes down, and for local gradients turned on their side.
  T* spare;
};

template <class Space, class T>
struct Regimes {
  /// Two for each multiprocessor of an H100. It is fixed, so that no device changes the sums.
  static constexpr int most_error_parts = 264;

  const Space& exec;
  UpdateRule<T> rule;

  /// The most patterns that fit a team's scratch memory at once, which may be none.
  static int largest_tile(const Plan& plan);
  static int spare_rows(const Plan& plan);

  /// `trainees` is device memory. With no epochs, each network's weights are only judged.
  void run_small(const Trainee<T>* trainees, std::int64_t count, int epochs) const;

  /// Each runs one epoch, or with a `slot` below 0 only judges the weights. Otherwise that is the
  /// epoch's place in the history.
  void run_tall(const Trainee<T>& trainee, const EpochParts& parts, int slot) const;
  void run_wide(const Trainee<T>& trainee, const Plan& plan, const WideRows<T>& rows,
                const EpochParts& parts, int slot) const;

  void update(const Trainee<T>& trainee, const EpochParts& parts, int slot) const;

  /// The wide regime's forward pass, which predicting uses too.
  static void forward(const Space& exec, const Plan& plan, const T* weights,
                      const Patterns<T>& patterns, const Panel<T, std::int64_t>& rows);
};

}  // namespace isokern::detail
