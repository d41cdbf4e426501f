#include "core/src/smooth/scales.hpp"

#include <algorithm>
#include <cmath>

#include "backends/kernel.hpp"
#include "backends/runtime/buffer.hpp"
#include "core/src/common/divide_workspace.hpp"

namespace isokern::detail::smooth {
namespace {

/// How many of a subsampled tophat's samples fall inside a cell.
int samples_inside(const Stencil& stencil, int u, int v) {
  return static_cast<int>(
      std::lround(stencil.weight(u, v) * Stencil::samples_per_side * Stencil::samples_per_side));
}

/// The last cell of the run of equal weights that starts at u.
int end_of_run(const Stencil& stencil, int u, int v) {
  const int weight = samples_inside(stencil, u, v);
  while (u < stencil.last && samples_inside(stencil, u + 1, v) == weight) ++u;
  return u;
}

/// A tophat without subsampling has one run in a row, and that ends near the end of the one above.
void append_disc(const Stencil& stencil, std::vector<Rectangle>& rectangles) {
  const std::size_t first = rectangles.size();
  int right = 0;
  for (int v = stencil.first; v <= stencil.last; ++v) {
    while (stencil.weight(right + 1, v) > 0) ++right;
    while (right > 0 && stencil.weight(right, v) == 0) --right;
    if (stencil.weight(right, v) == 0) continue;
    const int left = stencil.sampling == Sampling::ciao ? 1 - right : -right;
    const Rectangle run{v - 1, v, std::max(left, stencil.first) - 1, std::min(right, stencil.last),
                        1};
    if (rectangles.size() == first || rectangles.back().before != run.before ||
        rectangles.back().right != run.right)
      rectangles.push_back(run);
    rectangles.back().bottom = v;
  }
}

/// Cuts each row into runs, and joins a run to its like in the row above.
void append_rectangles(const Stencil& stencil, std::vector<Rectangle>& rectangles) {
  if (stencil.kernel == SmoothKernel::box) {
    rectangles.push_back({stencil.first - 1, stencil.last, stencil.first - 1, stencil.last, 1});
    return;
  }
  if (!stencil.is_subsampled()) return append_disc(stencil, rectangles);
  std::vector<std::size_t> above;
  for (int v = stencil.first; v <= stencil.last; ++v) {
    std::vector<std::size_t> here;
    for (int u = stencil.first; u <= stencil.last;) {
      const Rectangle run{v - 1, v, u - 1, end_of_run(stencil, u, v),
                          samples_inside(stencil, u, v)};
      u = static_cast<int>(run.right) + 1;
      if (run.weight == 0) continue;
      const auto like = std::find_if(above.begin(), above.end(), [&](std::size_t index) {
        const Rectangle& other = rectangles[index];
        return other.before == run.before && other.right == run.right && other.weight == run.weight;
      });
      here.push_back(like == above.end() ? rectangles.size() : *like);
      if (like == above.end()) rectangles.push_back(run);
      rectangles[here.back()].bottom = v;
    }
    above = std::move(here);
  }
}

Level make_level(const Stencil& stencil, std::vector<Rectangle>& rectangles) {
  Level level{};
  level.first = stencil.first;
  level.last = stencil.last;
  level.radius = stencil.radius;
  level.begin = static_cast<int>(rectangles.size());
  if (is_flat(stencil.kernel)) append_rectangles(stencil, rectangles);
  level.end = static_cast<int>(rectangles.size());
  for (int i = level.begin; i < level.end; ++i) {
    const Rectangle& r = rectangles[i];
    level.total += static_cast<int>((r.bottom - r.above) * (r.right - r.before) * r.weight);
    level.peak = std::max(level.peak, static_cast<int>(r.weight));
  }
  return level;
}

/// Subsampled cells grow too, but scaling by a peak that has also grown can undo that.
bool is_nested(const Stencil& inner, const Stencil& outer) {
  if (inner.kernel == SmoothKernel::box || !inner.is_subsampled()) return true;
  return inner.kernel == SmoothKernel::tophat && outer.is_subsampled() &&
         inner.peak() == outer.peak();
}

}  // namespace

template <class Space>
void Scales<Space>::assign(const Space& exec, const std::vector<float>& radii) {
  if (radii == radii_) return;
  radii_.clear();
  levels_.clear();
  greatest_total_ = greatest_peak_ = 1;
  std::vector<Rectangle> rectangles;
  for (const float radius : radii) {
    levels_.push_back(make_level(Stencil::of(kernel_, sampling_, radius), rectangles));
    greatest_total_ = std::max(greatest_total_, levels_.back().total);
    greatest_peak_ = std::max(greatest_peak_, levels_.back().peak);
  }
  for (int level = size() - 1; level >= 0; --level) {
    const bool goes_on = level + 1 < size() && is_nested(stencil(level), stencil(level + 1));
    levels_[level].nested_until = goes_on ? levels_[level + 1].nested_until : level;
  }
  total_weights_.assign(levels_.size(), 0);

  auto level_table = unplaced<Level>(1, size());
  auto rectangle_table = unplaced<Rectangle>(1, static_cast<std::int64_t>(rectangles.size()));
  divide_workspace(exec, memory_, level_table, rectangle_table);
  backend::Transfer<Space>::to_device(exec, level_table.data, levels_);
  backend::Transfer<Space>::to_device(exec, rectangle_table.data, rectangles);
  tables_ = {level_table.data, rectangle_table.data, size()};
  radii_ = radii;
}

template <class Space>
double Scales<Space>::total_weight(int level) {
  double& total = total_weights_[level];
  if (total > 0) return total;
  const Stencil cells = stencil(level);
  const bool is_separable = cells.is_separable;
  for (int v = cells.first; v <= cells.last; ++v) {
    double row = is_separable ? cells.factor(v) : 0;
    for (int u = cells.first; u <= cells.last && !is_separable; ++u) row += cells.weight(u, v);
    total += row;
  }
  if (is_separable) total *= total;
  return total;
}

#define ISOKERN_INSTANTIATE(Space) template class Scales<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth
