// Chooses the cascade's target, lays out its workspace and runs its levels.
#include "core/src/smooth/cascade/cascade.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/src/common/divide_workspace.hpp"
#include "core/src/common/progress.hpp"
#include "core/src/smooth/cascade/first_level.hpp"
#include "core/src/smooth/cascade/later_levels.hpp"
#include "core/src/smooth/cascade/results.hpp"
#include "core/src/smooth/cascade/settle_knots.hpp"

namespace isokern::detail::smooth::cascade {
namespace {

template <class T, int Layers>
class CascadeMemory {
 public:
  template <class Space>
  CascadeMemory(const Space& exec, Workspace<Space>& workspace, std::int64_t rows,
                std::int64_t columns)
      : states_(unplaced<PixelState<T>>(rows, columns)),
        estimates_(unplaced<T>(Layers, bytes_of(states_) / sizeof(T))),
        parts_(unplaced<T>(Layers, std::max(parts_at(1), parts_at(2)))),
        knots_(unplaced<T>(Layers, down(1).knots() * across(1).knots())),
        even_seen_(unplaced<T>(down(2).knots(), across(2).knots())) {
    divide_workspace(exec, workspace, states_, estimates_, parts_, knots_, even_seen_);
  }

  /// A small image needs shorter blocks to give all threads work. At level 1 their parts would
  /// take too much room.
  KnotAxis down(int level) const {
    const std::int64_t pixels = states_.rows * states_.columns;
    const int halvings = level == 1 || pixels > 1 << 21 ? 0 : pixels > 1 << 19 ? 1 : 2;
    return {states_.rows, level, KnotAxis::most_block_bits - halvings};
  }
  KnotAxis across(int level) const { return {states_.columns, level}; }

  PixelGrid<T> pixels() const {
    return {grid_in(estimates_, states_.rows, states_.columns), states_.data};
  }
  Grid<T> parts(int level) const {
    return grid_in(parts_, down(level).parts(), across(level).parts());
  }
  /// A level's knots replace the last one's, except for the seen layer, which is made from that.
  Grid<T> knots(int level) const {
    Grid<T> grid = grid_in(knots_, down(level).knots(), across(level).knots());
    if (level % 2 == 0) grid.layers[seen_layer] = even_seen_.data;
    return grid;
  }

 private:
  /// No later level has more than level 2.
  std::int64_t parts_at(int level) const { return down(level).parts() * across(level).parts(); }

  static Grid<T> grid_in(const Matrix<T>& layers, std::int64_t rows, std::int64_t columns) {
    return {{&layers(seen_layer, 0), &layers(net_layer, 0), &layers(Layers - 1, 0)}, rows, columns};
  }

  Matrix<PixelState<T>> states_;
  Matrix<T> estimates_;
  Matrix<T> parts_;
  Matrix<T> knots_;
  Matrix<T> even_seen_;
};

template <class Space, class T, int Layers>
struct Cascade {
  const Space& exec;
  const Frame<T>& frame;
  const SmoothReport& target;
  CascadeMemory<T, Layers> memory;

  Level<T> level(int number) const { return {number, target.snr, target.max_radius}; }

  template <class Kernel>
  void launch(const char* label, const Kernel& kernel) const {
    backend::for_each_team(exec, label, kernel.cover.tiles(), kernel);
  }

  template <bool TakesBack, bool Pools>
  void pass(int number) const {
    launch("isokern::smooth::pool_pixels",
           PoolPixels<Space, T, Layers, TakesBack, Pools>{
               memory.pixels(), frame.given_radius, level(number), memory.down(number),
               memory.knots(number - 1), memory.parts(number)});
    if (!Pools) return;
    const KnotSums<T, Layers> sums{memory.down(number), memory.across(number), memory.parts(number),
                                   memory.knots(number - 1), memory.knots(number)};
    if (sums.has_many_parts()) {
      launch("isokern::smooth::settle_wide_knots", SettleWideKnots<Space, T, Layers>{sums});
    } else {
      launch("isokern::smooth::settle_knots", SettleKnots<Space, T, Layers>{sums});
    }
  }

