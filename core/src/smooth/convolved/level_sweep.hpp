// One level's convolution over the tiles that need it, and what each step does with the sums.
#pragma once

#include <cstdint>

#include "core/src/smooth/convolved/convolution.hpp"

namespace isokern::detail::smooth {

/// The levels that a tile's pixels took, or in the search may still take.
struct LevelRange {
  int least = open_level;
  int greatest = -1;

  ISOKERN_INLINE bool has(int level) const { return least <= level && level <= greatest; }
  ISOKERN_INLINE void join(const LevelRange& other) {
    least = backend::min(least, other.least);
    greatest = backend::max(greatest, other.greatest);
  }
};

/// What a pass of the current sweep does on a tile.
enum class TileWork : std::uint8_t { none, convolve, take_whole_weight };

struct TileState {
  LevelRange range;
  TileWork along_rows;
  TileWork last_pass;
};

struct TileGrid {
  std::int64_t down;
  std::int64_t across;
  TileState* states;

  explicit TileGrid(const Planes& planes)
      : down(backend::divide_up(planes.rows, ConvolvedTile::rows)),
        across(backend::divide_up(planes.columns, ConvolvedTile::columns)),
        states(static_cast<TileState*>(planes.margin)) {}

  ISOKERN_INLINE std::int64_t size() const { return down * across; }

  ISOKERN_INLINE ConvolvedTile tile(std::int64_t index) const {
    return {index / across * ConvolvedTile::rows, index % across * ConvolvedTile::columns};
  }

  /// Whether a tile within so many pixels of this one has a level.
  ISOKERN_INLINE bool has_near(std::int64_t index, int level, int rows, int columns) const {
    const std::int64_t tall = backend::divide_up(rows, ConvolvedTile::rows);
    const std::int64_t wide = backend::divide_up(columns, ConvolvedTile::columns);
    const std::int64_t row = index / across;
    const std::int64_t first = backend::max<std::int64_t>(index % across - wide, 0);
    const std::int64_t last = backend::min(index % across + wide, across - 1);
    bool is_found = false;
    for (auto y = backend::max<std::int64_t>(row - tall, 0);
         y <= row + tall && y < down && !is_found; ++y) {
      for (std::int64_t x = first; x <= last; ++x)
        is_found |= states[y * across + x].range.has(level);
    }
    return is_found;
  }
};

enum class SweepTask {
  probe,   ///< Lets a tile skip to a higher level, if that level is still too small for all of it.
  choose,  ///< Gives this level to the open pixels that hold enough.
  sum,
  weigh,   ///< results = 1 / weight
  spread,  ///< values += the kernels of this level, each scaled by its result
  mean,    ///< results *= sum
};

struct Sweep {
  SweepTask task;
  Planes planes;
  TileGrid grid;
  /// Tiles take part if they have `level`. The stencil is that of `probed`, when probing.
  int level;
  int probed;
  Stencil stencil;
  double peak;
  double counts;
  /// When weighing an image without invalid pixels, the weight of a whole kernel. Otherwise 0.
  double whole_weight;
};

/// Most tiles sit out most sweeps. Finding them first costs less than a team apiece would.
struct PlanSweep : Sweep {
  ISOKERN_INLINE bool is_whole(const ConvolvedTile& tile, int margin) const {
    return whole_weight > 0 &&
           planes.holds(tile.top, tile.left, -margin, margin + ConvolvedTile::columns);
  }

  ISOKERN_INLINE void operator()(std::int64_t index) const {
    const ConvolvedTile tile = grid.tile(index);
    const int reach = stencil.last;
    const int from_around = task == SweepTask::spread ? reach : 0;
    TileState& state = grid.states[index];
    state.last_pass = !grid.has_near(index, level, from_around, from_around) ? TileWork::none
                      : is_whole(tile, reach) ? TileWork::take_whole_weight
                                              : TileWork::convolve;
    // The pass along rows feeds the tiles above and below its own.
    const int fed = from_around > 0 ? 2 * reach + ConvolvedTile::rows : reach;
    const bool feeds = stencil.is_separable && !is_whole(tile, 2 * reach + ConvolvedTile::rows) &&
                       grid.has_near(index, level, fed, from_around);
    state.along_rows = feeds ? TileWork::convolve : TileWork::none;
  }
};

template <class Space, TapAxes Pass>
struct SweepTiles : Sweep {
  using Team = backend::Team<Space>;
  using Sums = Convolution<Space, Pass>;
  using Scratch = typename Sums::Scratch;
  static constexpr int registers = 128;
  static constexpr bool fuses = true;

