// Predicts for a table's rows.
#include "jobs/src/table/predict.hpp"

#include <algorithm>
#include <cmath>

#include "backends/runtime/buffer.hpp"
#include "isokern/io/printable.hpp"
#include "isokern/network.hpp"
#include "jobs/src/table/recentring.hpp"

namespace isokern::jobs {

void predict_rows(std::vector<Model<float>> models, const io::Dataset<double>& data,
                  const RowList& rows, const std::function<void(std::int64_t, const double*)>& take,
                  const ProgressListener& listener) {
  const std::size_t inputs = models[0].topology.input_columns();
  const std::size_t outputs = models[0].topology.widths.back();
  // A model without ranges takes its inputs as they are.
  TableRecentring recentring = TableRecentring::of(models[0].scaling);
  recentring.inputs.resize(inputs);
  recentring.targets.resize(outputs);
  for (Model<float>& model : models) model.scaling = recentring.apply(model.scaling);
  Network<float> network(ExecutionSpace(), std::move(models));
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
    if (listener) listener(static_cast<double>(first + count) / static_cast<double>(rows.size()));
  }
}

std::size_t class_of(const io::SavedModel<float>& saved, const double* outputs) {
  if (saved.model.topology.loss != Loss::cross_entropy) return saved.schema.class_of(outputs);
  return std::max_element(outputs, outputs + saved.schema.labels.size()) - outputs;
}

std::string column_text(const io::Schema& schema, std::size_t input) {
  const std::int64_t column = schema.inputs[input];
  return "column " + std::to_string(column + 1) +
         (schema.names.empty() ? "" : " ('" + io::printable(schema.names[column]) + "')");
}

void check_model(const detail::Call& call, const io::SavedModel<float>& saved) {
  if (!saved.schema.fits(saved.model.topology))
    call.fail("saved", "does not say which columns it takes", "a model that was fitted to a table");
}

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
  const bool has_targets = rows > 0 && (!schema.labels.empty() || data.targets.size() == rows) &&
                           data.classes.size() == (schema.labels.empty() ? 0 : rows) &&
                           (data.weights.empty() || data.weights.size() == rows) &&
                           std::all_of(data.classes.begin(), data.classes.end(), is_class);
  if (!io::detail::is_sound(schema) || data.inputs.size() != rows * schema.inputs.size() ||
      (with_targets && !has_targets))
    call.fail("data", "does not fit the schema", "rows as io::dataset_of gives them");
  const auto check_all = [&](const std::vector<double>& values, bool may_be_missing) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      if (std::isfinite(values[at]) || (may_be_missing && std::isnan(values[at]))) continue;
      call.fail("data",
                std::string("has the ") + (may_be_missing ? "input " : "target ") +
                    to_text(values[at]) + " in row " + std::to_string(at * rows / values.size()),
                "a finite value");
    }
  };
  check_all(data.inputs, true);
  if (with_targets) check_all(data.targets, false);
}

std::vector<double> predict_table(const io::SavedModel<float>& saved,
                                  const io::Dataset<double>& data,
                                  const ProgressListener& listener) {
  const detail::Call call("jobs::predict_table");
  check_model(call, saved);
  check_data(call, saved.schema, data, false);
  const std::vector<ColumnRange>& ranges = saved.model.scaling.targets;
  const Recentring target = ranges.empty() ? Recentring() : Recentring(ranges[0]);
  std::vector<double> predictions(data.rows);
  predict_rows(
      saved.members(), data, rows_except(data.rows, {}),
      [&](std::int64_t row, const double* outputs) {
        predictions[row] = saved.schema.labels.empty()
                               ? target.rounded(*outputs)
                               : static_cast<double>(class_of(saved, outputs));
      },
      listener);
  return predictions;
}

void predict_probabilities(const io::SavedModel<float>& saved, const io::Dataset<double>& data,
                           const std::function<void(const std::vector<float>&)>& take,
                           const ProgressListener& listener) {
  const detail::Call call("jobs::predict_probabilities");
  check_model(call, saved);
  check_data(call, saved.schema, data, false);
  if (saved.model.topology.loss != Loss::cross_entropy)
    call.fail("saved", "gives no probabilities", "an ensemble that tells classes apart");
  std::vector<float> probabilities(saved.schema.labels.size());
  predict_rows(
      saved.members(), data, rows_except(data.rows, {}),
      [&](std::int64_t /*row*/, const double* outputs) {
        std::copy_n(outputs, probabilities.size(), probabilities.begin());
        take(probabilities);
      },
      listener);
}

std::vector<std::string> surprises_in(const io::SavedModel<float>& saved,
                                      const io::Dataset<double>& data) {
  const detail::Call call("jobs::surprises_in");
  check_model(call, saved);
  check_data(call, saved.schema, data, false);
  const std::size_t inputs = saved.schema.inputs.size();
  std::vector<bool> was_missing(inputs);
  const Model<float>& model = saved.model;
  for (const Feature& feature : model.topology.encoding.features)
    was_missing.at(feature.column) =
        was_missing.at(feature.column) || feature.kind == Feature::Kind::missing;
  std::vector<std::string> warnings;
  for (std::size_t input = 0; input < inputs; ++input) {
    std::int64_t missing = 0;
    std::int64_t unknown = 0;
    for (std::size_t at = input; at < data.inputs.size(); at += inputs) {
      missing += std::isnan(data.inputs[at]) ? 1 : 0;
      unknown += data.inputs[at] < 0 ? 1 : 0;
    }
    const auto warn = [&](std::int64_t count, const char* what) {
      if (count == 0) return;
      warnings.push_back(column_text(saved.schema, input) + " has " + what + " in " +
                         std::to_string(count) + (count == 1 ? " row" : " rows"));
    };
    const bool has_own_weights = !model.topology.is_encoded() &&
                                 !model.weights.main.missing.empty() &&
                                 model.scaling.inputs.at(input).may_be_missing;
    if (!was_missing[input] && !has_own_weights)
      warn(missing, "a missing value, as it never had in training,");
    if (saved.schema.is_text(input)) warn(unknown, "a category that training never saw");
  }
  return warnings;
}

}  // namespace isokern::jobs
