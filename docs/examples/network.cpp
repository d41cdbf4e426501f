#include <iostream>

#include <isokern/isokern.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const isokern::ExecutionSpace exec;
  // Exclusive or.
  const Kokkos::View<float**> inputs("inputs", 4, 2), targets("targets", 4, 1), out("out", 4, 1);
  isokern::fill(exec, 1, Kokkos::subview(inputs, std::pair(1, 3), 0));
  isokern::fill(exec, 1, Kokkos::subview(inputs, std::pair(2, 4), 1));
  for (const int row : {1, 3}) isokern::fill(exec, 1, Kokkos::subview(targets, row, 0));

  const isokern::Topology topology{{2, 4, 1}, {1}};  // The widths, and the layers that are gated.
  std::vector<isokern::NetworkSetup> networks(10, {topology});
  for (std::size_t n = 0; n < networks.size(); ++n) networks[n].seed = n;
  isokern::Trainer<float> trainer(exec, inputs, targets, networks);
  trainer.train(10000, 0.02);  // The most epochs, and the goal.

  isokern::Network<float> network(exec, trainer.model(trainer.best()));
  network.predict(inputs, out);
  const auto report = isokern::compare(exec, out, targets, isokern::Tolerance::absolute(0.05));
  std::cout << report;
  return report ? 0 : 1;
}
