// Random tables, and Trainers and Networks on them.
#pragma once

#include "isokern/network.hpp"
#include "tests/reference/learning.hpp"
#include "tests/support/placed.hpp"

namespace test {

using isokern::Activation;
using isokern::Loss;
using isokern::NetworkSetup;
using isokern::Regime;
using isokern::Stop;
using isokern::Topology;
using isokern::Trainer;
using isokern::TrainOptions;
using reference::flat;
using reference::Grid;
using reference::widened;

struct Table {
  Grid inputs;
  Grid targets;

  Table rows(int64_t first, int64_t count) const {
    Table some{Grid(count, inputs.columns), Grid(count, targets.columns)};
    std::copy_n(inputs.values.begin() + first * inputs.columns, some.inputs.values.size(),
                some.inputs.values.begin());
    std::copy_n(targets.values.begin() + first * targets.columns, some.targets.values.size(),
                some.targets.values.begin());
    return some;
  }
};

inline Table random_table(Random& random, const Topology& topology, int64_t rows,
                          bool has_missing = false) {
  Table table{random.grid(rows, topology.widths.front(), -1, 1),
              random.grid(rows, topology.widths.back(), 0, 1)};
  for (int64_t row = 0; has_missing && row < rows; row += 3)
    table.inputs(row, row % 2 * (table.inputs.columns - 1)) = NAN;
  return table;
}

inline TrainOptions unscaled(Regime regime) {
  TrainOptions options;
  options.scale = false;
  options.regime = regime;
  return options;
}

template <class T, class Space = ExecutionSpace>
Trainer<T, Space> trainer_of(const Table& table, const std::vector<NetworkSetup>& networks,
                             const TrainOptions& options, const Placement& placement = right) {
  return Trainer<T, Space>(Space(), Placed<T, Space>(table.inputs, placement).matrix(),
                           Placed<T, Space>(table.targets, placement).matrix(), networks, options);
}

template <class T, class Space = ExecutionSpace>
std::vector<double> predictions(const std::vector<isokern::Model<T>>& models, const Grid& inputs,
                                const Placement& placement = right) {
  const Placed<T, Space> outputs(Grid(inputs.rows, models[0].topology.widths.back(), 7), placement);
  isokern::Network<T, Space>(Space(), models)
      .predict(Placed<T, Space>(inputs, placement).matrix(), outputs.matrix());
  const std::vector<T> values = outputs.values();
  return {values.begin(), values.end()};
}

inline double largest_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = a.size() == b.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i)
    largest = std::isnan(a[i] - b[i]) ? HUGE_VAL : std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

template <class T>
bool is_same_state(const isokern::TrainState<T>& a, const isokern::TrainState<T>& b) {
  return a.current == b.current && a.best == b.best && a.validated == b.validated &&
         a.steps == b.steps && a.gradients == b.gradients && a.velocities == b.velocities &&
         a.status.error == b.status.error && a.status.epochs == b.status.epochs &&
         a.status.best_epoch == b.status.best_epoch;
}

/// Every kind of feature of two numbers and a category, and embeddings of two further columns.
inline Topology encoded_topology(std::vector<int> widths, Activation activation, Loss loss,
                                 std::vector<int> gated = {}, int categories = 3) {
  using Kind = isokern::Feature::Kind;
  const isokern::Encoding encoding{5,
                                   {{3, 2}, {4, categories}},
                                   {{Kind::squashed, 0},
                                    {Kind::ramp, 0, -0.5, 0.25, 0.5},
                                    {Kind::squashed, 1},
                                    {Kind::missing, 1},
                                    {Kind::category, 2, 1}}};
  widths.insert(widths.begin(), static_cast<int>(encoding.inputs()));
  return {widths, std::move(gated), {}, activation, loss, encoding};
}

/// Any topology's, with missing values and unknown categories if it is an encoded_topology.
inline Table table_for(Random& random, const Topology& topology, int64_t rows) {
  Table table{random.grid(rows, topology.input_columns(), -1, 1),
              random.grid(rows, topology.target_columns(), 0, 1)};
  for (int64_t row = 0; row < rows; ++row) {
    if (topology.loss == Loss::cross_entropy)
      table.targets(row, 0) = static_cast<double>(random.below(topology.widths.back()));
    if (!topology.is_encoded()) continue;
    for (const int column : {2, 3, 4}) {
      const int categories = column == 4 ? topology.encoding.embeddings[1].categories : 2;
      table.inputs(row, column) = static_cast<double>(random.below(categories + 1) - 1);
    }
    if (row % 3 == 0) table.inputs(row, 1 + row % 4) = NAN;
  }
  return table;
}

inline TrainOptions adamw(int64_t batch, int64_t schedule_epochs = 0) {
  TrainOptions options = unscaled(Regime::automatic);
  options.optimizer = isokern::Optimizer::adamw;
  options.batch = batch;
  options.schedule_epochs = schedule_epochs;
  return options;
}

}  // namespace test