  InputSurvey start() const {
    using Kernel = FirstLevel<Space, T, Layers>;
    const Kernel kernel{frame, level(0), memory.pixels(), memory.knots(1)};
    return backend::ordered_reduce(exec, "isokern::smooth::first_level", kernel.items(),
                                   sizeof(typename Kernel::Scratch), kernel);
  }

  void finish(const ProgressListener& listener) const {
    // Level 0 did not know how far a map's radii go, so it was not the last.
    int last = frame.given_radius.data != nullptr ? 1 : 0;
    while (!level(last).is_last) ++last;
    Progress<Space> progress(exec, listener, last + 2);
    progress.finish_step();
    for (int number = 1; number <= last; ++number) {
      number == 1 ? pass<false, true>(number) : pass<true, true>(number);
      progress.finish_step();
    }
    if (last > 0) pass<true, false>(last + 1);
    launch("isokern::smooth::write_results",
           WriteResults<Space, T>{frame, memory.pixels(),
                                  static_cast<T>(last) + level(last).greatest_share,
                                  std::max(static_cast<T>(target.max_radius), of_disc<T>(1))});
    progress.finish_step();
  }
};

/// Pixels stop by themselves once they have enough, so this only keeps an empty sky from becoming
/// one blur.
double suitable_radius(std::int64_t rows, std::int64_t columns) {
  const double side = std::sqrt(static_cast<double>(rows) * static_cast<double>(columns));
  return std::clamp(std::round(side / 8), 4.0, 256.0);
}

template <class T>
SmoothReport target_for(const Frame<T>& frame, const SmoothOptions& options) {
  if (frame.given_radius.data != nullptr) return {0, SmoothMethod::cascade, 0, radius_limit};
  constexpr double usual_snr = 5;
  const double snr = options.counts > 0 ? std::sqrt(options.counts) : options.snr;
  return {0, SmoothMethod::cascade, snr > 0 ? snr : usual_snr,
          options.max_radius > 0 ? options.max_radius
                                 : suitable_radius(frame.image.rows, frame.image.columns)};
}

/// Gives up before it writes a result if it meets a negative count that it has no layer for.
template <int Layers, class Space, class T>
std::optional<SmoothReport> run_with(const Space& exec, const Frame<T>& frame, SmoothReport report,
                                     const ProgressListener& listener,
                                     Workspace<Space>& workspace) {
  const Cascade<Space, T, Layers> cascade{
      exec, frame, report, {exec, workspace, frame.image.rows, frame.image.columns}};
  const InputSurvey found = cascade.start();
  const InputChecks<Space, T> checks{exec, frame, SmoothMethod::cascade};
  if (found.has(InputSurvey::fault)) checks.fail_at_first_fault();
  if (found.has(InputSurvey::negative) && Layers < most_layers) return std::nullopt;
  if (found.has(InputSurvey::unexposed_counts)) report.unexposed_counts = checks.unexposed_counts();
  if (frame.given_radius.data != nullptr) report.max_radius = found.greatest_radius();
  cascade.finish(listener);
  return report;
}

}  // namespace

template <class Space, class T>
SmoothReport run(const Space& exec, const Frame<T>& frame, const SmoothOptions& options,
                 const ProgressListener& listener, Workspace<Space>& workspace) {
  const SmoothReport target = target_for(frame, options);
  if (count_given(frame.background, frame.error) == 0) {
    if (const auto report = run_with<most_layers - 1>(exec, frame, target, listener, workspace))
      return *report;
  }
  return run_with<most_layers>(exec, frame, target, listener, workspace).value_or(target);
}

#define ISOKERN_INSTANTIATE(Space, T)                                            \
  template SmoothReport run(const Space&, const Frame<T>&, const SmoothOptions&, \
                            const ProgressListener&, Workspace<Space>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth::cascade
