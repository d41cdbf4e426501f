#include <iostream>

#include <isokern/isokern.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const isokern::ExecutionSpace exec;
  const Kokkos::View<double**> actual("actual", 2, 2), expected("expected", 2, 2);
  isokern::fill(exec, 2, actual);
  isokern::fill(exec, 2, expected);
  isokern::fill(exec, 2.5, Kokkos::subview(actual, 0, 1));
  isokern::fill(exec, NAN, Kokkos::subview(actual, 1, 0));

  const auto report =
      isokern::compare(exec, actual, expected, isokern::Tolerance::either(1e-8, 1e-5));
  std::cout << report;
  return report.mismatches == 2 && !isokern::approx_equal(exec, actual, expected) ? 0 : 1;
}
