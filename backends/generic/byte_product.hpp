// Exact products of two matrices of bytes, a tile at a time, in plain C++.
//
// Each matrix is a list of vectors, the rows of one and the columns of the other, with four bytes
// to a word and a multiple of 8 words to a vector. A tile's words lie together, in an order that
// the backend chooses. Each of a tile's `lanes` makes 64 of its products, and a thread takes one
// lane.
#pragma once

#include <cstdint>

#include "backends/generic/tuning.hpp"
#include "backends/kernel/thread.hpp"

namespace isokern::backend {

/// Product (i, j) of a lane's own rows and columns is number j * own_rows + i.
using LaneProducts = Pack<int, 64>;

namespace generic {

template <int OwnRows, int LanesAcross, int Bits = 8, int RowOffset = 0>
struct ByteProduct {
  /// No byte may be larger than this, of either sign.
  static constexpr int largest_byte = (1 << (Bits - 1)) - 1;
  /// What is added to each byte of a row to store it.
  static constexpr int row_offset = RowOffset;
  static constexpr int own_rows = OwnRows;
  static constexpr int own_columns = 64 / OwnRows;
  static constexpr int tile_rows = 64;
  static constexpr int tile_columns = LanesAcross * own_columns;
  static constexpr int lanes = tile_rows / own_rows * LanesAcross;
  /// A lane's rows are neighbours, but its columns lie so far apart. All lanes then share the work
  /// on a tile of which only the first columns are used.
  static constexpr int column_step = LanesAcross;

  ISOKERN_INLINE static int first_row(int lane) { return lane / LanesAcross * own_rows; }
  ISOKERN_INLINE static int first_column(int lane) { return lane % LanesAcross; }

  /// Where a word lies in its tile, if each vector has so many.
  ISOKERN_INLINE static int row_word(int row, int word, int words) {
    return (row / own_rows * words + word) * own_rows + row % own_rows;
  }
  ISOKERN_INLINE static int column_word(int column, int word, int words) {
    return (column % column_step * words + word) * own_columns + column / column_step;
  }

  /// All lanes of the tile must call together.
  ISOKERN_INLINE static void add_products(LaneProducts& sums, const std::uint32_t* rows,
                                          const std::uint32_t* columns, int words, int lane) {
    rows += first_row(lane) * words;
    columns += first_column(lane) * own_columns * words;
    for (int word = 0; word < words; ++word) {
      const auto of_rows = backend::load_wide<own_rows>(rows + word * own_rows);
      const auto of_columns = backend::load_wide<own_columns>(columns + word * own_columns);
      ISOKERN_UNROLL
      for (int j = 0; j < own_columns; ++j) {
        const int excess = RowOffset * backend::add_byte_products(0, 0x01010101, of_columns[j]);
        ISOKERN_SIMD
        for (int i = 0; i < own_rows; ++i) {
          int& sum = sums[j * own_rows + i];
          sum = backend::add_byte_products(sum - excess, of_rows[i], of_columns[j]);
        }
      }
    }
  }
};

}  // namespace generic

/// A lone query is padded to a tile's columns, which costs a CPU more than a GPU.
template <class Space>
struct ByteProduct : std::conditional_t<(generic_team_size<Space> < 32),
                                        generic::ByteProduct<16, 1>, generic::ByteProduct<8, 4>> {};

}  // namespace isokern::backend
