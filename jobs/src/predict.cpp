// Predicts for a table's rows, and tells how well that went.
#include "jobs/src/predict.hpp"

#include <algorithm>
#include <cmath>

#include "backends/runtime/buffer.hpp"
#include "isokern/network.hpp"
#include "jobs/src/recentring.hpp"

namespace isokern::jobs {
namespace {

/// Calls take(row, outputs) for each of these rows in turn, and holds only a block of them.
void predict_rows(const Model<float>& model, const io::Dataset<double>& data, const RowList& rows,
                  const std::function<void(std::int64_t, const double*)>& take) {
  const std::size_t inputs = model.topology.widths.front();
  const std::size_t outputs = model.topology.widths.back();
  // A model without ranges takes its inputs as they are.
  TableRecentring recentring = TableRecentring::of(model.scaling);
  recentring.inputs.resize(inputs);
  recentring.targets.resize(outputs);
  Network<float> network(ExecutionSpace(),
                         {model.topology, model.weights, recentring.apply(model.scaling)});
  constexpr std::size_t values_in_block = 1 << 22;
  const std::size_t block = 1 + values_in_block / (inputs + outputs);
  std::vector<double> answer(outputs);
  for (std::size_t first = 0; first < rows.size(); first += block) {
    const std::size_t count = std::min(block, rows.size() - first);
    std::vector<float> given;
    for (std::size_t n = first; n < first + count; ++n) {
      for (std::size_t column = 0; column < inputs; ++column)
        given.push_back(recentring.inputs[column].apply(data.inputs[rows[n] * inputs + column]));
    }
    const backend::Buffer<float> on_device(given);
    const backend::Buffer<float> results(count * outputs);
    network.predict(on_device.matrix(count, inputs), results.matrix(count, outputs));
    const std::vector<float> found = results.to_host();
    for (std::size_t n = 0; n < count; ++n) {
      for (std::size_t column = 0; column < outputs; ++column)
        answer[column] = recentring.targets[column].undo(found[n * outputs + column]);
      take(rows[first + n], answer.data());
    }
  }
}

void check_model(const detail::Call& call, const io::SavedModel<float>& saved) {
  const std::vector<int>& widths = saved.model.topology.widths;
  if (widths.empty() || static_cast<std::size_t>(widths.front()) != saved.schema.inputs.size() ||
      widths.back() != saved.schema.outputs())
    call.fail("saved", "does not say which columns it takes", "a model that was fitted to a table");
}

}  // namespace

RowList rows_except(std::int64_t count, const RowList& left_out) {
  std::vector<bool> is_left_out(count);
  for (const std::int64_t row : left_out) is_left_out.at(row) = true;
  RowList rows;
  for (std::int64_t row = 0; row < count; ++row) {
    if (!is_left_out[row]) rows.push_back(row);
  }
  return rows;
}

void check_data(const detail::Call& call, const io::Schema& schema, const io::Dataset<double>& data,
                bool with_targets) {
  const auto rows = static_cast<std::size_t>(data.rows);
  const auto is_class = [&](std::size_t place) { return place < schema.labels.size(); };
  const bool has_targets = rows > 0 && data.targets.size() == rows * schema.outputs() &&
                           data.classes.size() == (schema.labels.empty() ? 0 : rows) &&
                           std::all_of(data.classes.begin(), data.classes.end(), is_class);
  if (data.inputs.size() != rows * schema.inputs.size() || (with_targets && !has_targets))
    call.fail("data", "does not fit the schema", "rows as io::dataset_of gives them");
}

Assessment assess_rows(const io::SavedModel<float>& saved, const io::Dataset<double>& data,
                       const RowList& rows) {
  const io::Schema& schema = saved.schema;
  const std::vector<ColumnRange>& ranges = saved.model.scaling.targets;
  const std::int64_t width = schema.outputs();
  std::vector<double> means(width);
  for (std::int64_t column = 0; column < width; ++column) means[column] = ranges.at(column).mean;
  // In this unit no square overflows or vanishes.
  const double unit = std::ldexp(1.0, Recentring(ranges[0]).exponent());
  Assessment set{static_cast<std::int64_t>(rows.size())};
  set.confusion.assign(schema.labels.size(), std::vector<std::int64_t>(schema.labels.size()));
  const std::size_t commonest = schema.class_of(means.data());
  predict_rows(saved.model, data, rows, [&](std::int64_t row, const double* outputs) {
    for (std::int64_t column = 0; column < width; ++column) {
      const double target = data.targets[row * width + column];
      set.error += std::pow((outputs[column] - target) / unit, 2);
      set.constant_error += std::pow((means[column] - target) / unit, 2);
    }
    if (schema.labels.empty()) return;
    const std::size_t predicted = schema.class_of(outputs);
    ++set.confusion[data.classes[row]][predicted];
    set.accuracy += data.classes[row] == predicted ? 1 : 0;
    set.constant_accuracy += data.classes[row] == commonest ? 1 : 0;
  });
  const auto count = static_cast<double>(set.rows);
  for (double* squares : {&set.error, &set.constant_error})
    *squares = unit * std::sqrt(*squares / (count * static_cast<double>(width)));
  for (double* right : {&set.accuracy, &set.constant_accuracy}) *right /= count;
  return set;
}

Assessment assess_table(const io::SavedModel<float>& saved, const io::Dataset<double>& data) {
  const detail::Call call("jobs::assess_table");
  check_model(call, saved);
  check_data(call, saved.schema, data, true);
  return assess_rows(saved, data, rows_except(data.rows, {}));
}

std::vector<double> predict_table(const io::SavedModel<float>& saved,
                                  const io::Dataset<double>& data) {
  const detail::Call call("jobs::predict_table");
  check_model(call, saved);
  check_data(call, saved.schema, data, false);
  const std::vector<ColumnRange>& ranges = saved.model.scaling.targets;
  const Recentring target = ranges.empty() ? Recentring() : Recentring(ranges[0]);
  std::vector<double> predictions(data.rows);
  predict_rows(saved.model, data, rows_except(data.rows, {}),
               [&](std::int64_t row, const double* outputs) {
                 predictions[row] = saved.schema.labels.empty()
                                        ? target.rounded(*outputs)
                                        : static_cast<double>(saved.schema.class_of(outputs));
               });
  return predictions;
}

}  // namespace isokern::jobs
