// The pass that gives each pixel its small box.
#pragma once

#include <vector>

#include "core/src/smooth/small_boxes/box_frame.hpp"
#include "core/src/smooth/small_boxes/growing_boxes.hpp"

namespace isokern::detail::smooth {

/// For each half-width the least radius that has it, or 0 if none does.
struct BoxRadii {
  float radius[max_tiled_radius + 1] = {};
  float last_radius;
  int last;

  explicit BoxRadii(const std::vector<float>& radii)
      : last_radius(radii.back()), last(static_cast<int>(radii.back())) {
    for (auto it = radii.rbegin(); it != radii.rend(); ++it) radius[static_cast<int>(*it)] = *it;
  }
};

template <class Space, class T>
struct ChooseBoxes {
  using Scratch = typename Tile<Space>::template Patch<double>;
  static constexpr int registers = 80;
  static constexpr int lanes = Tile<Space>::lanes;

  BoxFrame<T> frame;
  BoxRadii scales;
  Matrix<Box> boxes;

  /// The least radius at which each box holds enough counts, or 0.
  using Radii = backend::Pack<float, lanes>[strip_rows];

  ISOKERN_INLINE void search(const Scratch& patch, int row, int column, Radii& radii) const {
    GrowingBoxes<Space, double> growing(patch, row, column);
    const double counts = frame.counts;
    growing.grow([&](auto half_width) {
      const float radius = scales.radius[half_width.value];
      if (radius == 0) return true;
      backend::Pack<int, lanes> is_short{};
      ISOKERN_UNROLL
      for (int j = 0; j < strip_rows; ++j) {
        // Two loops, since GCC does not vectorise a test of floats and doubles together.
        backend::Pack<float, lanes> enough;
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane)
          enough[lane] = growing.sum(half_width, j, lane) >= counts ? radius : 0;
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) {
          const float chosen = radii[j][lane] == 0 ? enough[lane] : radii[j][lane];
          radii[j][lane] = chosen;
          is_short[lane] |= chosen == 0 ? 1 : 0;
        }
      }
      return half_width.value < scales.last && backend::any_lane(is_short);
    });
  }

  template <bool IsInterior>
  ISOKERN_INLINE void record(const Tile<Space>& tile, int row, int column,
                             const Radii& radii) const {
    const bool drops = !IsInterior && frame.edges == Edges::drop;
    const float last_radius = scales.last_radius;
    const int last = scales.last;
    tile.for_each_row(row, [&](int j) {
      backend::Pack<Box, lanes> chosen;
      backend::Pack<T, lanes> taken;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        const float radius = radii[j][lane] == 0 ? last_radius : radii[j][lane];
        const auto half_width = static_cast<int>(radius);
        const int whole_area = (2 * half_width + 1) * (2 * half_width + 1);
        const int area = IsInterior ? whole_area : tile.area(row + j, column + lane, half_width);
        const bool is_dropped = drops & (area < whole_area);
        chosen[lane] = make_box(is_dropped ? last : half_width, is_dropped ? 0 : area);
        taken[lane] = is_dropped ? last_radius : radius;
      }
      tile.write(boxes, row, column, j, chosen);
      if (frame.radius.data != nullptr) tile.write(frame.radius, row, column, j, taken);
    });
  }

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& patch) const {
    const Tile<Space> tile(team, frame.image);
    tile.load(patch, frame.image,
              [](T pixel) { return double{backend::is_nan(pixel) ? 0 : pixel}; });
    team.barrier();
    tile.for_each_strip([&](int row, int column) {
      Radii radii = {};
      search(patch, row, column, radii);
      if (tile.is_interior()) {
        record<true>(tile, row, column, radii);
      } else {
        record<false>(tile, row, column, radii);
      }
    });
  }
};

}  // namespace isokern::detail::smooth
