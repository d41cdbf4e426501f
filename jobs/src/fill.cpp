// Solves Laplace's equation within the holes, from coarse grids to fine ones.
#include "jobs/src/fill.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <queue>

namespace isokern::jobs {
namespace {

template <class T>
struct HoledImage {
  std::vector<T>& pixels;
  std::int64_t columns;
  /// Rising.
  std::vector<std::int64_t> holes;

  std::int64_t rows() const { return static_cast<std::int64_t>(pixels.size()) / columns; }
  std::int64_t coarse_columns() const { return (columns + 1) / 2; }
  std::int64_t coarse_index(std::int64_t pixel) const {
    return pixel / columns / 2 * coarse_columns() + pixel % columns / 2;
  }

  /// Over those that lie in the image and are not NaN.
  T mean_at(const std::array<std::array<std::int64_t, 2>, 4>& places) const {
    double quarters = 0;
    int count = 0;
    for (const auto& [row, column] : places) {
      const std::int64_t index = row * columns + column;
      const bool is_inside = row >= 0 && column >= 0 && column < columns &&
                             index < static_cast<std::int64_t>(pixels.size());
      if (!is_inside || std::isnan(pixels[index])) continue;
      quarters += pixels[index] / 4.0;
      ++count;
    }
    return count > 0 ? static_cast<T>(quarters / count * 4) : std::numeric_limits<T>::quiet_NaN();
  }

  void fill() {
    if (holes.empty()) return;
    start_from_coarser();
    // The coarser grid has settled all but the last few pixels of distance.
    constexpr int sweeps = 32;
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (const std::int64_t hole : holes) {
        const std::int64_t y = hole / columns;
        const std::int64_t x = hole - y * columns;
        const T mean = mean_at({{{y - 1, x}, {y + 1, x}, {y, x - 1}, {y, x + 1}}});
        if (!std::isnan(mean)) pixels[hole] = mean;
      }
      // Going back and forth favours no side.
      std::reverse(holes.begin(), holes.end());
    }
  }

  void start_from_coarser() {
    std::vector<T> means;
    for (std::int64_t y = 0; y < rows(); y += 2) {
      for (std::int64_t x = 0; x < columns; x += 2)
        means.push_back(mean_at({{{y, x}, {y, x + 1}, {y + 1, x}, {y + 1, x + 1}}}));
    }
    HoledImage coarse{means, coarse_columns(), {}};
    for (const std::int64_t hole : holes) {
      if (std::isnan(means[coarse_index(hole)])) coarse.holes.push_back(coarse_index(hole));
    }
    std::sort(coarse.holes.begin(), coarse.holes.end());
    coarse.holes.erase(std::unique(coarse.holes.begin(), coarse.holes.end()), coarse.holes.end());
    coarse.fill();
    for (const std::int64_t hole : holes) pixels[hole] = means[coarse_index(hole)];
  }
};

/// The first and the last place in a row or column that is not NaN.
struct Known {
  std::int64_t first = std::numeric_limits<std::int64_t>::max();
  std::int64_t last = -1;

  void note(std::int64_t place) { *this = {std::min(first, place), place}; }
  bool surrounds(std::int64_t place) const { return first < place && place < last; }
};

/// Flags the NaN pixels that others join to the image's edge.
template <class T>
std::vector<bool> open_to_edge(const std::vector<T>& pixels, std::int64_t rows,
                               std::int64_t columns) {
  std::vector<bool> is_open(pixels.size());
  std::queue<std::int64_t> reached;
  const auto reach = [&](std::int64_t y, std::int64_t x) {
    if (y < 0 || y >= rows || x < 0 || x >= columns) return;
    const std::int64_t pixel = y * columns + x;
    if (is_open[pixel] || !std::isnan(pixels[pixel])) return;
    is_open[pixel] = true;
    reached.push(pixel);
  };
  for (std::int64_t along = 0; along < std::max(rows, columns); ++along) {
    for (const std::int64_t y : {std::int64_t{0}, rows - 1}) reach(y, along);
    for (const std::int64_t x : {std::int64_t{0}, columns - 1}) reach(along, x);
  }
  for (; !reached.empty(); reached.pop()) {
    const std::int64_t y = reached.front() / columns;
    const std::int64_t x = reached.front() % columns;
    for (const int step : {-1, 1}) {
      reach(y + step, x);
      reach(y, x + step);
    }
  }
  return is_open;
}

}  // namespace

template <class T>
std::int64_t fill_holes(std::vector<T>& pixels, std::int64_t columns,
                        const std::vector<std::uint8_t>& masked) {
  if (pixels.empty()) return 0;
  HoledImage<T> image{pixels, columns, {}};
  std::vector<Known> in_row(image.rows());
  std::vector<Known> in_column(columns);
  const auto size = static_cast<std::int64_t>(pixels.size());
  for (std::int64_t i = 0; i < size; ++i) {
    if (std::isnan(pixels[i])) continue;
    in_row[i / columns].note(i % columns);
    in_column[i % columns].note(i / columns);
  }
  const std::vector<bool> is_open = open_to_edge(pixels, image.rows(), columns);
  for (std::int64_t i = 0; i < size; ++i) {
    if (!std::isnan(pixels[i])) continue;
    const bool is_between =
        in_row[i / columns].surrounds(i % columns) || in_column[i % columns].surrounds(i / columns);
    if (!is_open[i] || (is_between && !masked.empty() && masked[i] != 0)) image.holes.push_back(i);
  }
  image.fill();
  return static_cast<std::int64_t>(image.holes.size());
}

template std::int64_t fill_holes(std::vector<float>&, std::int64_t,
                                 const std::vector<std::uint8_t>&);
template std::int64_t fill_holes(std::vector<double>&, std::int64_t,
                                 const std::vector<std::uint8_t>&);

}  // namespace isokern::jobs
