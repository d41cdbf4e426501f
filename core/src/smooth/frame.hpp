// One frame's work, as the smoothing algorithms see it.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/math.hpp"
#include "isokern/smooth.hpp"

namespace isokern::detail {

/// Turned so that the image's rows lie together in memory. A map without data is not wanted.
template <class T>
struct Frame {
  Matrix<const T> image;
  Matrix<T> out;
  Matrix<T> radius;
  Matrix<T> norm;
  double counts;
  Edges edges;
  bool has_invalid;
  /// A power of two that keeps sums of image / norm finite.
  T scale;

  ISOKERN_INLINE bool contains(std::int64_t row, std::int64_t column) const {
    return row >= 0 && row < image.rows && column >= 0 && column < image.columns;
  }

  /// Whether the edge rule discards a box.
  ISOKERN_INLINE bool drops(std::int64_t row, std::int64_t column, std::int64_t half_width) const {
    return edges == Edges::drop && !(contains(row - half_width, column - half_width) &&
                                     contains(row + half_width, column + half_width));
  }

  /// Writes the norm map, and returns the scaled share of a pixel that each unit of weight takes.
  ISOKERN_INLINE T share_of(std::int64_t row, std::int64_t column, T pixel, T total_weight) const {
    const bool is_valid = !backend::is_nan(pixel);
    if (norm.data != nullptr) norm(row, column) = is_valid ? total_weight : pixel;
    return is_valid ? pixel * scale / (total_weight == 0 ? T{1} : total_weight) : T{0};
  }
};

/// The greatest half-width that fits a tile's halo.
inline constexpr int max_tiled_radius = 8;

/// Boxes up to max_tiled_radius, summed in scratch memory.
template <class Space, class T>
void smooth_in_tiles(const Space& exec, const Frame<T>& frame, const std::vector<float>& radii,
                     Workspace<Space>& workspace);

/// Boxes of any size, summed pixel by pixel.
template <class Space, class T>
void smooth_directly(const Space& exec, const Frame<T>& frame, const std::vector<float>& radii,
                     Workspace<Space>& workspace);

}  // namespace isokern::detail
