// The tiles of generic/byte_product.hpp with AVX2 or AVX-512 VNNI, on a processor that has them.
#pragma once

#include "backends/generic/byte_product.hpp"

// nvcc cannot read every compiler's intrinsics, and its host code is only the reference.
#if defined(__x86_64__) && !defined(__CUDACC__)
#include <immintrin.h>

namespace isokern::backend {
namespace serial {

/// The instructions multiply unsigned bytes by signed ones, so rows are stored with an offset, and
/// its excess is taken off the sums. AVX2 gives 16-bit sums, and with 7 bits to a byte two of them
/// can be added before they are widened.
struct X86Product : generic::ByteProduct<16, 1, 7, 64> {
  static bool has_avx2() { return __builtin_cpu_supports("avx2"); }
  static bool has_vnni() { return __builtin_cpu_supports("avx512vnni"); }

  static void add_products(LaneProducts& sums, const std::uint32_t* rows,
                           const std::uint32_t* columns, int words, int lane) {
    if (has_vnni()) return with_vnni(sums, rows + first_row(lane) * words, columns, words);
    if (has_avx2()) return with_avx2(sums, rows + first_row(lane) * words, columns, words);
    ByteProduct::add_products(sums, rows, columns, words, lane);
  }

  [[gnu::target("avx512f,avx512vnni")]] static void with_vnni(LaneProducts& sums,
                                                              const std::uint32_t* rows,
                                                              const std::uint32_t* columns,
                                                              int words) {
    // Even and odd words have their own totals, since each instruction waits for the last.
    const __m512i offset = _mm512_set1_epi8(row_offset);
    __m512i totals[2][own_columns] = {};
    __m512i excess = _mm512_setzero_si512();
    for (int word = 0; word < words; word += 4, rows += 4 * own_rows, columns += 4 * own_columns) {
      backend::prefetch_ahead<4 * own_rows>(rows);
      excess = _mm512_dpbusd_epi32(excess, offset, _mm512_loadu_si512(columns));
      ISOKERN_FLATTEN
      for (int n = 0; n < 4 * own_columns; ++n) {
        __m512i& total = totals[n / own_columns % 2][n % own_columns];
        total = _mm512_dpbusd_epi32(total, _mm512_loadu_si512(rows + n / own_columns * own_rows),
                                    _mm512_set1_epi32(columns[n]));
      }
    }
    Pack<int, 16> excesses;
    _mm512_storeu_si512(&excesses, excess);
    ISOKERN_FLATTEN
    for (int j = 0; j < own_columns; ++j) {
      const __m512i own_excess =
          _mm512_set1_epi32(excesses[j] + excesses[j + 4] + excesses[j + 8] + excesses[j + 12]);
      const __m512i before = _mm512_sub_epi32(_mm512_loadu_si512(&sums[j * own_rows]), own_excess);
      _mm512_storeu_si512(&sums[j * own_rows],
                          _mm512_add_epi32(before, _mm512_add_epi32(totals[0][j], totals[1][j])));
    }
  }

  [[gnu::target("avx2")]] static void with_avx2(LaneProducts& sums, const std::uint32_t* rows,
                                                const std::uint32_t* columns, int words) {
    const __m256i offset = _mm256_set1_epi8(row_offset);
    __m256i excess = _mm256_setzero_si256();
    for (int at = 0; at < words * own_columns; at += 16) {
      excess = _mm256_add_epi32(
          excess, two_words(offset, read(columns + at), offset, read(columns + at + 8)));
    }
    Pack<int, 8> excesses;
    memcpy(&excesses, &excess, sizeof(excess));

    __m256i totals[2 * own_columns];
    ISOKERN_FLATTEN
    for (int n = 0; n < 2 * own_columns; ++n) {
      totals[n] = _mm256_sub_epi32(read(&sums[8 * n]),
                                   _mm256_set1_epi32(excesses[n / 2] + excesses[n / 2 + 4]));
    }
    for (int word = 0; word < words; word += 2, rows += 2 * own_rows, columns += 2 * own_columns) {
      backend::prefetch_ahead<2 * own_rows>(rows);
      ISOKERN_FLATTEN
      for (int n = 0; n < 2 * own_columns; ++n) {
        const std::uint32_t* const half = rows + n % 2 * 8;
        totals[n] =
            _mm256_add_epi32(totals[n], two_words(read(half), _mm256_set1_epi32(columns[n / 2]),
                                                  read(half + own_rows),
                                                  _mm256_set1_epi32(columns[own_columns + n / 2])));
      }
    }
    ISOKERN_FLATTEN
    for (int n = 0; n < 2 * own_columns; ++n)
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(&sums[8 * n]), totals[n]);
  }

 private:
  /// For each 32-bit lane, the products of its bytes in two pairs of words.
  [[gnu::target("avx2")]] static __m256i two_words(__m256i a, __m256i b, __m256i c, __m256i d) {
    return _mm256_madd_epi16(
        _mm256_add_epi16(_mm256_maddubs_epi16(a, b), _mm256_maddubs_epi16(c, d)),
        _mm256_set1_epi16(1));
  }
  [[gnu::target("avx2")]] static __m256i read(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }
};

}  // namespace serial

template <>
struct ByteProduct<Kokkos::Serial> : serial::X86Product {};

}  // namespace isokern::backend
#endif
