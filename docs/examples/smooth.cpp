#include <iostream>

#include <isokern/isokern.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const isokern::ExecutionSpace exec;
  const Kokkos::View<float**> image("image", 64, 64), out("out", 64, 64), radius("radius", 64, 64);
  isokern::fill(exec, 500, Kokkos::subview(image, 20, 30));

  isokern::SmoothOptions options;
  options.counts = 50;
  options.max_radius = 16;
  options.kernel = isokern::SmoothKernel::tophat;
  isokern::SmoothInputs<float> inputs;
  const Kokkos::View<bool**> mask("mask", 64, 64);
  Kokkos::deep_copy(mask, true);
  inputs.mask = mask;
  isokern::smooth(exec, image, inputs, out, options);  // The inputs may be left out.

  isokern::Smoother<float> smoother(exec, options);  // For frame after frame.
  isokern::SmoothMaps<float> maps;
  maps.radius = radius;
  smoother(image, out, maps);
  const float flux = isokern::sum(exec, out);
  std::cout << flux << '\n';  // 500
  return std::abs(flux - 500) < 0.01 ? 0 : 1;
}
