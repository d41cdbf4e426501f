#include <algorithm>
#include <sstream>

#include "cli/commands/commands.hpp"
#include "cli/commands/train_summary.hpp"
#include "cli/support/file_lock.hpp"
#include "cli/support/in_terms_of.hpp"
#include "cli/support/outputs.hpp"
#include "cli/support/progress_line.hpp"
#include "cli/support/signals.hpp"
#include "cli/support/terminal.hpp"

namespace isokern::cli {
namespace {

/// The file that one run saves to again and again, and keeps other runs from.
class ModelFile {
 public:
  explicit ModelFile(const TrainArguments& arguments)
      : name_(arguments.model),
        lock_(std::in_place, name_, FileLock::IfTaken::refuse),
        destination_(Outputs(
            {name_}, {arguments.data, arguments.test},
            arguments.resumes ? Existing::update : overwrite_if(arguments.overwrites))[name_]) {}

  void save(const io::SavedModel<float>& saved) {
    io::save_model(destination_, saved);
    destination_ = io::Destination::unless_changed(name_);
    lock_.emplace(name_, FileLock::IfTaken::refuse);
  }

 private:
  std::string name_;
  std::optional<FileLock> lock_;
  io::Destination destination_;
};

std::string progress_text(const std::vector<TrainStatus>& statuses) {
  TrainStatus all;
  for (const TrainStatus& status : statuses) {
    all.epochs = std::max(all.epochs, status.epochs);
    all.error = std::min(all.error, status.error);
    all.validation_error = std::min(all.validation_error, status.validation_error);
  }
  std::ostringstream text;
  text.precision(4);
  text << "training: epoch " << all.epochs << ", error " << all.error;
  if (all.validation_error < TrainStatus::none) text << ", validation " << all.validation_error;
  return text.str();
}

/// The first call's flags may be given again, but not changed.
void check_flags_are_unchanged(const TrainArguments& arguments, io::CsvTable& table,
                               const io::SavedModel<float>& saved,
                               const io::Dataset<double>& data) {
  const io::SavedTraining<float>& training = saved.training;
  const auto check = [&](const std::string& flag, bool is_same) {
    if (arguments.given_flags.count(flag) == 0 || is_same) return;
    throw Error(flag + " differs from what " + arguments.model +
                " was trained with; expected the same, or none");
  };
  const NetworkSetup& first = training.networks[0];
  jobs::FitSetup setup = arguments.setup;
  setup.seed = first.seed;
  setup.networks = 1;
  const NetworkSetup asked = jobs::untrained_model(saved.schema, data, setup).training.networks[0];
  check("--hidden", asked.topology.widths == first.topology.widths);
  check("--gated", setup.gated == first.topology.gated);
  check("--space-hidden", setup.space_hidden == first.topology.space_hidden);
  check("--seed", arguments.setup.seed == first.seed);
  check("--networks",
        static_cast<std::size_t>(arguments.setup.networks) == training.networks.size());
  check("--validation", asked.held_out == first.held_out);
  check("--step", setup.options.step == training.options.step);
  check("--up", setup.options.up == training.options.up);
  check("--down", setup.options.down == training.options.down);
  check("--momentum", setup.options.momentum == training.options.momentum);
  check("--patience", setup.options.patience == training.options.patience);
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

jobs::FitReport train(const TrainArguments& arguments, io::CsvTable& table,
                      const io::Dataset<double>& data, io::SavedModel<float>& saved,
                      ModelFile& file) {
  if (arguments.resumes) {
    check_flags_are_unchanged(arguments, table, saved, data);
  } else {
    saved = jobs::untrained_model(saved.schema, data, arguments.setup);
  }
  ProgressLine line;
  jobs::FitRun run = arguments.run;
  run.on_progress = [&](const std::vector<TrainStatus>& statuses) {
    line.show(progress_text(statuses));
    return !is_interrupted();
  };
  run.on_start = [&] { io::check_can_save(arguments.model, saved); };
  run.save = [&] { file.save(saved); };
  return jobs::fit_table(data, saved, run);
}

}  // namespace

ExitStatus run_train(const TrainArguments& arguments, bool json) {
  check_is_replaceable(arguments.model, "model");
  ModelFile file(arguments);
  io::CsvTable table(arguments.data, arguments.csv);
  io::SavedModel<float> saved;
  TrainSummary summary{saved};
  if (arguments.resumes) saved = io::load_model<float>(arguments.model);
  if (arguments.resumes && (saved.training.networks.empty() || saved.schema.columns == 0))
    throw Error(arguments.model + ": holds no training to resume");
  if (!arguments.resumes) saved.schema = io::schema_of(table, arguments.columns, &summary.notes);
  const auto data = io::dataset_of<double>(table, saved.schema);
  summary.warnings = table.warnings();
  io::Dataset<double> test;
  if (!arguments.test.empty()) {
    io::CsvTable more(arguments.test, arguments.csv);
    test = io::dataset_of<double>(more, saved.schema);
    summary.warnings.insert(summary.warnings.end(), more.warnings().begin(), more.warnings().end());
  }
  warn(summary.warnings);

  defer_interrupts();
  const Runtime runtime;
  const jobs::FitReport report =
      in_terms_of({{"networks[0].topology.widths", "--hidden"},
                   {"networks[0].topology.gated", "--gated"},
                   {"networks[0].topology.space_hidden", "--space-hidden"},
                   {"setup.validation", "--validation"},
                   {"options.step", "--step"},
                   {"options.up", "--up"},
                   {"options.down", "--down"},
                   {"options.momentum", "--momentum"},
                   {"options.patience", "--patience"},
                   {"epochs", "--epochs"},
                   {"goal", "--goal"},
                   {"data", arguments.data + ":"},
                   {"state", arguments.model + ": its state"}},
                  [&] { return train(arguments, table, data, saved, file); });
  summary.chosen = report.chosen;
  summary.was_interrupted = is_interrupted();
  summary.assessments.emplace_back("training", report.training);
  if (report.validation) summary.assessments.emplace_back("validation", *report.validation);
  if (test.rows > 0) summary.assessments.emplace_back("test", jobs::assess_table(saved, test));
  print(summary, json);
  return done;
}

}  // namespace isokern::cli
