// Between pixels and knots, for threads that walk down the rows of a strip. Each holds the four
// rows of knots around its pixels in registers, so a pixel costs the same at any spacing.
#pragma once

#include "core/src/smooth/cascade/grids.hpp"

namespace isokern::detail::smooth::cascade {

/// A team takes one block of rows, and whole blocks of columns. Each thread has `lanes` columns.
template <class Space>
struct Strip {
  static constexpr int threads = backend::Team<Space>::size;
  static constexpr int columns =
      std::max(KnotAxis::longest_block, threads* backend::Tuning<Space>::Smooth::cascade_lanes);
  static constexpr int lanes = columns / threads;
};

template <class T, int Lanes, int Layers>
struct KnotWindow {
  backend::Pack<T, Lanes> rows[taps][Layers];

  ISOKERN_INLINE void slide() {
    ISOKERN_FLATTEN
    for (int i = 0; i < (taps - 1) * Layers; ++i)
      rows[i / Layers][i % Layers] = rows[i / Layers + 1][i % Layers];
  }
};

/// Evaluates the splines of one level at a thread's pixels.
template <class T, int Lanes, int Layers>
class Interpolator {
 public:
  /// Pixels to the right of the image get some knots or other.
  ISOKERN_INLINE Interpolator(const Grid<T>& knots, int level, std::int64_t row,
                              std::int64_t first_column)
      : level_(level) {
    const std::int64_t column = backend::min(first_column >> level, knots.columns - taps);
    room_ = static_cast<int>(backend::min<std::int64_t>(knots.columns - taps - column, Lanes));
    next_ = knots.index(row >> level, column);
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes; ++lane) {
      const auto weights = spline_weights<T>(first_column + lane, level);
      ISOKERN_FLATTEN
      for (int tap = 0; tap < taps; ++tap) column_weights_[tap][lane] = weights[tap];
    }
  }

  ISOKERN_INLINE void start(const Grid<T>& knots) {
    ISOKERN_FLATTEN
    for (int tap = 0; tap < taps; ++tap) load(knots, tap);
  }

  /// Call it at each later row of the image that has a knot.
  ISOKERN_INLINE void advance(const Grid<T>& knots) {
    window_.slide();
    load(knots, taps - 1);
  }

  ISOKERN_INLINE T at(const backend::Pack<T, taps>& row_weights, int layer, int lane) const {
    T value = 0;
    ISOKERN_FLATTEN
    for (int tap = 0; tap < taps; ++tap)
      backend::add_product(value, row_weights[tap], window_.rows[tap][layer][lane]);
    return value;
  }

 private:
  ISOKERN_INLINE void load(const Grid<T>& knots, int slot) {
    ISOKERN_FLATTEN
    for (int layer = 0; layer < Layers; ++layer) {
      const T* from = knots.layers[layer] + next_;
      ISOKERN_SIMD
      for (int lane = 0; lane < Lanes; ++lane) {
        const int offset = Lanes == 1 ? 0 : backend::min(lane >> level_, room_);
        T value = 0;
        ISOKERN_FLATTEN
        for (int tap = 0; tap < taps; ++tap)
          backend::add_product(value, column_weights_[tap][lane], from[offset + tap]);
        window_.rows[slot][layer][lane] = value;
      }
    }
    next_ += knots.columns;
  }

  int level_;
  int room_;
  std::int64_t next_;
  backend::Pack<T, Lanes> column_weights_[taps];
  KnotWindow<T, Lanes, Layers> window_;
};

/// Sums a strip into the parts of one level's knots: down each column in registers, and then along
/// the rows in scratch memory. The whole team makes each call.
template <class Space, class T, int Layers>
class Collector {
  using Team = backend::Team<Space>;
  static constexpr int lanes = Strip<Space>::lanes;
  static constexpr int block = KnotAxis::longest_block;
  static constexpr int blocks = Strip<Space>::columns / block;

 public:
  static constexpr int held_rows = 4;

  /// The padding keeps threads that read at once in different banks.
  struct Scratch {
    T column_weights[taps][blocks][block + 1];
    T sums[held_rows][Layers][blocks][block + 1];
  };

