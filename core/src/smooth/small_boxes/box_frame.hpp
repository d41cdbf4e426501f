// What the passes over small boxes share.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/detail/array.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::detail::smooth {

/// A pixel's box in 16 bits: its half-width, and how many valid pixels it holds. A dropped box
/// holds none, and so does that of an invalid pixel.
using Box = std::uint16_t;
constexpr int radius_bits = 4;
constexpr int invalid_radius = (1 << radius_bits) - 1;

ISOKERN_INLINE Box make_box(int radius, int count) {
  // Lanes past the image, which are never stored, may have a negative count.
  return static_cast<Box>(static_cast<unsigned>(count) << radius_bits | radius);
}
ISOKERN_INLINE int radius_of(int box) { return box & invalid_radius; }
ISOKERN_INLINE int count_of(int box) { return box >> radius_bits; }

template <class T>
struct BoxFrame {
  Matrix<const T> image;
  Matrix<T> out;
  Matrix<T> radius;
  Matrix<T> norm;
  double counts;
  Edges edges;
};

}  // namespace isokern::detail::smooth
