// Boxes of any size, a thread to a pixel. The cost grows with the square of the radius.
#include <cstdint>

#include "backends/launch.hpp"
#include "core/src/primitives/divide_workspace.hpp"
#include "core/src/smooth/frame.hpp"

namespace isokern::detail {
namespace {

template <class T>
struct Direct {
  Frame<T> frame;
  float least_radius;
  float greatest_radius;
  /// Each pixel's half-width, and 1 over the valid pixels in its box, or 0 if it has no box.
  Matrix<int> half_widths;
  Matrix<double> weights;
  Matrix<double> shares;

  /// Calls visit(row, column) for the pixels whose distance along either axis is at most `outer`,
  /// and along some axis more than `inner`.
  template <class Visit>
  ISOKERN_INLINE void for_each_between(std::int64_t row, std::int64_t column, int inner, int outer,
                                       const Visit& visit) const {
    const std::int64_t last_row = backend::min(row + outer, frame.image.rows - 1);
    const std::int64_t last_column = backend::min(column + outer, frame.image.columns - 1);
    for (auto y = backend::max<std::int64_t>(row - outer, 0); y <= last_row; ++y) {
      const bool has_hole = y >= row - inner && y <= row + inner;
      for (auto x = backend::max<std::int64_t>(column - outer, 0); x <= last_column; ++x) {
        if (has_hole && x >= column - inner && x <= column + inner) {
          x = column + inner;
        } else {
          visit(y, x);
        }
      }
    }
  }
};

template <class T>
struct ChooseRadius : Direct<T> {
  ISOKERN_INLINE void operator()(std::int64_t pixel) const {
    const Frame<T>& f = this->frame;
    const std::int64_t row = pixel / f.image.columns;
    const std::int64_t column = pixel % f.image.columns;
    const bool is_valid = !backend::is_nan(f.image(row, column));
    double sum = 0;
    double valid = 0;
    int half_width = -1;
    float radius = 0;
    for (int step = 0; is_valid && radius < this->greatest_radius; ++step) {
      radius = backend::min(this->least_radius + static_cast<float>(step), this->greatest_radius);
      this->for_each_between(row, column, half_width, static_cast<int>(radius),
                             [&](std::int64_t y, std::int64_t x) {
                               const T value = f.image(y, x);
                               sum += backend::is_nan(value) ? 0 : value;
                               valid += backend::is_nan(value) ? 0 : 1;
                             });
      half_width = static_cast<int>(radius);
      if (sum >= f.counts && !f.drops(row, column, half_width)) break;
    }
    this->half_widths(row, column) = half_width;
    this->weights(row, column) = is_valid && !f.drops(row, column, half_width) ? 1 / valid : 0;
    if (f.radius.data != nullptr)
      f.radius(row, column) = is_valid ? radius : backend::not_a_number<T>;
  }
};

template <class T>
struct GatherNorm : Direct<T> {
  ISOKERN_INLINE void operator()(std::int64_t pixel) const {
    const Frame<T>& f = this->frame;
    const std::int64_t row = pixel / f.image.columns;
    const std::int64_t column = pixel % f.image.columns;
    double norm = 0;
    this->for_each_between(row, column, -1, static_cast<int>(this->greatest_radius),
                           [&](std::int64_t y, std::int64_t x) {
                             const std::int64_t distance =
                                 backend::max(backend::max(y - row, row - y),
                                              backend::max(x - column, column - x));
                             if (distance <= this->half_widths(y, x)) norm += this->weights(y, x);
                           });
    this->shares(row, column) = f.share_of(row, column, f.image(row, column), static_cast<T>(norm));
  }
};

template <class T>
struct GatherMean : Direct<T> {
  ISOKERN_INLINE void operator()(std::int64_t pixel) const {
    const Frame<T>& f = this->frame;
    const std::int64_t row = pixel / f.image.columns;
    const std::int64_t column = pixel % f.image.columns;
    const int half_width = this->half_widths(row, column);
    double sum = 0;
    this->for_each_between(row, column, -1, half_width,
                           [&](std::int64_t y, std::int64_t x) { sum += this->shares(y, x); });
    f.out(row, column) = half_width < 0
                             ? backend::not_a_number<T>
                             : static_cast<T>(sum * this->weights(row, column) / f.scale);
  }
};

}  // namespace

template <class Space, class T>
void smooth_directly(const Space& exec, const Frame<T>& frame, const std::vector<float>& radii,
                     Workspace<Space>& workspace) {
  const std::int64_t rows = frame.image.rows;
  const std::int64_t columns = frame.image.columns;
  Direct<T> direct{frame,
                   radii.front(),
                   radii.back(),
                   {nullptr, rows, columns, columns, 1},
                   {nullptr, rows, columns, columns, 1},
                   {nullptr, rows, columns, columns, 1}};
  divide_workspace(exec, workspace, direct.half_widths, direct.weights, direct.shares);
  backend::for_each(exec, "isokern::smooth::choose_radius", rows * columns,
                    ChooseRadius<T>{direct});
  backend::for_each(exec, "isokern::smooth::gather_norm", rows * columns, GatherNorm<T>{direct});
  backend::for_each(exec, "isokern::smooth::gather_mean", rows * columns, GatherMean<T>{direct});
}

#define ISOKERN_INSTANTIATE(Space, T)                                                     \
  template void smooth_directly(const Space&, const Frame<T>&, const std::vector<float>&, \
                                Workspace<Space>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail
