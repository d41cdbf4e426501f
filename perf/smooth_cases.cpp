#include "isokern/smooth.hpp"
#include "perf/bench.hpp"
#include "perf/data.hpp"
#include "tests/reference/smooth.hpp"

namespace isokern::perf {
namespace {

Floats random_bytes(std::int64_t count) {
  Floats buffer(count);
  float* pixels = buffer.data();
  for_all(
      count,
      KOKKOS_LAMBDA(std::int64_t i) { pixels[i] = static_cast<float>(random_bits(1, i) % 256); });
  return buffer;
}

/// The bottom right corner of a square image.
reference::Grid corner_of(const Floats& image, std::int64_t side, std::int64_t size) {
  reference::Grid corner(size, size);
  for (std::int64_t row = 0; row < size; ++row) {
    const std::vector<float> values = image.to_host((side - size + row + 1) * side - size, size);
    std::copy(values.begin(), values.end(), &corner(row, 0));
  }
  return corner;
}

void smooth_case(Bench& bench, const std::string& name, std::int64_t side,
                 const SmoothOptions& options) {
  Floats image(0);
  std::vector<Floats> results;
  Smoother<float> smoother(ExecutionSpace(), options);
  const auto prepare = [&] {
    image = random_bytes(side * side);
    for (int i = 0; i < 3; ++i) results.push_back(random_floats(side * side, 2));
  };
  const auto run = [&] {
    smoother(image.matrix(side, side), results[0].matrix(side, side),
             {results[1].matrix(side, side), results[2].matrix(side, side)});
  };
  // A result depends on pixels up to three radii away, so the oracle needs that margin.
  const auto check = [&] {
    const auto margin = static_cast<std::int64_t>(3 * options.max_radius);
    const std::int64_t size = margin + 160;
    const std::vector<double> radii(smoother.radii().begin(), smoother.radii().end());
    const auto exact = reference::smooth(corner_of(image, side, size), options.counts, radii,
                                         options.edges == Edges::drop);
    const reference::Grid out = corner_of(results[0], side, size);
    const reference::Grid radius = corner_of(results[1], side, size);
    const reference::Grid norm = corner_of(results[2], side, size);
    bool agree = true;
    for (std::int64_t y = margin; y < size; ++y) {
      for (std::int64_t x = margin; x < size; ++x) {
        agree = agree && radius(y, x) == exact.radius(y, x) &&
                std::abs(norm(y, x) - exact.norm(y, x)) <= 1e-5 * exact.norm(y, x) &&
                std::abs(out(y, x) - exact.out(y, x)) <= 1e-5 * exact.largest_share(y, x);
      }
    }
    return agree;
  };
  bench.run({name, Traffic::copy, 4.0 * sizeof(float) * static_cast<double>(side * side), prepare,
             run, check, false, [&] { return smoother.workspace_bytes(); }});
}

}  // namespace

void run_smooth_cases(Bench& bench) {
  smooth_case(bench, "smooth.hecbench", on_gpu ? 8192 : 4096, {2000, 8, 1, Edges::drop});
}

}  // namespace isokern::perf
