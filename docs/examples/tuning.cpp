#include <algorithm>
#include <cmath>
#include <iostream>

#include <isokern/isokern.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int rows = 500;
  constexpr int folds = 5;
  const Kokkos::View<float**> inputs("inputs", rows, 2), targets("targets", rows, 1);
  const auto x = Kokkos::create_mirror_view(inputs), y = Kokkos::create_mirror_view(targets);
  for (int row = 0; row < rows; ++row) {
    x(row, 0) = std::sin(row);
    x(row, 1) = std::cos(0.37 * row);
    y(row, 0) = x(row, 0) * x(row, 1);
  }
  Kokkos::deep_copy(inputs, x);
  Kokkos::deep_copy(targets, y);

  isokern::Topology topology{{2, 32, 32, 1}};
  topology.activation = isokern::Activation::relu;
  topology.loss = isokern::Loss::squared_error;
  std::vector<isokern::NetworkSetup> networks;  // One for each rate, decay and fold.
  for (const double rate : {0.001, 0.01, 0.1}) {
    for (const double decay : {0.0, 0.1, 1.0}) {
      for (unsigned fold = 0; fold < folds; ++fold) {
        networks.push_back({topology, fold, {}, rate, decay});
        for (unsigned row = fold; row < rows; row += folds) networks.back().held_out.push_back(row);
      }
    }
  }
  isokern::TrainOptions options;
  options.optimizer = isokern::Optimizer::adamw;
  options.batch = 32;
  options.schedule_epochs = 20;
  isokern::Trainer<float> trainer(isokern::ExecutionSpace(), inputs, targets, networks, options);
  const auto& statuses = trainer.train(options.schedule_epochs);

  std::vector<double> errors(networks.size() / folds);
  for (std::size_t n = 0; n < networks.size(); ++n)
    errors[n / folds] += statuses[n].validation_error / folds;
  const auto best = std::min_element(errors.begin(), errors.end());
  const isokern::NetworkSetup& winner = networks[(best - errors.begin()) * folds];
  std::cout << "rate " << winner.rate << ", decay " << winner.decay << ": " << *best << '\n';
  return *best < 0.02 ? 0 : 1;
}
