// Draws the picture in the README: a faint cloud, a ring and some stars, before and after
// smoothing.
#include <cmath>
#include <random>

#include <isokern/io.hpp>
#include <isokern/smooth.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int side = 384;
  std::mt19937 random(1);
  std::vector<float> counts;
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      const auto from = [&](int x0, int y0) { return std::hypot(x - x0, y - y0); };
      double mean = 0.02 + 3 / std::pow(1 + std::pow(from(130, 150) / 25, 2), 1.5) +
                    0.4 * std::exp(-std::pow((from(260, 250) - 60) / 7, 2));
      for (const double r : {from(300, 70), from(70, 310), from(262, 248)})
        mean += 30 * std::exp(-r * r / 4);
      counts.push_back(static_cast<float>(std::poisson_distribution<int>(mean)(random)));
    }
  }

  // ReferenceSpace works on host memory in every build.
  using HostImage = Kokkos::View<float**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  std::vector<float> smoothed(counts.size());
  isokern::SmoothOptions options{25, 40};
  options.kernel = isokern::SmoothKernel::tophat;
  isokern::smooth(isokern::ReferenceSpace(), HostImage(counts.data(), side, side),
                  HostImage(smoothed.data(), side, side), options);

  namespace io = isokern::io;
  const io::Image before{{counts, {side, side}}};
  io::write_image("smoothed.npy", {{smoothed, {side, side}}});
  const io::Image after = io::read_image("smoothed.npy");
  const io::LogStretch stretch = io::LogStretch::of(after);
  if (ISOKERN_HAS_PNG == 1)
    io::write_preview("smoothing.png", {{before, stretch}, {after, stretch}});
  return io::real_values<float>(after.pixels) == smoothed ? 0 : 1;
}
