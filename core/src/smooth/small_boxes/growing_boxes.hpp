// Box sums over a patch in scratch memory.
#pragma once

#include "core/src/smooth/small_boxes/tiles.hpp"

namespace isokern::detail::smooth {

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

/// The boxes around a strip's pixels, growing a ring at a time. Nothing is ever subtracted, so a
/// bright pixel disturbs no box but those that hold it, and a box of zeros sums to zero.
template <class Space, class Value>
class GrowingBoxes {
 public:
  static constexpr int lanes = Tile<Space>::lanes;
  using Pack = backend::Pack<Value, lanes>;
  using Patch = typename Tile<Space>::template Patch<Value>;

  ISOKERN_INLINE GrowingBoxes(const Patch& patch, int row, int column)
      : patch_(patch), row_(row), centre_(halo + column) {}

  /// Calls visit(radius), with the radius as a constant, for 0, 1, 2 and on while it returns true.
  template <int Radius = 0, class Visit>
  ISOKERN_INLINE void grow(const Visit& visit) {
    constexpr int first = halo - Radius;
    constexpr int last = halo + strip_rows + Radius - 1;
    ISOKERN_UNROLL
    for (int i = first; i <= last; ++i) {
      const Value* centre = &patch_.at[row_ + i][centre_];
      // NOLINTNEXTLINE(bugprone-branch-clone): it takes any two SIMD loops for the same.
      if (Radius == 0 || i == first || i == last) {
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane)
          row_sums_[i][lane] = sum_across<Radius>(centre + lane);
      } else {
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane)
          row_sums_[i][lane] += centre[lane - Radius] + centre[lane + Radius];
      }
    }
    const bool goes_on = visit(Constant<Radius>());
    if constexpr (Radius < max_tiled_radius) {
      if (goes_on) grow<Radius + 1>(visit);
    }
  }

  /// The sum around a pixel in row j of the strip, at the radius last grown to.
  template <int Radius>
  ISOKERN_INLINE Value sum(Constant<Radius> /*radius*/, int j, int lane) const {
    Value total = row_sums_[halo + j - Radius][lane];
    ISOKERN_UNROLL
    for (int v = 1 - Radius; v <= Radius; ++v) total += row_sums_[halo + j + v][lane];
    return total;
  }

 private:
  template <int Radius>
  ISOKERN_INLINE static Value sum_across(const Value* centre) {
    Value total = *centre;
    ISOKERN_UNROLL
    for (int u = 1; u <= Radius; ++u) total += centre[-u] + centre[u];
    return total;
  }

  const Patch& patch_;
  int row_;
  int centre_;
  Pack row_sums_[strip_rows + 2 * halo];
};

}  // namespace isokern::detail::smooth
