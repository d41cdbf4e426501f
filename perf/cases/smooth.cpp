#include "isokern/smooth.hpp"

#include <optional>

#include "backends/runtime/stopwatch.hpp"
#include "perf/bench.hpp"
#include "perf/cases/skies.hpp"
#include "perf/peers/smooth_peer.hpp"
#include "tests/reference/smooth.hpp"

namespace isokern::perf {
namespace {

Floats random_bytes(std::int64_t side) {
  Floats buffer(side * side);
  float* pixels = buffer.data();
  for_all(
      side * side,
      KOKKOS_LAMBDA(std::int64_t i) { pixels[i] = static_cast<float>(random_bits(1, i) % 256); });
  return buffer;
}

Floats square_cluster(std::int64_t side) { return random_cluster({side, side}); }

struct SmoothCase {
  std::string name;
  std::int64_t side;
  Floats (*make_image)(std::int64_t side);
  SmoothOptions options;
  const char* kernel_name = "box";
  /// The side of the image that the definition's loops are timed on, if they are.
  std::int64_t peer_side = 0;
};

struct SmoothArrays {
  Floats image;
  Floats out;
  Floats radius;
  Floats norm;
};

reference::Grid square_of(const Floats& values, std::int64_t side) {
  const std::vector<float> host = values.to_host();
  reference::Grid grid(side, side);
  std::copy(host.begin(), host.end(), grid.values.begin());
  return grid;
}

/// Holds the radius, norm and result of scattered pixels to the definition. The maps stand in for
/// the oracle at their neighbours, so that it stays quick at any radius.
bool agrees_at_samples(const SmoothCase& work, const SmoothArrays& arrays,
                       const std::vector<float>& radii) {
  const std::int64_t side = work.side;
  const reference::SmoothRule rule{work.kernel_name, false, work.options.edges == Edges::drop};
  const reference::Grid image = square_of(arrays.image, side);
  const reference::Grid norm = square_of(arrays.norm, side);
  const reference::Grid ones(side, side, 1);
  reference::Grid shares = image;
  for (std::size_t i = 0; i < shares.values.size(); ++i)
    shares.values[i] /= norm.values[i] == 0 ? 1 : norm.values[i];
  reference::Smoothing counts(image, rule);
  reference::Smoothing weights(ones, rule);
  reference::Smoothing spread(shares, rule);
  bool agrees = true;
  constexpr int probes = 64;
  for (int sample = 0; sample < probes; ++sample) {
    // The first ones run from a corner to the centre.
    const auto place = [&](int seed) {
      return sample <= 8 ? sample * side / 16
                         : static_cast<std::int64_t>(random_bits(seed, sample) % side);
    };
    const std::int64_t y = place(3);
    const std::int64_t x = place(4);
    const float radius = *std::find_if(radii.begin(), radii.end() - 1, [&](float r) {
      return counts.sum_at(y, x, r) >= work.options.counts;
    });
    const double mean = spread.sum_at(y, x, radius) / std::max(weights.sum_at(y, x, radius), 1.0);
    agrees = agrees && arrays.radius.to_host(y * side + x, 1)[0] == radius &&
             std::abs(arrays.out.to_host(y * side + x, 1)[0] - mean) <= 1e-5 * mean;
  }
  // Only the right norm keeps the flux of the pixels that some kernel reaches.
  double flux = 0;
  for (std::size_t i = 0; i < image.values.size(); ++i)
    flux += norm.values[i] > 0 ? image.values[i] : 0;
  return agrees && sums_agree(plain_sum(arrays.out), flux);
}

/// Scaled up by area. More of a small image's boxes are dropped, which favours the loops.
double time_definition(const Bench& bench, const SmoothCase& work) {
  const std::vector<float> image = work.make_image(work.peer_side).to_host();
  double centre = 0;
  const double ms = bench.time([&] {
    centre = smooth_by_definition(image, work.peer_side, static_cast<float>(work.options.counts),
                                  static_cast<int>(work.options.max_radius));
  });
  return centre > 0
             ? ms *
                   std::pow(static_cast<double>(work.side) / static_cast<double>(work.peer_side), 2)
             : 0;
}

void smooth_case(Bench& bench, const SmoothCase& work) {
  const std::int64_t side = work.side;
  std::optional<SmoothArrays> arrays;
  Smoother<float> smoother(ExecutionSpace(), work.options);
  Case timed{work.name,
             Traffic::copy,
             4.0 * sizeof(float) * static_cast<double>(side * side),
             [&] {
               arrays = SmoothArrays{work.make_image(side), random_floats(side * side, 2),
                                     random_floats(side * side, 2), random_floats(side * side, 2)};
             },
             [&] {
               smoother(arrays->image.matrix(side, side), arrays->out.matrix(side, side),
                        {arrays->radius.matrix(side, side), arrays->norm.matrix(side, side)});
             },
             [&] { return agrees_at_samples(work, *arrays, smoother.radii()); }};
  timed.workspace_bytes = [&] { return smoother.workspace_bytes(); };
  if (work.peer_side > 0 && !on_gpu) {
    timed.peer = "the definition";
    timed.time_peer = [&] { return time_definition(bench, work); };
  }
  bench.run(timed);
}

}  // namespace

void run_smooth_cases(Bench& bench) {
  constexpr std::int64_t side = on_gpu ? 4096 : 2048;
  const SmoothOptions wide{200000, 32, 1, Edges::drop};
  const auto sparse = [](SmoothKernel kernel) {
    return SmoothOptions{100, 64, 1, Edges::clip, kernel};
  };
  smooth_case(
      bench,
      {"smooth.hecbench", 2 * side, random_bytes, {2000, 8, 1, Edges::drop}, "box", 2 * side});
  smooth_case(bench, {"smooth.wide", side, random_bytes, wide, "box", 512});
  smooth_case(bench,
              {"smooth.sparse", side, square_cluster, sparse(SmoothKernel::tophat), "tophat"});
  smooth_case(
      bench, {"smooth.gaussian", side, square_cluster, sparse(SmoothKernel::gaussian), "gaussian"});
  smooth_case(bench, {"smooth.cone", side / 4, square_cluster, sparse(SmoothKernel::cone), "cone"});

  // The counts are those of a kernel of three quarters of the greatest radius.
  constexpr double mean_byte = 127.5;
  for (const int radius : {4, 16, 64, 256}) {
    const auto options = [&](SmoothKernel kernel, double unit_area) {
      return SmoothOptions{unit_area * std::pow(0.75 * radius, 2) * mean_byte,
                           static_cast<double>(radius), 1, Edges::clip, kernel};
    };
    const std::string suffix = ".r" + std::to_string(radius);
    smooth_case(bench, {"smooth.by_radius.box" + suffix, side, random_bytes,
                        options(SmoothKernel::box, 4)});
    smooth_case(bench, {"smooth.by_radius.tophat" + suffix, on_gpu ? side : side / 2, random_bytes,
                        options(SmoothKernel::tophat, M_PI), "tophat"});
  }
  const auto ten_times = static_cast<std::int64_t>(std::sqrt(10.0) * side);
  smooth_case(bench, {"smooth.ten_times.wide", ten_times, random_bytes, wide});
  if (on_gpu)
    smooth_case(bench, {"smooth.ten_times.sparse", ten_times, square_cluster,
                        sparse(SmoothKernel::tophat), "tophat"});
}

}  // namespace isokern::perf
