#include <iostream>

#include <isokern/isokern.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const isokern::ExecutionSpace exec;
  const Kokkos::View<float**> means("means", 1000, 8), query_means("query means", 1, 8);
  const Kokkos::View<float*> variances("variances", 1000), query_variances("query variances", 1);
  isokern::fill(exec, 1, variances);
  isokern::fill(exec, 5, Kokkos::subview(means, 42, Kokkos::ALL));
  isokern::fill(exec, 4, query_means);
  isokern::fill(exec, 0.5, query_variances);

  isokern::GaussianIndex<float> index(exec, 8);
  index.add(means, variances);
  const Kokkos::View<float**> scores("scores", 1, 3);  // Queries x k.
  const Kokkos::View<std::int64_t**> ids("ids", 1, 3);
  index.search(query_means, query_variances, scores, ids);

  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), ids);
  std::cout << found(0, 0) << ' ' << found(0, 1) << ' ' << found(0, 2) << '\n';  // 42 0 1
  return found(0, 0) == 42 ? 0 : 1;
}