  /// A team takes every tile that is a multiple of this from its first.
  std::int64_t teams;

  ISOKERN_INLINE void convolve(Sums& sums) const {
    // Spreading reads the pixels whose kernels reach this one, so it sees the kernel mirrored.
    const int sign = task == SweepTask::spread ? -1 : 1;
    const auto weight = [&](int u, int v) {
      return Pass == TapAxes::both ? stencil.weight(sign * u, sign * v)
                                   : stencil.factor(sign * (u + v));
    };
    const auto add = [&](const auto& value) {
      sums.add(sign > 0 ? stencil.first : -stencil.last, sign > 0 ? stencil.last : -stencil.first,
               weight, value);
    };
    const std::int16_t* const levels = planes.levels;
    const double* const plane = Pass == TapAxes::down_columns ? planes.spare
                                : sign < 0                    ? planes.results
                                                              : planes.values;
    if (Pass == TapAxes::down_columns || (task != SweepTask::weigh && task != SweepTask::spread)) {
      // Without negative pixels a probe bounds the sums of all lesser levels.
      const double least = task == SweepTask::probe ? 0 : -backend::infinity<double>;
      add([=](std::int64_t index) {
        return Pass == TapAxes::down_columns ? plane[index] : backend::max(plane[index], least);
      });
    } else if (task == SweepTask::weigh) {
      add([=](std::int64_t index) { return levels[index] == invalid_level ? 0.0 : 1.0; });
    } else {
      add([=, taken = level](std::int64_t index) {
        const double share = plane[index];
        return levels[index] == taken ? share : 0.0;
      });
    }
  }

  ISOKERN_INLINE void search(const Team& team, const Sums& sums, LevelRange& range) const {
    bool has_short = false;
    bool has_enough = false;
    sums.for_each_sum([&](std::int64_t index, double sum) {
      if (planes.levels[index] != open_level) return;
      const bool is_enough = sum >= counts * peak;
      has_enough |= is_enough;
      has_short |= !is_enough;
      if (is_enough && task == SweepTask::choose)
        planes.levels[index] = static_cast<std::int16_t>(level);
    });
    const bool must_look_closer = task == SweepTask::probe && team.any(has_enough);
    const bool stays_open = team.any(has_short);
    if (team.rank() == 0 && !must_look_closer) range.least = stays_open ? probed + 1 : open_level;
  }

  ISOKERN_INLINE void record(const Sums& sums) const {
    sums.for_each_sum([&](std::int64_t index, double sum) {
      if (task == SweepTask::spread) {
        planes.values[index] += sum;
      } else if (planes.levels[index] == level) {
        double& result = planes.results[index];
        result = task == SweepTask::weigh  ? 1 / sum
                 : task == SweepTask::mean ? result * sum
                                           : sum / peak;
      }
    });
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    ISOKERN_NO_UNROLL
    for (std::int64_t index = team.index(); index < grid.size(); index += teams) {
      TileState& state = grid.states[index];
      const TileWork work = Pass == TapAxes::along_rows ? state.along_rows : state.last_pass;
      if (work == TileWork::none) continue;
      Sums sums(team, scratch, planes, grid.tile(index));
      if (work == TileWork::take_whole_weight) {
        sums.add_constant(whole_weight);
      } else {
        convolve(sums);
      }
      if (Pass == TapAxes::along_rows) {
        sums.store(planes.spare);
      } else if (task == SweepTask::probe || task == SweepTask::choose) {
        search(team, sums, state.range);
      } else {
        record(sums);
      }
    }
  }
};

}  // namespace isokern::detail::smooth
