#include "jobs/src/table/assessor.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/src/table/recentring.hpp"

namespace isokern::jobs {

Assessor::Assessor(const io::SavedModel<float>& saved, const io::Dataset<double>& data)
    : saved_(saved),
      data_(data),
      unit_(std::ldexp(1.0, Recentring(saved.model.scaling.targets.at(0)).exponent())) {
  for (const ColumnRange& range : saved.model.scaling.targets) means_.push_back(range.mean);
  const std::size_t classes = saved.schema.labels.size();
  sums_.confusion.assign(classes, std::vector<std::int64_t>(classes));
  if (classes > 0) commonest_ = class_of(saved, means_.data());
  if (saved.model.topology.loss == Loss::cross_entropy) sums_.loss = sums_.constant_loss = 0;
}

Assessor& Assessor::add(std::vector<Model<float>> models, const RowList& rows) {
  predict_rows(std::move(models), data_, rows,
               [&](std::int64_t row, const double* outputs) { add_row(row, outputs); });
  return *this;
}

void Assessor::add_row(std::int64_t row, const double* outputs) {
  const double weight = data_.weights.empty() ? 1 : data_.weights[row];
  const bool has_classes = !sums_.confusion.empty();
  const std::size_t truth = has_classes ? data_.classes[row] : 0;
  ++sums_.rows;
  weight_ += weight;
  for (std::size_t j = 0; j < means_.size(); ++j) {
    const double target = !has_classes                           ? data_.targets[row]
                          : truth == (means_.size() > 1 ? j : 1) ? 1
                                                                 : 0;
    sums_.error += weight * std::pow((outputs[j] - target) / unit_, 2);
    sums_.constant_error += weight * std::pow((means_[j] - target) / unit_, 2);
  }
  if (!has_classes) return;
  const std::size_t predicted = class_of(saved_, outputs);
  ++sums_.confusion[truth][predicted];
  sums_.accuracy += truth == predicted ? weight : 0;
  sums_.constant_accuracy += truth == commonest_ ? weight : 0;
  if (saved_.model.topology.loss != Loss::cross_entropy) return;
  // A probability that has underflowed should not make the mean infinite.
  constexpr double least = 1e-30;
  sums_.loss -= weight * std::log(std::max(outputs[truth], least));
  sums_.constant_loss -= weight * std::log(std::max(means_[truth], least));
}

Assessment Assessor::result() const {
  Assessment set = sums_;
  for (double* squares : {&set.error, &set.constant_error})
    *squares = unit_ * std::sqrt(*squares / (weight_ * static_cast<double>(means_.size())));
  for (double* sum : {&set.accuracy, &set.constant_accuracy, &set.loss, &set.constant_loss})
    *sum /= weight_;
  if (set.confusion.empty())
    std::tie(set.loss, set.constant_loss) = std::pair(set.error, set.constant_error);
  return set;
}

Assessment assess_table(const io::SavedModel<float>& saved, const io::Dataset<double>& data) {
  const detail::Call call("jobs::assess_table");
  check_model(call, saved);
  check_data(call, saved.schema, data, true);
  return Assessor(saved, data).add(saved.members(), rows_except(data.rows, {})).result();
}

}  // namespace isokern::jobs
