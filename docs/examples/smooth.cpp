#include <iostream>

#include <isokern/isokern.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const isokern::ExecutionSpace exec;
  using Image = Kokkos::View<float**>;
  const Image counts("counts", 64, 64), seconds("seconds", 64, 64), sky("sky", 64, 64);
  const Image rate("rate", 64, 64), error("error", 64, 64);
  isokern::fill(exec, 3, counts);
  isokern::fill(exec, 100, seconds);
  isokern::fill(exec, 1, sky);
  isokern::smooth(exec, counts, rate);  // Everything else may be left out.

  isokern::SmoothOptions options;
  options.snr = 7;
  options.max_radius = 16;
  isokern::SmoothInputs<float> inputs;
  inputs.exposure = seconds;
  inputs.background = sky;
  isokern::SmoothMaps<float> maps;
  maps.error = error;
  isokern::Smoother<float> smoother(exec, options);  // For frame after frame.
  smoother(counts, inputs, rate, maps);

  const float net_counts = isokern::dot(exec, rate, seconds);
  std::cout << net_counts << '\n';  // 8192
  return std::abs(net_counts - 8192) < 0.1 ? 0 : 1;
}
