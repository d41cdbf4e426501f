#include <algorithm>
#include <atomic>
#include <cmath>
#include <csignal>
#include <cstring>
#include <numeric>
#include <random>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/in_terms_of.hpp"
#include "cli/on_backend.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_line.hpp"
#include "cli/train_summary.hpp"

namespace isokern::cli {
namespace {

using RowList = std::vector<std::int64_t>;

std::atomic<bool> is_interrupted{false};

/// The first of these signals asks training to stop and save. The next one ends the program.
void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    if (!is_interrupted.exchange(true)) return;
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

/// FNV-1a over the values as they were read, so any spelling of one table has the same.
std::string fingerprint_of(const io::Dataset<float>& data) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::vector<float>* values : {&data.inputs, &data.targets}) {
    for (const float value : *values) {
      std::uint32_t bits = 0;
      if (!std::isnan(value)) std::memcpy(&bits, &value, sizeof(bits));
      hash = (hash ^ (std::isnan(value) ? ~0U : bits)) * 0x100000001b3;
    }
  }
  return std::to_string(hash);
}

/// Rows spread evenly over the classes, since many tables are sorted by class.
RowList validation_rows(const io::Dataset<float>& data, double fraction, std::uint64_t seed) {
  if (fraction == 0) return {};
  if (data.rows < 2) throw Error("--validation needs at least two rows");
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

Topology topology_of(const TrainArguments& arguments, const io::Schema& schema) {
  Topology topology{arguments.hidden, arguments.gated, arguments.space_hidden};
  if (topology.widths == std::vector{0}) topology.widths.clear();
  topology.widths.insert(topology.widths.begin(), static_cast<int>(schema.inputs.size()));
  topology.widths.push_back(schema.outputs());
  return topology;
}

io::SavedTraining<float> new_training(const TrainArguments& arguments, const io::Schema& schema,
                                      const io::Dataset<float>& data) {
  constexpr double usual_validation = 0.2;
  const std::int64_t count = arguments.networks;
  const std::uint64_t seed = arguments.seed;
  const RowList held_out =
      validation_rows(data, arguments.validation.value_or(count > 1 ? usual_validation : 0), seed);
  io::SavedTraining<float> training{arguments.options, {}, {}, fingerprint_of(data)};
  for (std::int64_t which = 0; which < count; ++which)
    training.networks.push_back({topology_of(arguments, schema), seed + which, held_out});
  return training;
}

/// The first call's flags may be given again, but not changed.
void check_resumable(const TrainArguments& arguments, io::CsvTable& table,
                     const io::SavedModel<float>& saved, const io::Dataset<float>& data) {
  const io::SavedTraining<float>& training = saved.training;
  if (training.data_fingerprint != fingerprint_of(data))
    throw Error(arguments.data + ": is not the data that " + arguments.model + " was trained on");
  const auto check = [&](const std::string& flag, bool is_same) {
    if (arguments.given_flags.count(flag) == 0 || is_same) return;
    throw Error(flag + " differs from what " + arguments.model +
                " was trained with; expected the same, or none");
  };
  const NetworkSetup& first = training.networks[0];
  check("--hidden", topology_of(arguments, saved.schema).widths == first.topology.widths);
  check("--gated", arguments.gated == first.topology.gated);
  check("--space-hidden", arguments.space_hidden == first.topology.space_hidden);
  check("--seed", static_cast<std::uint64_t>(arguments.seed) == first.seed);
  check("--networks", static_cast<std::size_t>(arguments.networks) == training.networks.size());
  check("--validation",
        validation_rows(data, arguments.validation.value_or(0), first.seed) == first.held_out);
  check("--step", arguments.options.step == training.options.step);
  check("--up", arguments.options.up == training.options.up);
  check("--down", arguments.options.down == training.options.down);
  check("--momentum", arguments.options.momentum == training.options.momentum);
  check("--patience", arguments.options.patience == training.options.patience);
  const io::Schema& schema = saved.schema;
  const io::ColumnChoice& choice = arguments.columns;
  check("--task", (choice.task == io::Task::regress) == schema.labels.empty());
  // Asking for regression spares the search for classes; only the columns matter here.
  if (!choice.target.empty())
    check("--target",
          io::schema_of(table, {choice.target, {}, io::Task::regress}).target == schema.target);
  if (!choice.ignored.empty()) {
    const std::string target = std::to_string(schema.target + 1);
    check("--ignore", io::schema_of(table, {target, choice.ignored, io::Task::regress}).inputs ==
                          schema.inputs);
  }
}

std::string progress_text(const std::vector<TrainStatus>& statuses) {
  TrainStatus all;
  for (const TrainStatus& status : statuses) {
    all.epochs = std::max(all.epochs, status.epochs);
    all.error = std::min(all.error, status.error);
    all.validation_error = std::min(all.validation_error, status.validation_error);
  }
  std::ostringstream text;
  text.precision(4);
  text << "epoch " << all.epochs << ", error " << all.error;
  if (all.validation_error < TrainStatus::none) text << ", validation " << all.validation_error;
  return text.str();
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

}  // namespace

ExitStatus run_train(const TrainArguments& arguments, bool json) {
  check_outputs({arguments.model}, {arguments.data, arguments.test});
  check_is_replaceable(arguments.model, "model");
  io::CsvTable table(arguments.data);
  io::SavedModel<float> saved;
  if (arguments.resumes) saved = io::load_model<float>(arguments.model);
  if (arguments.resumes && (saved.training.networks.empty() || saved.schema.columns == 0))
    throw Error(arguments.model + ": holds no training to resume");
  if (!arguments.resumes) saved.schema = io::schema_of(table, arguments.columns);
  const auto data = io::dataset_of<float>(table, saved.schema);
  if (arguments.resumes) {
    check_resumable(arguments, table, saved, data);
  } else {
    saved.training = new_training(arguments, saved.schema, data);
  }
  io::Dataset<float> test;
  if (!arguments.test.empty()) {
    io::CsvTable test_table(arguments.test);
    test = io::dataset_of<float>(test_table, saved.schema);
  }

  catch_interrupts();
  const Runtime runtime;
  const std::size_t chosen =
      in_terms_of({{"networks[0].topology.widths", "--hidden"},
                   {"networks[0].topology.gated", "--gated"},
                   {"networks[0].topology.space_hidden", "--space-hidden"},
                   {"options.step", "--step"},
                   {"options.up", "--up"},
                   {"options.down", "--down"},
                   {"options.momentum", "--momentum"},
                   {"options.patience", "--patience"},
                   {"epochs", "--epochs"},
                   {"goal", "--goal"},
                   {"state", arguments.model + ": its state"}},
                  [&] {
                    ProgressLine line("training:");
                    return train_on_backend(data, saved, arguments.model, arguments.limits,
                                            [&](const std::vector<TrainStatus>& statuses) {
                                              line.show(progress_text(statuses));
                                              return !is_interrupted;
                                            });
                  });
  io::save_model(arguments.model, saved);

  TrainSummary summary{saved, chosen, is_interrupted};
  const RowList& held_out = saved.training.networks[chosen].held_out;
  const std::vector<float> outputs = predict_on_backend(saved.model, data);
  summary.assessments.push_back(
      assess("training", saved.schema, data, outputs, rows_except(data.rows, held_out)));
  if (!held_out.empty())
    summary.assessments.push_back(assess("validation", saved.schema, data, outputs, held_out));
  if (test.rows > 0)
    summary.assessments.push_back(assess("test", saved.schema, test,
                                         predict_on_backend(saved.model, test),
                                         rows_except(test.rows, {})));
  print(summary, json);
  return done;
}

}  // namespace isokern::cli
