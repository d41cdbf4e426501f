#include <iostream>

#include <isokern/sums.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const isokern::ExecutionSpace exec;
  const Kokkos::View<double*> terms("terms", 3);
  const double given[] = {1e308, 1, -1e308};
  Kokkos::deep_copy(terms, Kokkos::View<const double*, Kokkos::HostSpace>(given, 3));

  const double total = isokern::sum(exec, terms);
  std::cout << total << ' ' << isokern::norm(exec, terms) << '\n';  // 1 1.41421e+308
  return total == 1 ? 0 : 1;
}
