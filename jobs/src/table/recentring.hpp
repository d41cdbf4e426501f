// Tables are read in double, and networks run in float. In between, each column is moved to where
// float resolves it: Unix times a second apart, for one, are all the same float.
#pragma once

#include <cstddef>
#include <vector>

#include "isokern/io/dataset.hpp"
#include "isokern/model.hpp"

namespace isokern::jobs {

/// Takes a column's end that is nearest to 0 for its origin, and a power of two for its unit. So a
/// column that reaches 0 keeps its digits.
class Recentring {
 public:
  /// Changes nothing.
  Recentring() = default;
  explicit Recentring(const ColumnRange& range);

  double origin() const { return origin_; }
  int exponent() const { return exponent_; }

  /// A far outlier becomes the largest float.
  float apply(double value) const;
  ColumnRange apply(const ColumnRange& range) const;

  double undo(double value) const;
  ColumnRange undo(const ColumnRange& range) const;

  /// A value from undo(), with only the digits that the float gave it.
  double rounded(double value) const;

 private:
  double origin_ = 0;
  int exponent_ = 0;
};

struct TableRecentring {
  std::vector<Recentring> inputs;
  std::vector<Recentring> targets;

  static TableRecentring of(const io::Dataset<double>& data);
  static TableRecentring of(const Scaling& scaling);

  io::Dataset<float> apply(const io::Dataset<double>& data) const;
  Scaling apply(Scaling scaling) const;
  Scaling undo(Scaling scaling) const;
};

}  // namespace isokern::jobs
