#include <iostream>

#include <isokern/layout.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const isokern::ExecutionSpace exec;
  const Kokkos::View<float* [3], Kokkos::LayoutRight> points("points", 1000);
  isokern::fill(exec, 3, Kokkos::subview(points, Kokkos::ALL, 0));
  isokern::fill(exec, 4, Kokkos::subview(points, Kokkos::ALL, 1));

  const isokern::Aosoa<float> blocks("blocks", 1000, 3, 8);
  isokern::normalize(exec, points, blocks);
  const auto sums = isokern::component_sums(exec, blocks);
  std::cout << sums[0] << ' ' << sums[1] << ' ' << sums[2] << '\n';  // 600 800 0
  return std::abs(sums[1] - 800) < 0.01 ? 0 : 1;
}
