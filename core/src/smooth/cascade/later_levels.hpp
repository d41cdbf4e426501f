// From level 1 on, one pass over the pixels ends a level and starts the next.
#pragma once

#include "core/src/smooth/cascade/knot_windows.hpp"

namespace isokern::detail::smooth::cascade {

/// Each pixel takes back what it pooled at the level before, finds its share at this one, and pools
/// that. Level 1 has nothing to take back, and the pass after the last level nothing to pool.
template <class Space, class T, int Layers, bool TakesBack, bool Pools>
struct PoolPixels {
  using Team = backend::Team<Space>;
  using Sums = Collector<Space, T, Layers>;
  static constexpr int lanes = Strip<Space>::lanes;
  /// Rows whose reads are in flight together. At most two rows of knots end within them.
  static constexpr int batch = 4;
  static constexpr int registers = sizeof(T) == sizeof(float) ? (Layers == 2 ? 64 : 80) : 128;
  static constexpr bool fuses = true;
  using Values = backend::Pack<T, lanes>;
  using Flags = backend::Pack<backend::BitsOf<T>, lanes>;

  struct Scratch {
    alignas(16) backend::Pack<T, taps> taking_weights[KnotAxis::longest_block];
    alignas(16) backend::Pack<T, taps> pooling_weights[KnotAxis::longest_block];
    typename Sums::Scratch sums;
  };

  /// A thread's pixels in one row.
  struct Row {
    Values states;
    /// Read only where they are needed.
    Values stored[Layers];
  };

  PixelGrid<T> pixels;
  Matrix<const T> given_radius;
  Level<T> level;
  KnotAxis down;
  Grid<T> knots_before;
  Grid<T> parts;
  TileCover cover{pixels.rows, pixels.columns, down.block(), Strip<Space>::columns};

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const std::int64_t top = cover.top(team.index());
    const std::int64_t left = cover.left(team.index());
    const std::int64_t column = left + team.rank() * lanes;
    backend::visit_cells<1, KnotAxis::longest_block>(team, [&](int /*only*/, int r) {
      scratch.taking_weights[r] = spline_weights<T>(top + r, level.number - 1);
      scratch.pooling_weights[r] = Sums::weights_at(top + r, level.number);
    });
    Sums sums(team, scratch.sums, down, top, left);
    Interpolator<T, lanes, Layers> before(knots_before, level.number - 1, top, column);
    if (TakesBack) before.start(knots_before);
    team.barrier();

    const int rows = backend::CellRange::within(pixels.rows, top, down.block()).end;
    const int columns = backend::CellRange::within(pixels.columns, column, lanes).end;
    const int spacing_before = 1 << (level.number - 1);
    const int spacing = backend::min(2 * spacing_before, down.block());
    std::int64_t index = pixels.index(top, column);
    ISOKERN_NO_UNROLL
    for (int first = 0; first < down.block(); first += batch) {
      Row read[batch];
      read_rows(index, rows - first, columns, read);
      ISOKERN_UNROLL
      for (int i = 0; i < batch; ++i, index += pixels.columns) {
        const int r = first + i;
        if (TakesBack && i % 2 == 0 && r > 0 && r < rows && (r & (spacing_before - 1)) == 0)
          before.advance(knots_before);
        Values now[Layers];
        ISOKERN_FLATTEN
        for (int layer = 0; layer < Layers; ++layer) {
          ISOKERN_SIMD
          for (int lane = 0; lane < lanes; ++lane)
            now[layer][lane] = TakesBack ? before.at(scratch.taking_weights[r], layer, lane)
                                         : read[i].stored[layer][lane];
        }
        if (TakesBack) finish(index, read[i], now);
        if (!Pools) continue;
        const Values pooled = decide(index, top + r, column, read[i].states, now);
        pool(scratch.pooling_weights[r], pooled, now, sums);
        if (i % 2 == 1 && ((r + 1) & (spacing - 1)) == 0) sums.retire();
      }
      if (Pools && sums.is_full()) sums.write(parts);
    }
    ISOKERN_NO_UNROLL
    for (int tap = 1; Pools && tap < taps; ++tap) {
      sums.retire();
      if (sums.is_full() || tap == taps - 1) sums.write(parts);
    }
  }

  /// Whether a result needs this layer of a pixel that has withdrawn.
  ISOKERN_INLINE static constexpr bool keeps(int layer) {
    return layer == net_layer || Layers == most_layers;
  }

  /// Above 0 if the pixel withdrew at the level before, and has yet to take back.
  ISOKERN_INLINE T last_share(T state) const {
    return PixelState<T>{state}.depth() - static_cast<T>(level.number - 1);
  }

