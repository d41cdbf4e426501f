// The ensemble's recipe, after RealMLP (Holzmüller et al.) and TabM (Gorishniy et al.).
#include <algorithm>
#include <cmath>
#include <numeric>

#include "backends/kernel/elementary.hpp"
#include "core/src/network/formulas/inputs.hpp"
#include "jobs/src/table/encoding.hpp"
#include "jobs/src/table/methods.hpp"
#include "jobs/src/table/recentring.hpp"

namespace isokern::jobs {
namespace {

constexpr std::int64_t least_rows = 10;
constexpr std::int64_t usual_members = 5;
constexpr double usual_share = 0.2;
constexpr double most_validation_rows = 20'000;
constexpr double usual_dropout = 0.1;
/// The decay times the updates, so that a weight's memory is a fixed share of the schedule.
constexpr double whole_decay = 500;

/// A few held-out rows cannot tell a good check from a lucky one, so their members move gently.
double usual_rate(std::int64_t rows) { return rows < 500 ? 0.003 : 0.01; }

std::int64_t usual_batch(std::int64_t rows) {
  return rows <= 10'000 ? 128 : rows <= 50'000 ? 256 : rows <= 200'000 ? 512 : 1024;
}

std::int64_t usual_updates(std::int64_t rows, std::int64_t batch) {
  constexpr std::int64_t passes = 20;
  return std::clamp<std::int64_t>(passes * rows / batch, 1000, 20'000);
}

/// For members with so many training rows. An epoch ends in a check, of which there are about 40.
TrainOptions options_for(const detail::Call& call, const EnsembleOptions& asked,
                         std::int64_t rows) {
  constexpr std::int64_t checks = 40;
  constexpr std::int64_t longest_epoch = 250;
  const auto checked = [&](const char* name, std::int64_t count) {
    if (count < 1 || count >= 1 << 30)
      call.fail(std::string("setup.ensemble.") + name, "is " + std::to_string(count),
                "1 or more, and less than 2^30");
    return count;
  };
  TrainOptions options;
  options.optimizer = Optimizer::adamw;
  options.scale = false;
  options.patience = 0;
  options.allows_bfloat16 = asked.allows_bfloat16;
  options.batch = std::min(rows, checked("batch", asked.batch.value_or(usual_batch(rows))));
  std::int64_t updates =
      checked("updates", asked.updates.value_or(usual_updates(rows, options.batch)));
  if (asked.most_passes)
    updates = std::min(updates, checked("most_passes", *asked.most_passes) * rows / options.batch);
  options.epoch_batches = std::clamp<std::int64_t>(updates / checks, 1, longest_epoch);
  options.schedule_epochs = updates / options.epoch_batches;
  return options;
}

/// Every member takes the same share of each class, and as far as they can, different rows.
RowList held_out_by(std::int64_t member, const RowList& shuffled, double share) {
  RowList rows;
  const auto taken_before = [&](std::size_t place) {
    return std::floor(static_cast<double>(place + member) * share + 1e-6);
  };
  for (std::size_t place = 0; place < shuffled.size(); ++place) {
    if (taken_before(place + 1) > taken_before(place)) rows.push_back(shuffled[place]);
  }
  if (rows.size() == shuffled.size()) rows.pop_back();
  std::sort(rows.begin(), rows.end());
  return rows;
}

double weight_of(const io::Dataset<double>& data, std::int64_t row) {
  return data.weights.empty() ? 1 : data.weights[row];
}

/// They take a number to its distance from the mean in standard deviations, and hold the classes'
/// shares.
std::vector<ColumnRange> target_ranges(const io::Schema& schema, const io::Dataset<double>& data) {
  double total = 0;
  for (std::int64_t row = 0; row < data.rows; ++row) total += weight_of(data, row);
  std::vector<ColumnRange> classes(schema.labels.size(), {0, 1});
  for (std::size_t row = 0; row < data.classes.size(); ++row)
    classes[data.classes[row]].mean += weight_of(data, static_cast<std::int64_t>(row)) / total;
  if (!classes.empty()) return classes;
  // In this unit no square overflows or vanishes.
  const auto [low, high] = std::minmax_element(data.targets.begin(), data.targets.end());
  const Recentring unit({*low, *high});
  const auto mean_of = [&](const auto& term) {
    double mean = 0;
    for (std::int64_t row = 0; row < data.rows; ++row)
      mean += weight_of(data, row) / total * term(unit.apply(data.targets[row]));
    return mean;
  };
  const double mean = mean_of([](double x) { return x; });
  const double deviation = std::sqrt(mean_of([&](double x) { return (x - mean) * (x - mean); }));
  return {unit.undo(ColumnRange{mean, mean + deviation, mean})};
}

std::vector<double> class_weights_for(const EnsembleOptions& asked,
                                      const std::vector<ColumnRange>& classes) {
  if (!asked.balances_classes) return asked.class_weights;
  std::vector<double> weights(classes.size());
  for (std::size_t n = 0; n < classes.size(); ++n)
    weights[n] =
        classes[n].mean > 0 ? 1 / (classes[n].mean * static_cast<double>(classes.size())) : 0;
  return weights;
}

void check_weights(const detail::Call& call, const char* name, const std::vector<double>& weights) {
  for (const double weight : weights) {
    if (!(weight >= 0 && weight <= 1e100))
      call.fail(name, "holds the weight " + to_text(weight), "0 to 1e100");
  }
  if (!weights.empty() && *std::max_element(weights.begin(), weights.end()) == 0)
    call.fail(name, "holds only weights of 0", "some above 0");
}

/// Only their ratios matter, so the greatest becomes 1.
std::vector<float> row_weights(const io::Dataset<double>& data,
                               const std::vector<double>& of_class) {
  if (data.weights.empty() && of_class.empty()) return {};
  std::vector<double> weights(data.rows);
  for (std::int64_t row = 0; row < data.rows; ++row)
    weights[row] = weight_of(data, row) * (of_class.empty() ? 1 : of_class[data.classes[row]]);
  const double greatest = *std::max_element(weights.begin(), weights.end());
  for (double& weight : weights) weight = greatest > 0 ? weight / greatest : 0;
  return {weights.begin(), weights.end()};
}

io::Dataset<float> scaled_rows(const Scaling& scaling, const io::Dataset<double>& data) {
  using detail::network::Column;
  using detail::network::scaled;
  io::Dataset<float> rows{data.rows};
  rows.inputs.reserve(data.inputs.size());
  while (rows.inputs.size() < data.inputs.size()) {
    for (const ColumnRange& range : scaling.inputs)
      rows.inputs.push_back(scaled<float>(data.inputs[rows.inputs.size()], range, Column::input));
  }
  rows.targets.assign(data.classes.begin(), data.classes.end());
  for (auto row = static_cast<std::int64_t>(rows.targets.size()); row < data.rows; ++row)
    rows.targets.push_back(scaled<float>(data.targets[row], scaling.targets[0], Column::target));
  return rows;
}

std::string fingerprint_of(const io::Dataset<float>& rows, const std::vector<double>& weights) {
  Fingerprint fingerprint;
  for (const float value : rows.inputs) fingerprint.add(value);
  for (const float value : rows.targets) fingerprint.add(value);
  for (const double weight : weights) fingerprint.add(static_cast<float>(weight));
  return fingerprint.text();
}

void check_class_weights(const detail::Call& call, const io::Schema& schema,
                         const std::vector<double>& weights) {
  constexpr const char* name = "setup.ensemble.class_weights";
  check_weights(call, name, weights);
  if (weights.empty() || weights.size() == schema.labels.size()) return;
  call.fail(name,
            schema.labels.empty() ? "is given for a number"
                                  : "has " + std::to_string(weights.size()) + " values",
            schema.labels.empty()
                ? "classes"
                : "one for each of the " + std::to_string(schema.labels.size()) + " classes");
}

}  // namespace

io::SavedModel<float> untrained_ensemble(const detail::Call& call, const io::Schema& schema,
                                         const io::Dataset<double>& data, const FitSetup& setup) {
  if (data.rows < least_rows) {
    call.fail("data", "has " + std::to_string(data.rows) + " rows",
              "at least 10 for an ensemble, whose members each hold some out; MBP takes fewer");
  }
  check_weights(call, "data", data.weights);
  const EnsembleOptions& asked = setup.ensemble;
  const TableEncoding table = encoding_for(schema, data);
  const bool has_classes = !schema.labels.empty();
  Topology topology{setup.hidden.value_or(std::vector{128, 128, 128}),
                    setup.gated,
                    setup.space_hidden,
                    asked.activation,
                    has_classes ? Loss::cross_entropy : Loss::squared_error,
                    table.encoding};
  topology.widths.insert(topology.widths.begin(), static_cast<int>(table.encoding.inputs()));
  topology.widths.push_back(has_classes ? static_cast<int>(schema.labels.size()) : 1);

  io::SavedModel<float> saved{{topology, {}, {table.ranges, target_ranges(schema, data)}}, schema};
  io::SavedTraining<float>& training = saved.training;
  training.class_weights = class_weights_for(asked, saved.model.scaling.targets);
  check_class_weights(call, schema, training.class_weights);
  training.data_fingerprint = fingerprint_of(scaled_rows(saved.model.scaling, data), data.weights);

  const auto rows = static_cast<double>(data.rows);
  const double share =
      setup.validation.value_or(std::min(usual_share, most_validation_rows / rows));
  training.options =
      options_for(call, asked, std::max<std::int64_t>(std::llround(rows * (1 - share)), 1));
  const auto updates =
      static_cast<double>(training.options.schedule_epochs * training.options.epoch_batches);
  const RowList shuffled = shuffled_by_class(data, setup.seed);
  for (std::int64_t member = 0; member < setup.networks.value_or(usual_members); ++member) {
    const auto own = [&](const std::vector<double>& values, double usual) {
      return values.empty() ? usual : values[member % values.size()];
    };
    training.networks.push_back(
        {topology, setup.seed + member,
         held_out_by(member, shuffled, share > 0 ? std::max(share, 1 / rows) : 0),
         own(asked.rates, usual_rate(data.rows)),
         own(asked.decays, whole_decay / std::max(updates, 1000.0)),
         own(asked.dropouts, usual_dropout)});
  }
  return saved;
}

Weights<float> first_weights(const io::SavedModel<float>& saved, const NetworkSetup& member) {
  constexpr double least_share = 1e-6;
  Weights<float> weights = random_model<float>(member.topology, member.seed).weights;
  const std::vector<double>& class_weights = saved.training.class_weights;
  std::vector<double> shares;
  for (const ColumnRange& range : saved.model.scaling.targets)
    shares.push_back(range.mean * (class_weights.empty() ? 1 : class_weights.at(shares.size())));
  const double greatest = *std::max_element(shares.begin(), shares.end());
  std::vector<float>& last = weights.main.layers.back();
  for (std::size_t n = 0; n < shares.size() && greatest > 0; ++n) {
    last.at(n * (last.size() / shares.size())) =
        backend::log(static_cast<float>(std::max(shares[n] / greatest, least_share)));
  }
  return weights;
}

std::optional<PreparedTable> prepare_for_ensemble(const detail::Call& call,
                                                  const io::SavedModel<float>& saved,
                                                  const io::Dataset<double>& data) {
  const Scaling& scaling = saved.model.scaling;
  if (scaling.inputs.size() != saved.schema.inputs.size() || scaling.targets.empty())
    return std::nullopt;
  check_class_weights(call, saved.schema, saved.training.class_weights);
  io::Dataset<float> rows = scaled_rows(scaling, data);
  if (saved.training.data_fingerprint != fingerprint_of(rows, data.weights)) return std::nullopt;
  rows.weights = row_weights(data, saved.training.class_weights);
  return PreparedTable{std::move(rows), [scaling](const Scaling& /*none*/) { return scaling; }};
}

}  // namespace isokern::jobs
