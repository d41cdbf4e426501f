// A Trainer's own copies of the rows, as its schedules read them.
#pragma once

#include <optional>
#include <vector>

#include "backends/kernel/tile_product.hpp"
#include "core/src/network/samples.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::network {

/// The caller's rows. Those of the second matrices are only for validation.
template <class T>
struct GivenRows {
  StackedRows<T> inputs;
  StackedRows<T> targets;
  std::optional<Vector<const T>> weights;
};

/// What the networks share that hold out the same rows.
template <class T>
struct Split {
  Scaling scaling;
  /// On the device: the training rows and then the others; the inputs' ranges and then the
  /// targets'.
  int* order;
  ColumnRange* ranges;
  int training;
  int validation;
  /// The sums of those rows' weights.
  double training_weight;
  double validation_weight;

  /// The copies that are asked for, and then made.
  bool needs_columns = false;
  bool needs_lines = false;
  Samples<T> columns{};
  backend::Lines<T> lines{};
  std::optional<double> constant_error{};
};

template <class Space, class T>
class TrainingData {
 public:
  /// Finds the splits and their ranges. All networks take the columns that the first does.
  TrainingData(const Space& exec, const Call& call, const GivenRows<T>& given,
               const std::vector<NetworkSetup>& networks, bool scales);

  Split<T>& split_of(std::size_t which) { return splits_[split_of_[which]]; }
  const Split<T>& split_of(std::size_t which) const { return splits_[split_of_[which]]; }

  /// Makes the copies of the inputs that the splits need.
  void copy_inputs(const GivenRows<T>& given);

  /// Not scaled.
  const Matrix<T>& targets() const { return targets_; }
  const T* row_weights() const { return weights_.columns > 0 ? weights_.data : nullptr; }

  /// The training error of always guessing the targets' means.
  double constant_error(std::size_t which);
  std::size_t bytes() const { return memory_.bytes() + copies_.bytes(); }

 private:
  std::vector<T> copy_weights(const Call& call, const Vector<const T>& weights);

  Space exec_;
  bool is_encoded_;
  std::vector<Split<T>> splits_;
  std::vector<std::size_t> split_of_;
  Workspace<Space> memory_;
  Workspace<Space> copies_;
  Matrix<T> targets_;
  Matrix<T> weights_;
};

}  // namespace isokern::detail::network
