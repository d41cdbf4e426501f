#include "tests/reference/cascade.hpp"

#include <optional>

#include "isokern/smooth.hpp"
#include "perf/bench.hpp"
#include "perf/cases/skies.hpp"
#include "perf/peers/script_peer.hpp"
#include "perf/sweep.hpp"

namespace isokern::perf {
namespace {

struct CascadeCase {
  std::string name;
  Sky sky;
  double max_radius;
  /// With exposure and background, and maps of the error and the radius.
  bool is_full = false;
  bool is_column_major = false;
};

constexpr double wanted_counts = 100;

struct CascadeArrays {
  Floats counts;
  Floats exposure;
  Floats background;
  Floats out;
  Floats error;
  Floats radius;

  CascadeArrays(const Sky& sky, std::int64_t of_maps)
      : counts(random_cluster(sky)),
        exposure(vignetting(sky, of_maps, 1)),
        background(vignetting(sky, of_maps, 0.02F)),
        out(random_floats(sky.rows * sky.columns, 2)),
        error(random_floats(of_maps, 2)),
        radius(random_floats(of_maps, 2)) {}
};

/// The net counts must be kept. And in the first corner, as far as the pixels beyond it cannot
/// reach, the result must be the oracle's, unless the radius makes that too slow.
bool is_sound(const CascadeCase& work, const CascadeArrays& arrays) {
  const std::int64_t size = work.sky.rows * work.sky.columns;
  const float* out = arrays.out.data();
  const float* exposure = work.is_full ? arrays.exposure.data() : nullptr;
  const double kept = sum_of(
      size, KOKKOS_LAMBDA(std::int64_t i) {
        return exposure != nullptr ? 1.0 * out[i] * exposure[i] : out[i];
      });
  if (!sums_agree(kept + plain_sum(arrays.background), plain_sum(arrays.counts))) return false;

  constexpr std::int64_t checked = 32;
  const auto reach = static_cast<std::int64_t>(checked + 9 * work.max_radius);
  if (work.max_radius > 64) return true;
  const auto corner_of = [&](const Floats& map, double otherwise) {
    reference::Grid corner(std::min(reach, work.sky.rows), std::min(reach, work.sky.columns),
                           otherwise);
    for (std::int64_t row = 0; row < corner.rows && map.size() > 0; ++row) {
      const std::vector<float> values = map.to_host(row * work.sky.columns, corner.columns);
      std::copy(values.begin(), values.end(), &corner(row, 0));
    }
    return corner;
  };
  const reference::Cascaded exact = reference::cascade(
      corner_of(arrays.counts, 0), corner_of(arrays.exposure, 1), corner_of(arrays.background, 0),
      std::sqrt(wanted_counts), work.max_radius);
  const reference::Grid found = corner_of(arrays.out, 0);
  int apart = 0;
  for (std::int64_t y = 0; y < checked; ++y) {
    for (std::int64_t x = 0; x < checked; ++x)
      apart += std::abs(found(y, x) - exact.rate(y, x)) <= 1e-4 * exact.gross(y, x) ? 0 : 1;
  }
  // Withdrawing is a step, so a rare pixel may fall either way.
  return apart <= 1;
}

void cascade_case(Bench& bench, const CascadeCase& work, bool has_peer = false) {
  const std::int64_t size = work.sky.rows * work.sky.columns;
  std::optional<CascadeArrays> arrays;
  Smoother<float> smoother(ExecutionSpace(), {wanted_counts, work.max_radius});
  const auto run_as = [&](const auto& view) {
    SmoothInputs<float> inputs;
    SmoothMaps<float> maps;
    if (work.is_full) {
      inputs.exposure = view(arrays->exposure);
      inputs.background = view(arrays->background);
      maps.error = view(arrays->error);
      maps.radius = view(arrays->radius);
    }
    smoother(view(arrays->counts), inputs, view(arrays->out), maps);
  };
  const auto run = [&] {
    const Sky& sky = work.sky;
    if (!work.is_column_major)
      return run_as([&](const Floats& map) { return map.matrix(sky.rows, sky.columns); });
    run_as(
        [&](const Floats& map) { return map.matrix<Kokkos::LayoutLeft>(sky.columns, sky.rows); });
  };
  Case timed{work.name,
             Traffic::copy,
             (work.is_full ? 6.0 : 2.0) * sizeof(float) * static_cast<double>(size),
             [&] { arrays.emplace(work.sky, work.is_full ? size : 0); },
             run,
             [&] { return is_sound(work, *arrays); }};
  timed.workspace_bytes = [&] { return smoother.workspace_bytes(); };
  timed.shape = {{"rows", work.sky.rows},
                 {"columns", work.sky.columns},
                 {"max_radius", work.max_radius},
                 {"brightness", work.sky.brightness}};
  if (has_peer) {
    timed.peer = "gammapy";
    timed.time_peer = [&] {
      return time_script("gammapy_smooth.py", {work.sky.rows, std::llround(work.max_radius),
                                               std::llround(std::sqrt(wanted_counts))});
    };
  }
  bench.run(timed);
}

}  // namespace

void run_cascade_cases(Bench& bench) {
  constexpr std::int64_t side = on_gpu ? 4096 : 1024;
  constexpr double radius = on_gpu ? 64 : 48;
  const auto ten_times = static_cast<std::int64_t>(std::sqrt(10.0) * side);
  cascade_case(bench, {"smooth.cascade", {side, side}, radius}, !on_gpu);
  cascade_case(bench, {"smooth.cascade.full", {side, side}, radius, true});
  cascade_case(bench, {"smooth.cascade.small", {512, 512}, 64});
  cascade_case(bench, {"smooth.cascade.left", {side, side}, radius, false, true});
  cascade_case(bench, {"smooth.ten_times.cascade", {ten_times, ten_times}, radius});
}

void run_smooth_sweep(Bench& bench, std::uint64_t seed) {
  Sweep sweep("smooth", seed);
  // A CPU would take minutes over the largest.
  constexpr double most_pixels = on_gpu ? 8192.0 * 8192 : 2048.0 * 2048;
  while (sweep.wants_more()) {
    const std::int64_t rows = sweep.whole(256, 8192);
    const std::int64_t columns = sweep.whole(256, 8192);
    const auto radius = static_cast<double>(sweep.whole(8, 256));
    const double counts = sweep.real(0.01, 100);
    if (static_cast<double>(rows * columns) > most_pixels) continue;
    cascade_case(bench, {sweep.next_name(), Sky::with_mean(rows, columns, counts), radius});
  }
}

}  // namespace isokern::perf
