// The oracles are plain float64 statements of each workload. They share no code with the library.
#pragma once

#include <cstdint>
#include <vector>

namespace reference {

/// A row-major matrix.
struct Grid {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<double> values;

  Grid() = default;
  Grid(std::int64_t row_count, std::int64_t column_count, double value = 0)
      : rows(row_count), columns(column_count), values(row_count * column_count, value) {}

  double& operator()(std::int64_t row, std::int64_t column) {
    return values[row * columns + column];
  }
  double operator()(std::int64_t row, std::int64_t column) const {
    return values[row * columns + column];
  }
};

}  // namespace reference
