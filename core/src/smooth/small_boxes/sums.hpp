// The passes that sum over each pixel's small box.
#pragma once

#include <cstdint>

#include "core/src/smooth/small_boxes/box_frame.hpp"
#include "core/src/smooth/small_boxes/growing_boxes.hpp"

namespace isokern::detail::smooth {

/// Calls use(row, column, j, boxes, sums of the patch over them) for each row of each strip.
template <class Value, class Space, class Patch, class Use>
ISOKERN_INLINE void sum_over_boxes(const Tile<Space>& tile, const Patch& patch,
                                   const Matrix<Box>& boxes, const Use& use) {
  constexpr int lanes = Tile<Space>::lanes;
  tile.for_each_strip([&](int row, int column) {
    backend::Pack<int, lanes> chosen[strip_rows] = {};
    backend::Pack<int, lanes> widest_in_lane{};
    tile.for_each_row(row, [&](int j) {
      const auto read = tile.read(boxes, row, column, j);
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        const int box = read[lane];
        chosen[j][lane] = box;
        widest_in_lane[lane] =
            backend::max(widest_in_lane[lane], count_of(box) > 0 ? radius_of(box) : 0);
      }
    });
    int widest = 0;
    for (int lane = 0; lane < lanes; ++lane) widest = backend::max(widest, widest_in_lane[lane]);

    backend::Pack<Value, lanes> totals[strip_rows] = {};
    GrowingBoxes<Space, Value> growing(patch, row, column);
    growing.grow([&](auto radius) {
      ISOKERN_UNROLL
      for (int j = 0; j < strip_rows; ++j) {
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) {
          const Value sum = growing.sum(radius, j, lane);
          totals[j][lane] = radius_of(chosen[j][lane]) == radius.value ? sum : totals[j][lane];
        }
      }
      return radius.value < widest;
    });
    tile.for_each_row(row, [&](int j) { use(row, column, j, chosen[j], totals[j]); });
  });
}

/// Corrects the boxes of an image that has invalid pixels.
template <class Space, class T>
struct CountValid {
  using Scratch = typename Tile<Space>::template Patch<float>;
  static constexpr int lanes = Tile<Space>::lanes;

  BoxFrame<T> frame;
  Matrix<Box> boxes;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& patch) const {
    const Tile<Space> tile(team, frame.image);
    tile.read_patch(frame.image, [&](int row, int column, const auto& run) {
      for (int lane = 0; lane < Tile<Space>::patch_run; ++lane) {
        const bool is_valid = tile.contains(row, column + lane) && !backend::is_nan(run[lane]);
        patch.at[halo + row][halo + column + lane] = is_valid ? 1 : 0;
      }
    });
    team.barrier();
    sum_over_boxes<float>(
        tile, patch, boxes, [&](int row, int column, int j, const auto& chosen, const auto& valid) {
          for (int lane = 0; lane < lanes && column + lane < tile.columns; ++lane) {
            const std::int64_t y = tile.top + row + j;
            const std::int64_t x = tile.left + column + lane;
            if (patch.at[halo + row + j][halo + column + lane] == 0) {
              boxes(y, x) = make_box(invalid_radius, 0);
              if (frame.radius.data != nullptr) frame.radius(y, x) = backend::not_a_number<T>;
            } else if (count_of(chosen[lane]) > 0) {
              boxes(y, x) = make_box(radius_of(chosen[lane]), static_cast<int>(valid[lane]));
            }
          }
        });
  }
};

template <class Space, class T>
struct Average {
  using Scratch = typename Tile<Space>::template Patch<T>;
  static constexpr int lanes = Tile<Space>::lanes;

  BoxFrame<T> frame;
  Matrix<Box> boxes;
  Matrix<T> shares;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& patch) const {
    const Tile<Space> tile(team, shares);
    tile.load(patch, shares, [](T share) { return share; });
    team.barrier();
    sum_over_boxes<T>(tile, patch, boxes,
                      [&](int row, int column, int j, const auto& chosen, const auto& totals) {
                        backend::Pack<T, lanes> means;
                        ISOKERN_SIMD
                        for (int lane = 0; lane < lanes; ++lane) {
                          const int box = chosen[lane];
                          const T without_box =
                              radius_of(box) == invalid_radius ? backend::not_a_number<T> : T{0};
                          const T mean =
                              totals[lane] / static_cast<T>(backend::max(count_of(box), 1));
                          means[lane] = count_of(box) > 0 ? mean : without_box;
                        }
                        tile.write(frame.out, row, column, j, means);
                      });
  }
};

}  // namespace isokern::detail::smooth
