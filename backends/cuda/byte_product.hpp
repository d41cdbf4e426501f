// The tiles of generic/byte_product.hpp on tensor cores, from sm_80 on. A warp takes a tile.
//
// Words are stored as mma.m16n8k32 wants them in registers, so a thread reads its fragments
// straight from memory, 16 bytes at a time, and the first-level cache does the work of shared
// memory.
#pragma once

#include "backends/generic/byte_product.hpp"

namespace isokern::backend {

// Only device code may call a tile's functions, since the order of words depends on the GPU.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
template <>
struct ByteProduct<Kokkos::Cuda> : generic::ByteProduct<8, 4> {
  /// One instruction takes so many words of each vector.
  static constexpr int step = 8;
  /// The words that a warp reads at once.
  static constexpr int read_words = 4 * lanes;

  ISOKERN_INLINE static int row_word(int row, int word, int /*words*/) {
    const int lane = row / own_rows * 4 + word % 4;
    return word / step * step * tile_rows + row % own_rows / 2 * read_words + 4 * lane +
           word % step / 4 * 2 + row % 2;
  }
  ISOKERN_INLINE static int column_word(int column, int word, int /*words*/) {
    const int own = column / column_step;
    const int lane = (column % column_step * 2 + own % 2) * 4 + word % 4;
    return word / step * step * tile_columns + own / 4 * read_words + 4 * lane + own % 4 / 2 * 2 +
           word % step / 4;
  }

  ISOKERN_INLINE static void add_products(LaneProducts& sums, const std::uint32_t* rows,
                                          const std::uint32_t* columns, int words, int lane) {
    const uint4* of_rows = reinterpret_cast<const uint4*>(rows) + lane;
    const uint4* of_columns = reinterpret_cast<const uint4*>(columns) + lane;
#pragma unroll 2
    for (int word = 0; word < words; word += step, of_rows += 4 * lanes, of_columns += 2 * lanes) {
      const uint4 b[] = {__ldg(of_columns), __ldg(of_columns + lanes)};
      ISOKERN_UNROLL
      for (int m = 0; m < 4; ++m) {
        const uint4 a = __ldg(of_rows + m * lanes);
        ISOKERN_UNROLL
        for (int n = 0; n < 4; ++n) {
          const int at = 2 * n * own_rows + 2 * m;
          asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
              "{%8, %9}, {%0, %1, %2, %3};"
              : "+r"(sums[at]), "+r"(sums[at + own_rows]), "+r"(sums[at + 1]),
                "+r"(sums[at + own_rows + 1])
              : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(n % 2 == 0 ? b[n / 2].x : b[n / 2].z),
                "r"(n % 2 == 0 ? b[n / 2].y : b[n / 2].w));
        }
      }
    }
  }
};
#endif

}  // namespace isokern::backend