  /// Weights are divided by the spacing, so that sums are means, and cannot overflow.
  ISOKERN_INLINE static backend::Pack<T, taps> weights_at(std::int64_t position, int level) {
    auto weights = spline_weights<T>(position, level);
    ISOKERN_FLATTEN
    for (int tap = 0; tap < taps; ++tap) weights[tap] *= backend::power_of_two<T>(-level);
    return weights;
  }

  ISOKERN_INLINE Collector(const Team& team, Scratch& scratch, const KnotAxis& down,
                           std::int64_t top, std::int64_t left)
      : team_(team),
        scratch_(scratch),
        axis_{0, down.level},
        next_row_((top >> down.block_bits) * down.parts_in_block()),
        first_part_(left / block * axis_.parts_in_block()) {
    for (int lane = 0; lane < lanes; ++lane) {
      const unsigned x = team.rank() * lanes + lane;
      const auto weights = weights_at(left + x, down.level);
      ISOKERN_FLATTEN
      for (int tap = 0; tap < taps; ++tap)
        scratch.column_weights[tap][x / block][x % block] = weights[tap];
    }
  }

  ISOKERN_INLINE void add(const backend::Pack<T, taps>& row_weights, int layer, int lane, T term) {
    ISOKERN_FLATTEN
    for (int tap = 0; tap < taps; ++tap)
      backend::add_product(window_.rows[tap][layer][lane], row_weights[tap], term);
  }

  /// Puts the first row of knots aside, once no more pixels touch it.
  ISOKERN_INLINE void retire() {
    ISOKERN_FLATTEN
    for (int layer = 0; layer < Layers; ++layer) {
      ISOKERN_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        const unsigned x = team_.rank() * lanes + lane;
        scratch_.sums[held_][layer][x / block][x % block] = window_.rows[0][layer][lane];
      }
    }
    ++held_;
    window_.slide();
    ISOKERN_FLATTEN
    for (auto& sums : window_.rows[taps - 1]) sums = {};
  }

  ISOKERN_INLINE bool is_full() const { return held_ == held_rows; }

  /// Sums the retired rows along each block.
  ISOKERN_INLINE void write(const Grid<T>& parts) {
    team_.barrier();
    const int in_block = axis_.parts_in_block();
    ISOKERN_NO_UNROLL
    for (int i = team_.rank(); i < held_rows * blocks * in_block; i += Team::size) {
      // A warp takes one knot of all its rows and blocks, so its threads' sums are equally long.
      const int row = i & (held_rows - 1);
      const int of_block = i / held_rows & (blocks - 1);
      const int knot = i / (held_rows * blocks);
      const std::int64_t column = first_part_ + of_block * in_block + knot;
      if (row < held_ && next_row_ + row < parts.rows && column < parts.columns)
        write_part(parts, parts.index(next_row_ + row, column), row, of_block, knot);
    }
    team_.barrier();
    next_row_ += held_;
    held_ = 0;
  }

 private:
  ISOKERN_INLINE void write_part(const Grid<T>& parts, std::int64_t index, int row, int of_block,
                                 int knot) const {
    const int first = backend::max(knot - (taps - 1), 0) << axis_.level;
    const int end = backend::min((knot + 1) << axis_.level, block);
    T sums[Layers] = {};
    // Knots are at least two pixels apart.
    for (int x = first; x < end; x += 2) {
      const T* weights = scratch_.column_weights[knot - (x >> axis_.level)][of_block] + x;
      ISOKERN_FLATTEN
      for (int layer = 0; layer < Layers; ++layer) {
        const T* terms = scratch_.sums[row][layer][of_block] + x;
        sums[layer] += backend::fused_multiply_add(weights[0], terms[0], weights[1] * terms[1]);
      }
    }
    ISOKERN_FLATTEN
    for (int layer = 0; layer < Layers; ++layer) parts.layers[layer][index] = sums[layer];
  }

  const Team& team_;
  Scratch& scratch_;
  KnotAxis axis_;
  std::int64_t next_row_;
  std::int64_t first_part_;
  int held_ = 0;
  KnotWindow<T, lanes, Layers> window_{};
};

}  // namespace isokern::detail::smooth::cascade