  /// Only so many rows and columns lie in the image.
  ISOKERN_INLINE void read_rows(std::int64_t index, int rows, int columns,
                                Row (&read)[batch]) const {
    ISOKERN_UNROLL
    for (int i = 0; i < batch; ++i) {
      const PixelState<T>* from = pixels.states + index + i * pixels.columns;
      const int count = i < rows ? columns : 0;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane)
        read[i].states[lane] = lane < count ? from[lane].value : backend::not_a_number<T>;
    }
    ISOKERN_UNROLL
    for (int i = 0; i < batch; ++i) {
      ISOKERN_FLATTEN
      for (int layer = 0; layer < Layers; ++layer) {
        if (TakesBack && !keeps(layer)) continue;
        const T* from = pixels.layers[layer] + index + i * pixels.columns;
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) {
          const T state = read[i].states[lane];
          const bool is_needed = TakesBack ? last_share(state) > 0 : PixelState<T>{state}.pools();
          read[i].stored[layer][lane] = is_needed ? from[lane] : 0;
        }
      }
    }
  }

  ISOKERN_INLINE void finish(std::int64_t index, const Row& row,
                             const Values (&now)[Layers]) const {
    ISOKERN_FLATTEN
    for (int layer = 0; layer < Layers; ++layer) {
      if (!keeps(layer)) continue;
      T* to = pixels.layers[layer] + index;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        const T share = last_share(row.states[lane]);
        if (share > 0) to[lane] = blend(row.stored[layer][lane], now[layer][lane], share);
      }
    }
  }

  ISOKERN_INLINE static Estimate<T, Layers> estimate_of(const Values (&now)[Layers], int lane) {
    return {now[net_layer][lane], now[Layers - 1][lane], now[seen_layer][lane]};
  }

  /// Returns the exposure that each pixel pools.
  ISOKERN_INLINE Values decide(std::int64_t index, std::int64_t row, std::int64_t column,
                               const Values& states, const Values (&now)[Layers]) const {
    const Level<T> rule = level;
    const bool has_radii = given_radius.data != nullptr;
    const backend::BitsOf<T> tries_all = has_radii || level.is_last ? 1 : 0;
    Values pooled;
    Flags may_withdraw;
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) {
      const PixelState<T> state{states[lane]};
      pooled[lane] = state.pools() ? state.exposure() : 0;
      const auto is_tried = rule.is_weak(estimate_of(now, lane)) ? tries_all : 1;
      may_withdraw[lane] = state.pools() ? is_tried : 0;
    }
    if (!backend::any_lane(may_withdraw)) return pooled;

    Values shares;
    if (has_radii) {
      for (int lane = 0; lane < lanes; ++lane)
        shares[lane] = may_withdraw[lane] != 0 ? given_radius(row, column + lane) : 1;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) shares[lane] = rule.share_for_radius(shares[lane]);
    } else {
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane)
        shares[lane] = rule.share_for(estimate_of(now, lane));
    }
    withdraw(index, may_withdraw, shares, now, pooled);
    return pooled;
  }

  ISOKERN_INLINE void withdraw(std::int64_t index, Flags& withdraws, const Values& shares,
                               const Values (&now)[Layers], Values& pooled) const {
    const auto number = static_cast<T>(level.number);
    const T enough = level.least_to_go_on;
    PixelState<T>* states = pixels.states + index;
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) {
      withdraws[lane] = shares[lane] < enough ? withdraws[lane] : 0;
      // It must pool the very share that it will take back, so that is rounded as its depth is.
      const T depth = number + shares[lane];
      pooled[lane] *= withdraws[lane] != 0 ? depth - number : 1;
      if (withdraws[lane] != 0) states[lane].value = PixelState<T>::withdrawn_at(depth).value;
    }
    ISOKERN_FLATTEN
    for (int layer = 0; layer < Layers; ++layer) {
      if (!TakesBack || !keeps(layer)) continue;
      T* to = pixels.layers[layer] + index;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        if (withdraws[lane] != 0) to[lane] = now[layer][lane];
      }
    }
  }

  ISOKERN_INLINE static void pool(const backend::Pack<T, taps> weights, const Values& exposure,
                                  const Values (&now)[Layers], Sums& sums) {
    ISOKERN_FLATTEN
    for (int layer = 0; layer < Layers; ++layer) {
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane)
        sums.add(weights, layer, lane,
                 layer == seen_layer ? exposure[lane] : exposure[lane] * now[layer][lane]);
    }
  }
};

}  // namespace isokern::detail::smooth::cascade
