// A thread's share of a matrix product, straight from where the factors lie. Each sum is the chain
// of fused multiply-adds that backends/generic/tile_product.hpp makes.
#pragma once

#include "core/src/network/fused/tiling.hpp"

namespace isokern::detail::network {

/// `Run` packs of sums. All factors are padded with zeros to whole packs.
template <class T, int Run>
struct OwnSums {
  static constexpr int run = Run;
  static constexpr int lanes = fused_lanes;
  /// The rows of a run lie so far apart, so that neighbouring threads read neighbouring rows.
  static constexpr int row_step = 8;
  using Pack = backend::Pack<T, lanes>;

  Pack of[Run] = {};

  /// Adds a[n][k] b[k][lane] for each k below `depth`. The lines of b are `pitch` apart.
  ISOKERN_INLINE void add_a_b(Columns<T> a, const T* b, unsigned pitch, unsigned depth) {
    add_squares<false>(a, b, pitch, depth / lanes);
    ISOKERN_NO_UNROLL
    for (unsigned k = 0; k < depth % lanes; ++k, b += pitch) {
      const Pack of_b = backend::load_wide<lanes>(b);
      ISOKERN_FLATTEN
      for (int n = 0; n < Run; ++n) add(n, a.row(n * row_step).data[k], of_b);
    }
  }

  /// Adds a[n][k] b[lane][k]. It reads a line of b for each lane.
  ISOKERN_INLINE void add_a_bt(Columns<T> a, const T* b, unsigned pitch, unsigned depth) {
    add_squares<true>(a, b, pitch, (depth + lanes - 1) / lanes);
  }

  /// Adds a[k][n] b[k][lane] for so many rows k.
  ISOKERN_INLINE void add_at_b(const T* a, const T* b, int rows) {
    in_steps<2 * lanes>(rows, [&](auto step) {
      ISOKERN_UNROLL
      for (int k = 0; k < step.value; ++k, a += lanes, b += lanes) {
        const auto of_a = backend::load_wide<Run>(a);
        const Pack of_b = backend::load_wide<lanes>(b);
        ISOKERN_FLATTEN
        for (int n = 0; n < Run; ++n) add(n, of_a[n], of_b);
      }
    });
  }

 private:
  /// Calls take(step) with steps of `Long` and then of 1, which add up to `count`.
  template <int Long, class Take>
  ISOKERN_INLINE static void in_steps(int count, const Take& take) {
    ISOKERN_NO_UNROLL
    for (; count >= Long; count -= Long) take(std::integral_constant<int, Long>());
    ISOKERN_NO_UNROLL
    for (; Long > 1 && count > 0; --count) take(std::integral_constant<int, 1>());
  }

  ISOKERN_INLINE void add(int n, T of_a, const Pack& of_b) {
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) backend::add_product(of[n][lane], of_a, of_b[lane]);
  }

  /// Takes b in squares, and leaves both factors past what it took. A short run has little to do
  /// while it waits for one, so it reads two.
  template <bool IsTransposed>
  ISOKERN_INLINE void add_squares(Columns<T>& a, const T*& far, unsigned pitch, int count) {
    in_steps<Run == 1 ? 2 : 1>(count, [&](auto step) {
      Pack squares[step.value][lanes];
      ISOKERN_FLATTEN
      for (int n = 0; n < step.value; ++n) {
        ISOKERN_FLATTEN
        for (int line = 0; line < lanes; ++line)
          squares[n][line] = backend::load_wide<lanes>(far + std::size_t{pitch} * line);
        far += IsTransposed ? lanes : std::size_t{pitch} * lanes;
      }
      ISOKERN_FLATTEN
      for (const auto& b : squares) {
        ISOKERN_FLATTEN
        for (int n = 0; n < Run; ++n) {
          const Pack of_a = backend::load_wide<lanes>(a.row(n * row_step).data);
          ISOKERN_FLATTEN
          for (int k = 0; k < lanes; ++k)
            add(n, of_a[k], IsTransposed ? Pack{b[0][k], b[1][k], b[2][k], b[3][k]} : b[k]);
        }
        a = a.from(lanes);
      }
    });
  }
};

}  // namespace isokern::detail::network
