// Trains one network, or many at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"
#include "isokern/model.hpp"

namespace isokern {

/// Is given every network's status now and then, and returns whether training should go on.
using TrainListener = std::function<bool(const std::vector<TrainStatus>&)>;

/// Trains networks on its own scaled copy of the data, in memory that it allocates once. `which`
/// counts the networks in the order given. Every call waits for `exec`.
template <class T, class Space = ExecutionSpace>
class Trainer {
  static_assert(detail::is_real<T>, "isokern: expected float or double");

 public:
  /// @param inputs    samples x inputs, in which NaN is missing
  /// @param targets   samples x outputs, all finite; for cross-entropy, one column of classes
  /// @param networks  one or more, all with one loss, and all or none with an encoding
  /// @param options   the same for all networks
  template <class Inputs, class Targets>
  Trainer(const Space& exec, const Inputs& inputs, const Targets& targets,
          const std::vector<NetworkSetup>& networks, const TrainOptions& options = {})
      : Trainer() {
    start(exec, Rows{matrix(inputs), matrix(targets)}, nullptr, networks, options);
  }

  /// The same with a weight for each row, 0 or more, by which it counts in the loss.
  template <class Inputs, class Targets, class RowWeights>
  Trainer(const Space& exec, const Inputs& inputs, const Targets& targets,
          const std::vector<NetworkSetup>& networks, const TrainOptions& options,
          const RowWeights& row_weights)
      : Trainer() {
    const Rows rows{matrix(inputs), matrix(targets),
                    detail::as_vector<const T, Space>(row_weights)};
    start(exec, rows, nullptr, networks, options);
  }

  /// With further rows that every network is validated with.
  template <class Inputs, class Targets, class MoreInputs, class MoreTargets,
            class = detail::ValueOf<MoreInputs>>
  Trainer(const Space& exec, const Inputs& inputs, const Targets& targets,
          const MoreInputs& validation_inputs, const MoreTargets& validation_targets,
          const std::vector<NetworkSetup>& networks, const TrainOptions& options = {})
      : Trainer() {
    const Rows validation{matrix(validation_inputs), matrix(validation_targets)};
    start(exec, Rows{matrix(inputs), matrix(targets)}, &validation, networks, options);
  }

  Trainer(Trainer&&) noexcept;
  Trainer& operator=(Trainer&&) noexcept;
  ~Trainer();

  /// Runs at most so many more epochs. A network stops at the epoch in which its error is `goal` or
  /// less, its patience runs out, or its schedule ends. For full batches of sigmoid outputs, the
  /// default goal is a tenth of the error of always guessing the targets' means, and at most 0.02.
  /// Otherwise it is 0.
  const std::vector<TrainStatus>& train(std::int64_t epochs, std::optional<double> goal = {});

  /// The listener is called every `epochs` epochs, or with 0 about ten times a second.
  void on_progress(const TrainListener& listener, int epochs = 0);

  std::size_t size() const;
  const TrainStatus& status(std::size_t which = 0) const;
  Regime regime(std::size_t which = 0) const;

  /// The epochs that this Trainer has run since the network was set up or restored.
  const std::vector<EpochErrors>& history(std::size_t which = 0) const;

  /// The network with the least validation error, or if none has one, the least error.
  std::size_t best() const;

  /// With the weights of its least validation error, or if it has none, of its least error.
  Model<T> model(std::size_t which = 0) const;

  /// All that a network needs to go on exactly, here or in another Trainer with the same data.
  TrainState<T> state(std::size_t which = 0) const;
  void restore(const TrainState<T>& state, std::size_t which = 0);

  /// Starts a network afresh from these weights.
  void set_weights(const Weights<T>& weights, std::size_t which = 0);

  std::size_t workspace_bytes() const;

 private:
  struct Rows {
    detail::Matrix<const T> inputs;
    detail::Matrix<const T> targets;
    std::optional<detail::Vector<const T>> weights{};
  };

  template <class View>
  static detail::Matrix<const T> matrix(const View& view) {
    return detail::as_matrix<const T, Space>(view);
  }

  Trainer();
  void start(const Space& exec, const Rows& rows, const Rows* validation,
             const std::vector<NetworkSetup>& networks, const TrainOptions& options);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace isokern
