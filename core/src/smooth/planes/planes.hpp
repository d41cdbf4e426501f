// The working copies of a frame. They are dense and double whatever the image is, so each way of
// summing under kernels is compiled once.
#pragma once

#include <cmath>
#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/common/progress.hpp"
#include "core/src/smooth/scales.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail::smooth {

/// The level of a pixel that is left out, and of one that has yet to choose.
inline constexpr std::int16_t invalid_level = -1;
inline constexpr std::int16_t open_level = backend::largest<std::int16_t>;

struct Planes {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  /// What is summed, with 0 for invalid pixels. In between, the norm.
  double* values = nullptr;
  double* results = nullptr;
  std::int16_t* levels = nullptr;
  /// For the use of whichever KernelSums is at work: 8 and 4 bytes a pixel, and a little more.
  double* spare = nullptr;
  std::uint32_t* weights = nullptr;
  void* margin = nullptr;

  ISOKERN_INLINE std::int64_t index(std::int64_t row, std::int64_t column) const {
    return row * columns + column;
  }

  /// Whether the image holds the offsets from `first` to `last` around a pixel.
  ISOKERN_INLINE bool holds(std::int64_t row, std::int64_t column, int first, int last) const {
    return row + first >= 0 && column + first >= 0 && row + last < rows && column + last < columns;
  }

  template <class Cell>
  Matrix<Cell> as(double* plane) const {
    return {reinterpret_cast<Cell*>(plane), rows, columns, columns, 1};
  }
};

/// The magnitudes in Planes::values.
struct ValueRange {
  double positive = 0;
  double negative = 0;
  /// The least that is not 0.
  double least = backend::infinity<double>;
  /// The largest distance from a whole number.
  double fraction = 0;

  ISOKERN_INLINE void note(double value) {
    join({value, -value, value == 0 ? least : std::fabs(value),
          std::fabs(value - std::rint(value))});
  }
  ISOKERN_INLINE void join(const ValueRange& other) {
    positive = backend::max(positive, other.positive);
    negative = backend::max(negative, other.negative);
    least = backend::min(least, other.least);
    fraction = backend::max(fraction, other.fraction);
  }
  double largest() const { return backend::max(positive, negative); }
};

template <class Space>
struct SmoothJob {
  const Space& exec;
  const SmoothOptions& options;
  Planes planes;
  Scales<Space>& scales;
  Progress<Space>& progress;
  bool has_invalid;
  /// Bits of each value that the results' type can use.
  int precision;
};

/// One way of summing under each pixel's kernel.
class KernelSums {
 public:
  KernelSums() = default;
  KernelSums(const KernelSums&) = delete;
  KernelSums& operator=(const KernelSums&) = delete;
  virtual ~KernelSums() = default;

  /// results = the sum of the values under each kernel.
  virtual void sum(const ValueRange& range) = 0;
  /// Finds the weight of each kernel's valid pixels. It lasts until the next sum or mean.
  virtual void weigh() = 0;
  /// values = the norm, which is what all kernels put on a pixel when each has weight 1.
  virtual void spread() = 0;
  /// results = the weighted mean of the values under each kernel.
  virtual void mean(const ValueRange& range) = 0;
};

}  // namespace isokern::detail::smooth
