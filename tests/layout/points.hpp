// Points in every layout that the library takes.
#pragma once

#include "isokern/layout.hpp"
#include "tests/support/placed.hpp"

namespace test {

/// A View's placement, or with a width, an Aosoa that starts `placement.lead` values in.
struct PointLayout {
  Placement placement;
  int64_t width = 0;

  std::string name() const {
    return width == 0 ? placement.name : "aosoa " + std::to_string(width) + " " + placement.name;
  }
};

inline std::vector<PointLayout> point_layouts() {
  std::vector<PointLayout> layouts;
  for (const Placement& placement : placements) layouts.push_back({placement});
  for (const int64_t width : {1, 2, 4, 8, 16, 32, 64, 128, 256, 2048})
    layouts.push_back({right, width});
  layouts.push_back({placements[2], 8});
  return layouts;
}

template <class T, class Space = ExecutionSpace>
class TestPoints {
 public:
  TestPoints(const reference::Grid& grid, const PointLayout& layout)
      : size_(grid.rows),
        components_(static_cast<int>(grid.columns)),
        width_(layout.width),
        placed_(std::vector<T>(grid.values.begin(), grid.values.end()), arranged(layout)) {}

  template <class Action>
  auto visit(const Action& action) const {
    using Blocks = isokern::Aosoa<T, typename Space::memory_space>;
    if (width_ == 0) return action(placed_.matrix());
    return action(Blocks(typename Blocks::Storage(placed_.data(), storage_size()), size_,
                         components_, width_));
  }

  /// As an n x components array, whatever the layout.
  Placed<T> as_rows() const { return Placed<T>(values(), Extents{size_, components_}); }
  std::vector<T> values() const { return placed_.values(); }

 private:
  int64_t storage_size() const { return (size_ + width_ - 1) / width_ * width_ * components_; }

  Arrangement arranged(const PointLayout& layout) const {
    Arrangement arrangement(Extents{size_, components_}, layout.placement);
    if (width_ == 0) return arrangement;
    arrangement.span = arrangement.lead + storage_size() + 1;
    for (int64_t i = 0; i < size_; ++i) {
      for (int c = 0; c < components_; ++c) {
        arrangement.offsets[i * components_ + c] =
            arrangement.lead + (i / width_ * components_ + c) * width_ + i % width_;
      }
    }
    return arrangement;
  }

  int64_t size_;
  int components_;
  int64_t width_;
  Placed<T, Space> placed_;
};

/// The oracle of normalize.
inline reference::Grid normalized(reference::Grid points, isokern::Divisor divisor) {
  for (int64_t i = 0; i < points.rows; ++i) {
    double length = 0;
    for (int c = 0; c < points.columns; ++c) length = std::hypot(length, points(i, c));
    for (int c = 0; length > 0 && c < points.columns; ++c) {
      points(i, c) /= length;
      if (divisor == isokern::Divisor::squared_length) points(i, c) /= length;
    }
  }
  return points;
}

inline constexpr Tolerance few_roundings = Tolerance::ulp(8);

}  // namespace test
