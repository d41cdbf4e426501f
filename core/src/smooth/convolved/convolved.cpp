// Runs the sweeps that choose levels and sum under kernels of any profile.
#include <cstdint>

#include "core/src/common/clear.hpp"
#include "core/src/common/reductions.hpp"
#include "core/src/smooth/convolved/level_sweep.hpp"
#include "core/src/smooth/schedules.hpp"

namespace isokern::detail::smooth {
namespace {

struct OpenTile {
  TileState* states;

  ISOKERN_INLINE void operator()(std::int64_t tile) const {
    states[tile].range = {0, open_level - 1};
  }
};

struct JoinTileRanges {
  using Result = LevelRange;
  const TileState* states;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    LevelRange all;
    for (std::int64_t tile = share.first; tile < share.last; tile += share.step)
      all.join(states[tile].range);
    return all;
  }
};

/// Gives the top level to pixels that found none or whose box is dropped, and notes each tile's.
template <class Space>
struct SettleTiles {
  using Team = backend::Team<Space>;
  using Scratch = backend::TeamJoin<Space, LevelRange>;

  Planes planes;
  TileGrid grid;
  ScaleTables scales;
  bool drops;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& join) const {
    const ConvolvedTile tile = grid.tile(team.index());
    LevelRange range;
    for (int i = team.rank(); i < ConvolvedTile::rows * ConvolvedTile::columns; i += Team::size) {
      const std::int64_t row = tile.top + i / ConvolvedTile::columns;
      const std::int64_t column = tile.left + i % ConvolvedTile::columns;
      if (!planes.holds(row, column, 0, 0)) continue;
      std::int16_t& level = planes.levels[planes.index(row, column)];
      if (level == invalid_level) continue;
      if (level == open_level || (drops && !planes.holds(row, column, scales.levels[level].first,
                                                         scales.levels[level].last))) {
        level = static_cast<std::int16_t>(scales.size - 1);
      }
      range.join({level, level});
    }
    range = join(team, range);
    if (team.rank() == 0) grid.states[team.index()].range = range;
  }
};

template <class Space>
class Sweeper {
 public:
  explicit Sweeper(const SmoothJob<Space>& job) : job_(job), grid_(job.planes) {}

  void open_tiles() const {
    backend::for_each(job_.exec, "isokern::smooth::open_tiles", grid_.size(),
                      OpenTile{grid_.states});
  }

  void settle_tiles() const {
    backend::for_each_team(job_.exec, "isokern::smooth::settle_tiles", grid_.size(),
                           SettleTiles<Space>{job_.planes, grid_, job_.scales.tables(),
                                              job_.options.edges == Edges::drop});
  }

  LevelRange range_of_tiles() const {
    return backend::ordered_reduce(job_.exec, "isokern::smooth::join_tiles", grid_.size(),
                                   sizeof(TileState), JoinTileRanges{grid_.states});
  }

  void sweep(SweepTask task, int level, int probed, double counts = 0) const {
    const Stencil stencil = job_.scales.stencil(probed);
    const bool has_whole_kernels = task == SweepTask::weigh && !job_.has_invalid &&
                                   job_.planes.holds(stencil.last, stencil.last, 0, stencil.last);
    const Sweep work{
        task,           job_.planes, grid_,
        level,          probed,      stencil,
        stencil.peak(), counts,      has_whole_kernels ? job_.scales.total_weight(level) : 0};
    backend::for_each(job_.exec, "isokern::smooth::plan_sweep", grid_.size(), PlanSweep{work});
    if (stencil.is_separable) {
      launch<TapAxes::along_rows>("isokern::smooth::convolve_rows", work);
      launch<TapAxes::down_columns>("isokern::smooth::convolve_columns", work);
    } else {
      launch<TapAxes::both>("isokern::smooth::convolve", work);
    }
  }

 private:
  template <TapAxes Pass>
  void launch(const char* label, const Sweep& work) const {
    const auto teams =
        std::min<std::int64_t>(grid_.size(), backend::Tuning<Space>::Smooth::convolving_teams);
    backend::for_each_team(job_.exec, label, teams, SweepTiles<Space, Pass>{work, teams});
  }

  SmoothJob<Space> job_;
  TileGrid grid_;
};

template <class Space>
class ConvolvedSums final : public KernelSums {
 public:
  explicit ConvolvedSums(const SmoothJob<Space>& job) : job_(job), sweeper_(job) {
    sweeper_.settle_tiles();
    taken_ = sweeper_.range_of_tiles();
  }

  void sum(const ValueRange& /*range*/) override { sweep_all(SweepTask::sum); }
  void weigh() override { sweep_all(SweepTask::weigh); }
  void mean(const ValueRange& /*range*/) override { sweep_all(SweepTask::mean); }

  void spread() override {
    clear(job_.exec, job_.planes.values, job_.planes.rows * job_.planes.columns);
    sweep_all(SweepTask::spread);
  }

 private:
  void sweep_all(SweepTask task) const {
    for (int level = taken_.least; level <= taken_.greatest; ++level) {
      sweeper_.sweep(task, level, level);
      job_.progress.report((level + 1.0 - taken_.least) / (taken_.greatest + 1 - taken_.least));
    }
  }

  SmoothJob<Space> job_;
  Sweeper<Space> sweeper_;
  LevelRange taken_;
};

/// The level to probe on reaching `level`: far enough to spare some sweeps if it is still too
/// small, and near enough to cost little if it is not.
template <class Space>
int level_to_probe(const Scales<Space>& scales, int level) {
  constexpr float growth = 1.3F;
  const int last = std::min(scales[level].nested_until, scales.size() - 2);
  int probed = level;
  while (probed < last && scales[probed + 1].radius <= growth * scales[level].radius + 2) ++probed;
  return probed >= level + 2 ? probed : level;
}

}  // namespace

template <class Space>
std::int64_t ConvolvedKernels<Space>::margin_bytes(std::int64_t rows, std::int64_t columns) {
  return TileGrid(Planes{rows, columns}).size() * static_cast<std::int64_t>(sizeof(TileState));
}

template <class Space>
void ConvolvedKernels<Space>::choose_levels(const SmoothJob<Space>& job, double counts) {
  const Sweeper<Space> sweeper(job);
  sweeper.open_tiles();
  const int top = job.scales.size() - 1;
  int probed = -1;
  for (int level = 0; level < top; level = sweeper.range_of_tiles().least) {
    job.progress.report(static_cast<double>(level) / top);
    if (level > probed) {
      probed = level_to_probe(job.scales, level);
      if (probed > level) sweeper.sweep(SweepTask::probe, level, probed, counts);
    }
    sweeper.sweep(SweepTask::choose, level, level, counts);
  }
  sweeper.settle_tiles();
}

template <class Space>
std::unique_ptr<KernelSums> ConvolvedKernels<Space>::sums(const SmoothJob<Space>& job) {
  return std::make_unique<ConvolvedSums<Space>>(job);
}

#define ISOKERN_INSTANTIATE(Space) template struct ConvolvedKernels<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth
