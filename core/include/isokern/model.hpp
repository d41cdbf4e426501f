// Networks and their training as plain host data. This needs no Kokkos.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace isokern {

struct Topology {
  /// The inputs, each hidden layer and the outputs.
  std::vector<int> widths;
  /// The layers that are gated, counting from 1 for the first after the inputs.
  std::vector<int> gated{};
  /// The hidden layers of the space network, which gives the gates.
  std::vector<int> space_hidden{};

  /// The widths of the space network; nothing if no layer is gated.
  std::vector<int> space_widths() const {
    if (gated.empty()) return {};
    std::vector<int> chain = space_hidden;
    chain.insert(chain.begin(), widths.at(0));
    chain.push_back(0);
    for (const int layer : gated) chain.back() += widths.at(layer);
    return chain;
  }
};

/// The weights of the main network or of the space network.
template <class T>
struct ChainWeights {
  /// For each layer, neurons x (1 + inputs), row by row, with the bias first.
  std::vector<std::vector<T>> layers{};
  /// A bias and a weight for each input, if any input may be missing; otherwise nothing.
  std::vector<T> missing{};

  bool operator==(const ChainWeights& other) const {
    return layers == other.layers && missing == other.missing;
  }
};

template <class T>
struct Weights {
  ChainWeights<T> main{};
  ChainWeights<T> space{};

  bool operator==(const Weights& other) const { return main == other.main && space == other.space; }
};

/// An input from `low` to `high` is scaled to [-1, 1], and a target to [0, 1]. Where the two are
/// equal it becomes 0.
struct ColumnRange {
  double low = -1;
  double high = 1;
  /// What a missing input counts as, unless it has weights of its own.
  double mean = 0;
  /// Whether it has, because training saw it missing.
  bool may_be_missing = false;

  bool operator==(const ColumnRange& other) const {
    return low == other.low && high == other.high && mean == other.mean &&
           may_be_missing == other.may_be_missing;
  }
};

struct Scaling {
  std::vector<ColumnRange> inputs{};
  std::vector<ColumnRange> targets{};
};

/// All that predicting needs.
template <class T>
struct Model {
  Topology topology;
  Weights<T> weights{};
  Scaling scaling{};
};

/// Weights for `topology`, uniform on [-1, 1] and fixed by `seed`, and no scaling.
template <class T>
Model<T> random_model(const Topology& topology, std::uint64_t seed);

/// How an epoch is spread over the device. All follow the same formulas, but sum in other orders.
enum class Regime {
  automatic,
  small,  ///< A team to a network, and many epochs in one launch.
  tall,   ///< Teams share the samples, each taking its own through all layers.
  wide,   ///< Layer by layer, as matrix products.
};

struct TrainOptions {
  /// Each weight's first step, and the factors by which it grows while its gradient keeps its sign
  /// and otherwise shrinks.
  double step = 0.7;
  double up = 1.2;
  double down = 0.8;
  double max_step = 10;
  double momentum = 0.7;
  /// Whether to go back to the best weights, with halved steps, when the error rises by 0.1%.
  bool robust = true;
  /// Whether to scale inputs and targets by their ranges in the training rows.
  bool scale = true;
  /// Epochs without a better validation error after which a network stops; 0 for no limit.
  std::int64_t patience = 1000;
  Regime regime = Regime::automatic;
};

/// One of the networks that a Trainer trains.
struct NetworkSetup {
  Topology topology;
  std::uint64_t seed = 0;
  /// Rows that it does not train on, but is validated with.
  std::vector<std::int64_t> held_out{};
};

enum class Stop { not_yet, goal, patience };

/// An error is the root mean square over samples and outputs, in scaled units.
struct TrainStatus {
  static constexpr double none = std::numeric_limits<double>::infinity();

  /// The least so far.
  double error = none;
  double validation_error = none;
  double first_error = none;
  double latest_error = none;
  std::int64_t epochs = 0;
  /// The epochs before the least validation error.
  std::int64_t best_epoch = 0;
  std::int64_t rollbacks = 0;
  Stop stop = Stop::not_yet;
  /// Whether the weights are now worse than at the start, and no roll-back will mend that.
  bool has_diverged = false;
  /// The error that the latest call of train() aimed at.
  double goal = 0;
};

/// The errors before an epoch's update. Without validation rows the second is TrainStatus::none.
struct EpochErrors {
  double training;
  double validation;
};

/// All that one network needs to go on exactly where it was.
template <class T>
struct TrainState {
  TrainStatus status{};
  Weights<T> current{};
  /// Those with the least training error, and with the least validation error.
  Weights<T> best{};
  Weights<T> validated{};
  Weights<T> steps{};
  Weights<T> gradients{};
  Weights<T> velocities{};
};

}  // namespace isokern
