// One level's convolution over the tiles that need it, and what each step does with the sums.
#pragma once

#include <cstdint>

#include "core/src/smooth/convolution.hpp"

namespace isokern::detail {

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

struct TileGrid {
  std::int64_t down;
  std::int64_t across;
  LevelRange* ranges;

  explicit TileGrid(const Planes& planes)
      : down(backend::divide_up(planes.rows, ConvolvedTile::rows)),
        across(backend::divide_up(planes.columns, ConvolvedTile::columns)),
        ranges(static_cast<LevelRange*>(planes.margin)) {}

  std::int64_t size() const { return down * across; }

  ISOKERN_INLINE ConvolvedTile tile(std::int64_t index) const {
    return {index / across * ConvolvedTile::rows, index % across * ConvolvedTile::columns};
  }

  /// Whether a tile within so many pixels of this one has a level. The whole team must call.
  template <class Team>
  ISOKERN_INLINE bool has_near(const Team& team, int level, int rows, int columns) const {
    const auto tall = static_cast<int>(backend::divide_up(rows, ConvolvedTile::rows));
    const auto wide = static_cast<int>(backend::divide_up(columns, ConvolvedTile::columns));
    const std::int64_t top = team.index() / across - tall;
    const std::int64_t left = team.index() % across - wide;
    bool is_found = false;
    for (int i = team.rank(); i < (2 * tall + 1) * (2 * wide + 1) && !is_found; i += Team::size) {
      const std::int64_t y = top + i / (2 * wide + 1);
      const std::int64_t x = left + i % (2 * wide + 1);
      is_found = y >= 0 && y < down && x >= 0 && x < across && ranges[y * across + x].has(level);
    }
    return team.any(is_found);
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

template <class Space, TapAxes Pass>
struct SweepTiles : Sweep {
  using Team = backend::Team<Space>;
  using Sums = Convolution<Space, Pass>;
  using Scratch = typename Sums::Scratch;
  static constexpr int resident_teams = 3;

  ISOKERN_INLINE bool is_needed(const Team& team, int reach) const {
    const bool spreads = task == SweepTask::spread;
    // The first pass of two feeds the tiles above and below its own.
    const int fed = Pass == TapAxes::along_rows ? reach + (spreads ? ConvolvedTile::rows : 0) : 0;
    return grid.has_near(team, level, fed + (spreads ? reach : 0), spreads ? reach : 0);
  }

  ISOKERN_INLINE bool is_far_inside(const ConvolvedTile& tile, int margin) const {
    return planes.holds(tile.top, tile.left, -margin, margin + ConvolvedTile::columns);
  }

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
      add([=](std::int64_t index) { return plane[index]; });
    } else if (task == SweepTask::weigh) {
      add([=](std::int64_t index) { return levels[index] == invalid_level ? 0.0 : 1.0; });
    } else {
      add([=, taken = level](std::int64_t index) {
        const double share = plane[index];
        return levels[index] == taken ? share : 0.0;
      });
    }
  }

  ISOKERN_INLINE void search(const Team& team, const Sums& sums) const {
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
    if (team.rank() == 0 && !must_look_closer)
      grid.ranges[team.index()].least = stays_open ? probed + 1 : open_level;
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
    const int reach = stencil.last;
    if (!is_needed(team, reach)) return;
    const ConvolvedTile tile = grid.tile(team.index());
    const int margin = Pass == TapAxes::along_rows ? 2 * reach + ConvolvedTile::rows : reach;
    const bool is_whole = whole_weight > 0 && is_far_inside(tile, margin);
    if (is_whole && Pass == TapAxes::along_rows) return;

    Sums sums(team, scratch, planes, tile);
    if (is_whole) {
      sums.add_constant(whole_weight);
    } else {
      convolve(sums);
    }
    if (Pass == TapAxes::along_rows) {
      sums.for_each_sum([&](std::int64_t index, double sum) { planes.spare[index] = sum; });
    } else if (task == SweepTask::probe || task == SweepTask::choose) {
      search(team, sums);
    } else {
      record(sums);
    }
  }
};

}  // namespace isokern::detail
