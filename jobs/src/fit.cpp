// Sets networks up for a table, and trains them.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <random>

#include "backends/runtime/buffer.hpp"
#include "isokern/trainer.hpp"
#include "jobs/src/predict.hpp"
#include "jobs/src/recentring.hpp"

namespace isokern::jobs {
namespace {

/// FNV-1a over the values as they are trained on, so any spelling of one table has the same.
std::string fingerprint_of(const io::Dataset<double>& data, const TableRecentring& recentring) {
  std::uint64_t hash = 0xcbf29ce484222325;
  const auto add = [&](std::uint64_t bits) { hash = (hash ^ bits) * 0x100000001b3; };
  const auto add_columns = [&](const std::vector<double>& values,
                               const std::vector<Recentring>& columns) {
    for (std::size_t at = 0; at < values.size(); ++at) {
      const float value = columns[at % columns.size()].apply(values[at]);
      std::uint32_t bits = ~0U;
      if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof(bits));
      add(bits);
    }
    for (const Recentring& column : columns) {
      const double origin = column.origin();
      std::uint64_t bits = 0;
      std::memcpy(&bits, &origin, sizeof(bits));
      if (origin != 0 || column.exponent() != 0) add(bits + column.exponent());
    }
  };
  add_columns(data.inputs, recentring.inputs);
  add_columns(data.targets, recentring.targets);
  return std::to_string(hash);
}

/// Rows spread evenly over the classes, since many tables are sorted by class.
RowList validation_rows(const io::Dataset<double>& data, double fraction, std::uint64_t seed) {
  if (fraction == 0) return {};
  const auto count = std::clamp<std::int64_t>(
      std::llround(fraction * static_cast<double>(data.rows)), 1, data.rows - 1);
  // The standard fixes this engine's output, but not that of std::shuffle.
  std::mt19937_64 engine(seed);
  std::vector<std::tuple<std::size_t, std::uint64_t, std::int64_t>> shuffled(data.rows);
  for (std::int64_t row = 0; row < data.rows; ++row)
    shuffled[row] = {data.classes.empty() ? 0 : data.classes[row], engine(), row};
  std::sort(shuffled.begin(), shuffled.end());
  RowList rows(count);
  for (std::int64_t n = 0; n < count; ++n)
    rows[n] = std::get<2>(shuffled[(2 * n + 1) * data.rows / (2 * count)]);
  std::sort(rows.begin(), rows.end());
  return rows;
}

/// The one that the saved training began with.
TableRecentring recentring_for(const detail::Call& call, const io::SavedModel<float>& saved,
                               const io::Dataset<double>& data) {
  TableRecentring recentring = TableRecentring::of(data);
  if (saved.training.data_fingerprint == fingerprint_of(data, recentring)) return recentring;
  // The models that 1.0.0 saved were trained on the values as they are.
  for (auto* columns : {&recentring.inputs, &recentring.targets})
    columns->assign(columns->size(), Recentring());
  if (saved.training.data_fingerprint == fingerprint_of(data, recentring)) return recentring;
  call.fail("data", "is not the data that the model was trained on", "the same table");
}

Trainer<float> trainer_of(const io::Dataset<float>& data, const io::SavedModel<float>& saved) {
  Trainer<float> trainer(
      ExecutionSpace(),
      backend::Buffer<float>(data.inputs).matrix(data.rows, saved.schema.inputs.size()),
      backend::Buffer<float>(data.targets).matrix(data.rows, saved.schema.outputs()),
      saved.training.networks, saved.training.options);
  for (std::size_t which = 0; which < saved.training.states.size(); ++which)
    trainer.restore(saved.training.states[which], which);
  return trainer;
}

}  // namespace

io::SavedModel<float> untrained_model(const io::Schema& schema, const io::Dataset<double>& data,
                                      const FitSetup& setup) {
  const detail::Call call("jobs::untrained_model");
  check_data(call, schema, data, true);
  constexpr double usual_validation = 0.2;
  const double share = setup.validation.value_or(setup.networks > 1 ? usual_validation : 0);
  if (!(share >= 0 && share < 1) || (share > 0 && data.rows < 2))
    call.fail("setup.validation", "is " + to_text(share),
              "0, or less than 1 with two rows or more");
  Topology topology{setup.hidden, setup.gated, setup.space_hidden};
  topology.widths.insert(topology.widths.begin(), static_cast<int>(schema.inputs.size()));
  topology.widths.push_back(schema.outputs());
  io::SavedModel<float> saved{
      {}, schema, {setup.options, {}, {}, fingerprint_of(data, TableRecentring::of(data))}};
  const RowList held_out = validation_rows(data, share, setup.seed);
  for (std::int64_t which = 0; which < setup.networks; ++which)
    saved.training.networks.push_back({topology, setup.seed + which, held_out});
  return saved;
}

FitReport fit_table(const io::Dataset<double>& data, io::SavedModel<float>& saved,
                    const FitRun& run) {
  using Clock = std::chrono::steady_clock;
  const detail::Call call("jobs::fit_table");
  check_data(call, saved.schema, data, true);
  const TableRecentring recentring = recentring_for(call, saved, data);
  Trainer<float> trainer = trainer_of(recentring.apply(data), saved);
  Clock::time_point last_update;
  const auto update = [&](const std::function<void()>& then) {
    saved.training.states.clear();
    for (std::size_t which = 0; which < trainer.size(); ++which)
      saved.training.states.push_back(trainer.state(which));
    saved.model = trainer.model(trainer.best());
    saved.model.scaling = recentring.undo(saved.model.scaling);
    if (then) then();
    last_update = Clock::now();
  };
  update(run.on_start);
  trainer.on_progress([&](const std::vector<TrainStatus>& statuses) {
    const std::chrono::duration<double> waited = Clock::now() - last_update;
    if (run.save && waited.count() >= run.seconds_between_saves) update(run.save);
    return !run.on_progress || run.on_progress(statuses);
  });
  trainer.train(run.epochs, run.goal);
  update(run.save);

  const RowList& held_out = saved.training.networks[trainer.best()].held_out;
  FitReport report{trainer.best(), assess_rows(saved, data, rows_except(data.rows, held_out))};
  if (!held_out.empty()) report.validation = assess_rows(saved, data, held_out);
  return report;
}

}  // namespace isokern::jobs
