// The passes between the caller's arrays and the planes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/src/smooth/frame.hpp"
#include "core/src/smooth/planes/planes.hpp"

namespace isokern::detail::smooth {

struct LoadedImage {
  ValueRange range;
  float greatest_radius = 0;
  int has_invalid = 0;
  int has_fault = 0;
  int has_unexposed_counts = 0;

  ISOKERN_INLINE void join(const LoadedImage& other) {
    range.join(other.range);
    has_unexposed_counts |= other.has_unexposed_counts;
    greatest_radius = backend::max(greatest_radius, other.greatest_radius);
    has_invalid |= other.has_invalid;
    has_fault |= other.has_fault;
  }
};

template <class Space, class T>
struct Pixels {
  const Space& exec;
  Frame<T> frame;
  Planes planes;

  /// Copies the image, and opens the levels of its valid pixels. Writes to no output.
  LoadedImage load_image() const;

  /// The exact sum over the pixels that only lack exposure.
  double unexposed_counts() const;

  /// Throws an Error that names the first bad value of the inputs.
  [[noreturn]] void fail_at_first_fault() const;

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
