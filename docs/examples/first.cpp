#include <iostream>

#include <isokern/isokern.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const isokern::ExecutionSpace exec;
  const Kokkos::View<float*[4]> points("points", 1000), halves("halves", 1000);
  isokern::fill(exec, 3, points);
  isokern::fill(exec, 0.5, halves);
  isokern::normalize(exec, points);
  const auto report = isokern::compare(exec, points, halves);
  std::cout << report;
  return report ? 0 : 1;
}
