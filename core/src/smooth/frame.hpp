// The caller's arrays for one frame.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail::smooth {

template <class... Arrays>
int count_given(const Arrays&... arrays) {
  return ((arrays.data != nullptr ? 1 : 0) + ...);
}

/// An array without data was not given.
template <class T>
struct Frame {
  Matrix<const T> image;
  Matrix<const std::uint8_t> mask;
  Matrix<const T> exposure;
  Matrix<const T> given_radius;
  Matrix<const T> background;
  Matrix<T> out;
  Matrix<T> radius;
  Matrix<T> norm;
  Matrix<T> sum;
  Matrix<T> error;

  /// How many arrays were given, which lets a schedule see that it knows them all.
  int count() const {
    return count_given(image, mask, exposure, given_radius, background, out, radius, norm, sum,
                       error);
  }

  Frame transposed() const {
    return {image.transposed(),        mask.transposed(),       exposure.transposed(),
            given_radius.transposed(), background.transposed(), out.transposed(),
            radius.transposed(),       norm.transposed(),       sum.transposed(),
            error.transposed()};
  }
};

}  // namespace isokern::detail::smooth
