// Networks and their training as plain host data. This needs no Kokkos.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "isokern/encoding.hpp"

namespace isokern {

enum class Activation { sigmoid, tanh, relu, silu, linear };

/// What the outputs are, and how they are held against the targets.
enum class Loss {
  sigmoid_squared_error,  ///< Sigmoids, for targets from 0 to 1.
  squared_error,          ///< Linear outputs.
  cross_entropy,          ///< A probability for each class. The one target is the class's number.
};

struct Topology {
  /// The inputs, each hidden layer and the outputs.
  std::vector<int> widths;
  /// The layers that are gated, counting from 1 for the first after the inputs.
  std::vector<int> gated{};
  /// The hidden layers of the space network, which gives the gates.
  std::vector<int> space_hidden{};
  /// That of the main network's hidden layers.
  Activation activation = Activation::sigmoid;
  Loss loss = Loss::sigmoid_squared_error;
  Encoding encoding{};

  bool operator==(const Topology& other) const {
    return widths == other.widths && gated == other.gated && space_hidden == other.space_hidden &&
           activation == other.activation && loss == other.loss && encoding == other.encoding;
  }

  bool is_encoded() const { return encoding.columns != 0; }
  /// Those of the inputs that it is given, and of the targets.
  int input_columns() const { return is_encoded() ? encoding.columns : widths.at(0); }
  int target_columns() const { return loss == Loss::cross_entropy ? 1 : widths.back(); }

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
  /// With an encoding: one for each feature, and Embedding::width for each embedded category.
  std::vector<T> factors{};
  std::vector<T> embeddings{};

  bool operator==(const ChainWeights& other) const {
    return layers == other.layers && missing == other.missing && factors == other.factors &&
           embeddings == other.embeddings;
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
  /// Whether it has, because training saw it missing, or whether an encoding deals with it.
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

/// Weights for `topology`, fixed by `seed`, and no scaling. They are uniform on [-1, 1] if all its
/// neurons are sigmoids, and else the smaller the more inputs a neuron has.
template <class T>
Model<T> random_model(const Topology& topology, std::uint64_t seed);

/// How an epoch is spread over the device. All follow the same formulas. `small`, `tall` and `wide`
/// sum in orders of their own, and serve only full batches of plain sigmoid networks with adaptive
/// steps.
enum class Regime {
  automatic,
  small,    ///< A team to a network, and many epochs in one launch.
  tall,     ///< Teams share the samples, each taking its own through all layers.
  wide,     ///< Layer by layer, with the matrix products of a BLAS.
  layered,  ///< Tiles of all networks side by side, with the same bits on every backend.
  fused,    ///< The bits of `layered`, with the activations of narrow networks kept on the chip.
};

enum class Optimizer { adaptive_steps, adamw };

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
  /// The first six options are those of adaptive steps. AdamW's are in NetworkSetup.
  Optimizer optimizer = Optimizer::adaptive_steps;
  /// The rows of one update, drawn in a new order for each pass; 0 for all at once.
  std::int64_t batch = 0;
  /// The batches of an epoch; 0 for as many as the rows of the inputs fill.
  std::int64_t epoch_batches = 0;
  /// The epochs after which training is finished. AdamW's rate rises over the first 5% of them, and
  /// then falls to 0 as a cosine. With 0 there is no end, and the rate stays.
  std::int64_t schedule_epochs = 0;
  /// Whether a GPU's tensor cores may make the products of float training, in bfloat16.
  bool allows_bfloat16 = false;
};

/// One of the networks that a Trainer trains.
struct NetworkSetup {
  Topology topology;
  std::uint64_t seed = 0;
  /// Rows that it does not train on, but is validated with.
  std::vector<std::int64_t> held_out{};
  /// AdamW's greatest rate, and the share of that by which weights shrink in each update.
  double rate = 0.01;
  double decay = 0;
  /// The share of hidden neurons that are switched off for each training row.
  double dropout = 0;
};

enum class Stop { not_yet, goal, patience, finished };

/// An error is the root mean square over samples and outputs, in scaled units, or else the mean
/// cross-entropy.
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

/// The errors before an epoch's update. With batches, they are the mean over the epoch and that at
/// its end. Without validation rows the second is TrainStatus::none.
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
  /// AdamW keeps its mean squares in the first of these, and its mean gradients in the last.
  Weights<T> steps{};
  Weights<T> gradients{};
  Weights<T> velocities{};
};

}  // namespace isokern
