// Trains the networks of either method, saves them on the way, and reports on them.
#include <algorithm>
#include <chrono>
#include <map>
#include <random>

#include "backends/runtime/buffer.hpp"
#include "isokern/trainer.hpp"
#include "jobs/src/table/assessor.hpp"
#include "jobs/src/table/methods.hpp"

namespace isokern::jobs {
namespace {

Trainer<float> trainer_of(const io::Dataset<float>& data,
                          const io::SavedTraining<float>& training) {
  const auto on_device = [&](const std::vector<float>& values) {
    return backend::Buffer<float>(values);
  };
  const auto as_rows = [&](const backend::Buffer<float>& values) {
    return values.matrix(data.rows, values.size() / data.rows);
  };
  const ExecutionSpace exec;
  const auto inputs = on_device(data.inputs);
  const auto targets = on_device(data.targets);
  Trainer<float> trainer =
      data.weights.empty()
          ? Trainer<float>(exec, as_rows(inputs), as_rows(targets), training.networks,
                           training.options)
          : Trainer<float>(exec, as_rows(inputs), as_rows(targets), training.networks,
                           training.options, on_device(data.weights).vector());
  for (std::size_t which = 0; which < training.states.size(); ++which)
    trainer.restore(training.states[which], which);
  return trainer;
}

std::int64_t epochs_of(const detail::Call& call, const FitRun& run,
                       const io::SavedModel<float>& saved, std::int64_t rows) {
  constexpr std::int64_t usual_epochs = 10'000;
  if (method_of(saved) == FitMethod::mbp) return run.epochs.value_or(usual_epochs);
  const std::int64_t all = saved.training.options.schedule_epochs;
  if (!run.epochs) return all;
  if (*run.epochs < 0) call.fail("epochs", "is " + std::to_string(*run.epochs), "0 or more");
  const double epochs = std::ceil(static_cast<double>(*run.epochs) / passes_in_epoch(saved, rows));
  return static_cast<std::int64_t>(std::min(epochs, static_cast<double>(all)));
}

void assess_mbp(const io::SavedModel<float>& saved, const io::Dataset<double>& data,
                FitReport& report) {
  const auto assess = [&](const RowList& rows) {
    return Assessor(saved, data).add({saved.model}, rows).result();
  };
  const RowList& held_out = saved.training.networks[report.chosen].held_out;
  report.training = assess(rows_except(data.rows, held_out));
  if (!held_out.empty()) report.validation = assess(held_out);
}

void assess_ensemble(const io::SavedModel<float>& saved, const io::Dataset<double>& data,
                     FitReport& report) {
  const std::vector<Model<float>> members = saved.members();
  report.training = Assessor(saved, data).add(members, rows_except(data.rows, {})).result();
  std::map<RowList, std::vector<Model<float>>> folds;
  for (std::size_t which = 0; which < members.size(); ++which)
    folds[saved.training.networks[which].held_out].push_back(members[which]);
  folds.erase(RowList());
  Assessor out_of_fold(saved, data);
  for (const auto& [rows, models] : folds) out_of_fold.add(models, rows);
  if (!folds.empty()) report.validation = out_of_fold.result();
}

}  // namespace

RowList shuffled_by_class(const io::Dataset<double>& data, std::uint64_t seed) {
  // The standard fixes this engine's output, but not that of std::shuffle.
  std::mt19937_64 engine(seed);
  std::vector<std::tuple<std::size_t, std::uint64_t, std::int64_t>> keys(data.rows);
  for (std::int64_t row = 0; row < data.rows; ++row)
    keys[row] = {data.classes.empty() ? 0 : data.classes[row], engine(), row};
  std::sort(keys.begin(), keys.end());
  RowList rows(data.rows);
  for (std::int64_t n = 0; n < data.rows; ++n) rows[n] = std::get<2>(keys[n]);
  return rows;
}

FitMethod method_of(const io::SavedModel<float>& saved) {
  return saved.model.topology.is_encoded() ? FitMethod::ensemble : FitMethod::mbp;
}

double passes_in_epoch(const io::SavedModel<float>& saved, std::int64_t rows) {
  const io::SavedTraining<float>& training = saved.training;
  if (training.options.batch == 0 || training.options.epoch_batches == 0) return 1;
  const auto trained = rows - static_cast<std::int64_t>(training.networks.at(0).held_out.size());
  return static_cast<double>(std::min(training.options.batch, trained)) *
         static_cast<double>(training.options.epoch_batches) / static_cast<double>(trained);
}

io::SavedModel<float> untrained_model(const io::Schema& schema, const io::Dataset<double>& data,
                                      const FitSetup& setup) {
  const detail::Call call("jobs::untrained_model");
  check_data(call, schema, data, true);
  const double share = setup.validation.value_or(setup.networks.value_or(1) > 1 ? 0.5 : 0);
  if (!(share >= 0 && share < 1) || (share > 0 && data.rows < 2))
    call.fail("setup.validation", setup.validation ? "is " + to_text(share) : "is needed",
              "0, or less than 1 with two rows or more");
  if (setup.networks.value_or(1) < 1) call.fail("setup.networks", "is below 1", "1 or more");
  return (setup.method == FitMethod::mbp ? untrained_mbp : untrained_ensemble)(call, schema, data,
                                                                               setup);
}

FitReport fit_table(const io::Dataset<double>& data, io::SavedModel<float>& saved,
                    const FitRun& run) {
  using Clock = std::chrono::steady_clock;
  const detail::Call call("jobs::fit_table");
  check_data(call, saved.schema, data, true);
  const bool is_ensemble = method_of(saved) == FitMethod::ensemble;
  std::optional<PreparedTable> table =
      is_ensemble ? prepare_for_ensemble(call, saved, data) : prepare_for_mbp(saved, data);
  if (!table) call.fail("data", "is not the data that the model was trained on", "the same table");
  Trainer<float> trainer = trainer_of(std::exchange(table->rows, {}), saved.training);
  if (is_ensemble && !saved.schema.labels.empty() && saved.training.states.empty()) {
    for (std::size_t which = 0; which < trainer.size(); ++which)
      trainer.set_weights(first_weights(saved, saved.training.networks[which]), which);
  }
  const auto undo = table->undo;
  const auto model_of = [&](std::size_t which) {
    Model<float> model = trainer.model(which);
    model.scaling = undo(model.scaling);
    return model;
  };
  Clock::time_point last_update = Clock::now();
  const auto update = [&](const std::function<void()>& then) {
    saved.training.states.clear();
    saved.others.clear();
    for (std::size_t which = 0; which < trainer.size(); ++which) {
      saved.training.states.push_back(trainer.state(which));
      if (is_ensemble && which > 0) saved.others.push_back(model_of(which));
    }
    saved.model = model_of(is_ensemble ? 0 : trainer.best());
    if (then) then();
    last_update = Clock::now();
  };
  if (run.on_start) update(run.on_start);
  trainer.on_progress([&](const std::vector<TrainStatus>& statuses) {
    const std::chrono::duration<double> waited = Clock::now() - last_update;
    if (run.save && waited.count() >= run.seconds_between_saves) update(run.save);
    return !run.on_progress || run.on_progress(statuses);
  });
  trainer.train(epochs_of(call, run, saved, data.rows), run.goal);
  update(run.save);

  FitReport report{is_ensemble ? 0 : trainer.best()};
  (is_ensemble ? assess_ensemble : assess_mbp)(saved, data, report);
  const double step = passes_in_epoch(saved, data.rows);
  for (std::size_t which = 0; which < trainer.size(); ++which) {
    // With batches, errors are taken at an epoch's end.
    const std::vector<EpochErrors>& history = trainer.history(which);
    const std::size_t first = trainer.status(which).epochs - history.size() + (is_ensemble ? 1 : 0);
    report.curves.push_back({step * static_cast<double>(first), step, history});
  }
  return report;
}

}  // namespace isokern::jobs
