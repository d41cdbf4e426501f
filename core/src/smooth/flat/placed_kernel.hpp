// What a pixel does with the rectangles of a flat kernel, and how pixels are shared among teams.
#pragma once

#include <cstdint>
#include <type_traits>

#include "backends/kernel.hpp"
#include "core/src/smooth/planes/planes.hpp"

namespace isokern::detail::smooth {

/// A flat kernel around one pixel.
class PlacedKernel {
 public:
  ISOKERN_INLINE PlacedKernel(const Planes& planes, const ScaleTables& scales, int level,
                              std::int64_t row, std::int64_t column)
      : planes_(planes),
        level_(scales.levels[level]),
        rectangles_(scales.rectangles),
        row_(row),
        column_(column) {}

  ISOKERN_INLINE int peak() const { return level_.peak; }
  ISOKERN_INLINE bool fits() const {
    return planes_.holds(row_, column_, level_.first, level_.last);
  }

  /// The weighted sum of the cells that a summed-area table was made from.
  template <class Cell>
  ISOKERN_INLINE std::make_signed_t<Cell> sum(const Cell* table) const {
    Cell total = 0;
    for_each_corner<0>(
        [&](std::int64_t index, int weight) { total += static_cast<Cell>(weight) * table[index]; });
    return static_cast<std::make_signed_t<Cell>>(total);
  }

  /// The weight that lies inside the image.
  ISOKERN_INLINE int clipped_total() const {
    if (fits()) return level_.total;
    std::int64_t total = 0;
    for (int i = level_.begin; i < level_.end; ++i) {
      const Rectangle r = rectangles_[i];
      total += r.weight * (clip_row<0>(r.bottom) - clip_row<0>(r.above)) *
               (clip_column<0>(r.right) - clip_column<0>(r.before));
    }
    return static_cast<int>(total);
  }

  /// Calls mark(index, signed weight) at the cells whose running sums are this kernel.
  template <class Mark>
  ISOKERN_INLINE void mark_corners(const Mark& mark) const {
    for_each_corner<1>(mark);
  }

 private:
  template <int Shift>
  ISOKERN_INLINE std::int64_t clip_row(std::int64_t v) const {
    return backend::max<std::int64_t>(backend::min(row_ + v, planes_.rows - 1), -1) + Shift;
  }
  template <int Shift>
  ISOKERN_INLINE std::int64_t clip_column(std::int64_t u) const {
    return backend::max<std::int64_t>(backend::min(column_ + u, planes_.columns - 1), -1) + Shift;
  }

  /// Visits the corners, moved by Shift along both axes, that lie inside the image once the
  /// rectangles are clipped to it.
  template <int Shift, class Visit>
  ISOKERN_INLINE void for_each_corner(const Visit& visit) const {
    const std::int64_t columns = planes_.columns;
    if (planes_.holds(row_, column_, level_.first - 1 + Shift, level_.last + Shift)) {
      const std::int64_t centre = planes_.index(row_ + Shift, column_ + Shift);
      for (int i = level_.begin; i < level_.end; ++i) {
        const Rectangle r = rectangles_[i];
        const std::int64_t top = centre + r.above * columns;
        const std::int64_t bottom = centre + r.bottom * columns;
        const auto weight = static_cast<int>(r.weight);
        visit(top + r.before, weight);
        visit(top + r.right, -weight);
        visit(bottom + r.before, -weight);
        visit(bottom + r.right, weight);
      }
      return;
    }
    const auto visit_inside = [&](std::int64_t row, std::int64_t column, int weight) {
      if (planes_.holds(row, column, 0, 0)) visit(planes_.index(row, column), weight);
    };
    for (int i = level_.begin; i < level_.end; ++i) {
      const Rectangle r = rectangles_[i];
      const std::int64_t top = clip_row<Shift>(r.above);
      const std::int64_t bottom = clip_row<Shift>(r.bottom);
      const std::int64_t left = clip_column<Shift>(r.before);
      const std::int64_t right = clip_column<Shift>(r.right);
      const auto weight = static_cast<int>(r.weight);
      if (top == bottom) continue;
      visit_inside(top, left, weight);
      visit_inside(top, right, -weight);
      visit_inside(bottom, left, -weight);
      visit_inside(bottom, right, weight);
    }
  }

  const Planes& planes_;
  Level level_;
  const Rectangle* rectangles_;
  std::int64_t row_;
  std::int64_t column_;
};

/// Blocks of pixels, one to a team: all of them, or with a stride of 2 one colour of four.
struct Blocks {
  std::int64_t height;
  std::int64_t width;
  int stride = 1;
  int colour = 0;

  ISOKERN_INLINE std::int64_t across(const Planes& planes) const {
    return backend::divide_up(planes.columns, width * stride);
  }
  std::int64_t count(const Planes& planes) const {
    return backend::divide_up(planes.rows, height * stride) * across(planes);
  }
};

/// Calls work(team, row, column, memory) for each pixel. A thread's pixels lie near each other, and
/// `memory`, an int that starts at -1, goes from one to the next.
template <class Space, class Work>
struct EachInBlock {
  using Team = backend::Team<Space>;
  Blocks blocks;
  Work work;
  std::int64_t first_team = 0;

  ISOKERN_INLINE void operator()(const Team& team) const {
    constexpr int warp = backend::Tuning<Space>::warp_size;
    const Planes& planes = work.planes;
    const std::int64_t block = first_team + team.index();
    const std::int64_t across = blocks.across(planes);
    const std::int64_t top = (block / across * blocks.stride + blocks.colour / 2) * blocks.height;
    const std::int64_t left = (block % across * blocks.stride + blocks.colour % 2) * blocks.width;
    const std::int64_t bottom = backend::min(top + blocks.height, planes.rows);
    const std::int64_t right = backend::min(left + blocks.width, planes.columns);
    int memory = -1;
    for (std::int64_t row = top + team.rank() / warp; row < bottom; row += Team::size / warp) {
      for (std::int64_t column = left + team.rank() % warp; column < right; column += warp) {
        work(team, row, column, memory);
      }
    }
  }
};

/// What every step over flat kernels knows.
struct FlatStep {
  Planes planes;
  ScaleTables scales;
  bool drops;

  template <class Space>
  explicit FlatStep(const SmoothJob<Space>& job)
      : planes(job.planes), scales(job.scales.tables()), drops(job.options.edges == Edges::drop) {}

  ISOKERN_INLINE PlacedKernel kernel(int level, std::int64_t row, std::int64_t column) const {
    return {planes, scales, level, row, column};
  }
};

template <class Space>
Blocks usual_blocks() {
  return {64, backend::Tuning<Space>::Smooth::block_columns};
}

template <class Space, class Work>
void for_each_pixel(const SmoothJob<Space>& job, const char* label, const Work& work, int round = 0,
                    int rounds = 1, const Blocks& blocks = usual_blocks<Space>()) {
  job.progress.launch(label, blocks.count(job.planes), EachInBlock<Space, Work>{blocks, work},
                      round, rounds);
}

}  // namespace isokern::detail::smooth
