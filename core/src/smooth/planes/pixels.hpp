// The passes between the caller's arrays and the planes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/src/smooth/inputs.hpp"
#include "core/src/smooth/planes/planes.hpp"

namespace isokern::detail::smooth {

struct LoadedImage {
  ValueRange range;
  InputSurvey inputs;

  ISOKERN_INLINE void join(const LoadedImage& other) {
    range.join(other.range);
    inputs.join(other.inputs);
  }
};

template <class Space, class T>
struct Pixels {
  const Space& exec;
  Frame<T> frame;
  Planes planes;

  /// Copies the image, and opens the levels of its valid pixels. Writes to no output.
  LoadedImage load_image() const;

  /// values = source * scale.
  ValueRange load(const Matrix<const T>& source, double scale) const;

  /// Writes the norm map from `values`, and then values = image * scale / norm.
  ValueRange divide_by_norm(double scale) const;

  /// map = results / scale.
  void store(const Matrix<T>& map, double scale) const;

  /// out = out / (results / scale).
  void divide_out(double scale) const;

  /// Writes the radius map, and the norm map too if that is 1.
  void store_maps(const ScaleTables& scales, bool norm_is_one) const;
};

/// Turns a given radius map into levels.
template <class Space, class T>
struct GivenRadii {
  const Space& exec;
  Matrix<const T> map;
  Planes planes;
  SmoothKernel kernel;
  Sampling sampling;

  /// One radius for each kernel that the valid pixels take, rising, unless there are over `limit`.
  std::optional<std::vector<float>> distinct(int limit) const;

  void assign_levels(const ScaleTables& scales) const;

  /// For direct_sums.
  void copy_to_spare() const;
};

}  // namespace isokern::detail::smooth
