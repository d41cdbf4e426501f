#include <algorithm>
#include <sstream>

#include "cli/commands.hpp"
#include "cli/file_lock.hpp"
#include "cli/in_terms_of.hpp"
#include "cli/on_backend.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_line.hpp"
#include "cli/signals.hpp"
#include "cli/terminal.hpp"
#include "cli/train_summary.hpp"
#include "cli/training_setup.hpp"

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

std::size_t train(const TrainArguments& arguments, const io::Dataset<double>& data,
                  const TableRecentring& recentring, io::SavedModel<float>& saved,
                  ModelFile& file) {
  ProgressLine line("training:");
  const TrainingHooks hooks{[&](const std::vector<TrainStatus>& statuses) {
                              line.show(progress_text(statuses));
                              return !is_interrupted();
                            },
                            [&] { file.save(saved); }};
  return in_terms_of({{"networks[0].topology.widths", "--hidden"},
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
                       return train_on_backend(data, recentring, saved, arguments.model,
                                               arguments.limits, hooks);
                     });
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
  const TableRecentring recentring =
      arguments.resumes ? resumed_recentring(arguments, saved, data) : TableRecentring::of(data);
  if (arguments.resumes) {
    check_flags_are_unchanged(arguments, table, saved, data);
  } else {
    saved.training = new_training(arguments, saved.schema, data, recentring);
  }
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
  summary.chosen = train(arguments, data, recentring, saved, file);
  summary.was_interrupted = is_interrupted();

  const RowList& held_out = saved.training.networks[summary.chosen].held_out;
  summary.assessments.push_back(assess("training", saved, data, rows_except(data.rows, held_out)));
  if (!held_out.empty()) summary.assessments.push_back(assess("validation", saved, data, held_out));
  if (test.rows > 0)
    summary.assessments.push_back(assess("test", saved, test, rows_except(test.rows, {})));
  print(summary, json);
  return done;
}

}  // namespace isokern::cli
