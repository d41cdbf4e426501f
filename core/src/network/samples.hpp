// The caller's rows, checked, and scaled into the layouts that the layers read.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/kernel.hpp"
#include "core/src/common/call.hpp"
#include "core/src/network/formulas/inputs.hpp"

namespace isokern::detail::network {

/// The rows of one matrix, and then those of another.
template <class T>
struct StackedRows {
  Matrix<const T> first;
  Matrix<const T> second{};

  ISOKERN_INLINE T operator()(std::int64_t row, std::int64_t column) const {
    return row < first.rows ? first(row, column) : second(row - first.rows, column);
  }
};

/// A list of rows on the device.
struct RowOrder {
  const int* order;
  std::int64_t count;

  ISOKERN_INLINE std::int64_t operator[](std::int64_t n) const { return order[n]; }
};

/// A row for each input, a row of ones, and a row for each target. The first `training` columns are
/// trained on, those up to `total` are validated with, and the rest pad the rows to whole packs.
template <class T>
struct Samples {
  T* inputs;
  T* targets;
  const ColumnRange* input_ranges;
  std::int64_t pitch;
  std::int64_t training;
  std::int64_t total;
};

template <class Space, class T>
struct SampleKernels {
  const Space& exec;

  /// Inputs may be NaN, but not infinite. Targets may be neither.
  void check_values(const Call& call, const char* name, const Matrix<const T>& values,
                    Column kind) const;
  void check_classes(const Call& call, const char* name, const Matrix<const T>& values,
                     int classes) const;

  /// `ranges` is device memory for the result, which is also returned. Without `scales` only
  /// the means and missing values are found.
  std::vector<ColumnRange> find_ranges(const StackedRows<T>& rows, RowOrder order, Column kind,
                                       bool scales, ColumnRange* ranges) const;

  /// Fills the inputs with their row of ones, or the targets.
  void scale(const StackedRows<T>& rows, RowOrder order, Column kind, const ColumnRange* ranges,
             T* to, std::int64_t pitch) const;

  /// Fills a line for each row, padded with zeros. Without ranges it only copies.
  void scale_lines(const StackedRows<T>& rows, std::int64_t first, const ColumnRange* ranges,
                   const Matrix<T>& to) const;

  /// The root mean square of the scaled targets about their means.
  double constant_error(const Matrix<T>& targets, RowOrder order, const ColumnRange* ranges) const;
};

}  // namespace isokern::detail::network
