// Tells how well models predict rows whose targets are known.
#pragma once

#include "jobs/src/table/predict.hpp"

namespace isokern::jobs {

class Assessor {
 public:
  Assessor(const io::SavedModel<float>& saved, const io::Dataset<double>& data);

  /// Predicts the rows by the mean of these models.
  Assessor& add(std::vector<Model<float>> models, const RowList& rows);
  Assessment result() const;

 private:
  void add_row(std::int64_t row, const double* outputs);

  const io::SavedModel<float>& saved_;
  const io::Dataset<double>& data_;
  /// The constant guess.
  std::vector<double> means_;
  std::size_t commonest_ = 0;
  /// In this unit no square overflows or vanishes.
  double unit_;
  /// Sums, until result() divides them by the weight.
  Assessment sums_;
  double weight_ = 0;
};

}  // namespace isokern::jobs
