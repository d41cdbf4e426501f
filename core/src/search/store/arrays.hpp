// How items and queries lie in device memory.
#pragma once

#include <cstdint>

#include "core/src/common/divide_workspace.hpp"
#include "core/src/search/formulas/key.hpp"
#include "core/src/search/store/item_range.hpp"

namespace isokern::detail::search {

/// Queries and codes are padded to a multiple of so many dimensions.
inline constexpr int dimension_step = 32;

ISOKERN_INLINE std::int64_t padded_dimension(std::int64_t dimension) {
  return backend::divide_up(dimension, dimension_step) * dimension_step;
}

/// Rows of items are padded with zeros to a multiple of so many values. Kernels rely on that to
/// read them in whole, aligned packs.
inline constexpr int row_alignment = 4;

/// Row-major, and padded. Plain vectors have no column of variances or of log weights.
template <class T>
struct Rows {
  int dimension;
  Matrix<T> means;
  Matrix<T> variances;
  Matrix<T> log_weights{};

  ISOKERN_INLINE T variance(std::int64_t row, std::int64_t k = 0) const {
    if (variances.columns == 0) return 1;
    return variances.data[row * variances.row_stride + (variances.columns > 1 ? k : 0)];
  }
  ISOKERN_INLINE T log_weight(std::int64_t row) const {
    return log_weights.columns == 0 ? 0 : log_weights.data[row];
  }
};

/// An Axis for each dimension, a row for each of its members.
struct Frame {
  static constexpr int members = sizeof(Axis) / sizeof(double);
  Matrix<double> axes;

  static Frame unplaced_for(std::int64_t dimension) {
    return {unplaced<double>(members, padded_dimension(dimension))};
  }
  ISOKERN_INLINE Axis operator[](int k) const {
    const auto at = [&](int member) { return axes.data[member * axes.row_stride + k]; };
    return {at(0), at(1), at(2), at(3), at(4), at(5)};
  }
};

/// Features rounded to bytes, in the tiles of backend::ByteProduct. There is a row for each plane:
/// a second one holds what the first has rounded off, in finer units.
struct Codes {
  /// In one vector.
  int words;
  Matrix<std::uint32_t> planes;

  static Codes unplaced_for(std::int64_t vectors, std::int64_t dimension, int features,
                            int planes) {
    const std::int64_t words = features * padded_dimension(dimension) / 4;
    return {static_cast<int>(words), unplaced<std::uint32_t>(planes, vectors * words)};
  }
};

/// The codes of whole tiles of items, and a row for each member of their ItemTerms.
struct ItemCodes {
  static constexpr int members = sizeof(ItemTerms) / sizeof(float);
  Codes codes;
  Matrix<float> terms;

  static ItemCodes unplaced_for(std::int64_t rows, std::int64_t dimension, int features,
                                int planes) {
    rows = backend::divide_up(rows, tile_rows) * tile_rows;
    return {Codes::unplaced_for(rows, dimension, features, planes), unplaced<float>(members, rows)};
  }

  ISOKERN_INLINE float* term(int member, std::int64_t slot) const {
    return terms.data + member * terms.row_stride + slot;
  }
  /// Collects ItemTerms from read(member).
  template <class Read>
  ISOKERN_INLINE static ItemTerms collect(const Read& read) {
    return {read(0), read(1), read(2), read(3), read(4), read(5), read(6)};
  }

  /// The terms of neighbouring items.
  template <int Count>
  struct TermRun {
    backend::Pack<float, Count> members[ItemCodes::members];

    ISOKERN_INLINE ItemTerms operator[](int i) const {
      return collect([&](int member) { return members[member][i]; });
    }
  };
  template <int Count>
  ISOKERN_INLINE TermRun<Count> terms_from(std::int64_t slot) const {
    TermRun<Count> run;
    ISOKERN_FLATTEN
    for (int member = 0; member < members; ++member)
      run.members[member] = backend::load_wide<Count>(term(member, slot));
    return run;
  }
};

}  // namespace isokern::detail::search
