#include <algorithm>
#include <sstream>

#include "cli/commands/commands.hpp"
#include "cli/commands/train_setup.hpp"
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
        outputs_({name_, arguments.preview}, {arguments.data, arguments.test},
                 arguments.resumes ? Existing::update : overwrite_if(arguments.overwrites)),
        destination_(outputs_[name_]) {}

  const Outputs& outputs() const { return outputs_; }

  void save(const io::SavedModel<float>& saved) {
    io::save_model(destination_, saved);
    destination_ = io::Destination::unless_changed(name_);
    lock_.emplace(name_, FileLock::IfTaken::refuse);
  }

 private:
  std::string name_;
  std::optional<FileLock> lock_;
  Outputs outputs_;
  io::Destination destination_;
};

std::string progress_text(const std::vector<TrainStatus>& statuses, std::int64_t schedule_epochs) {
  TrainStatus all;
  for (const TrainStatus& status : statuses) {
    all.epochs = std::max(all.epochs, status.epochs);
    all.error = std::min(all.error, status.error);
    all.validation_error = std::min(all.validation_error, status.validation_error);
  }
  std::ostringstream text;
  text.precision(4);
  if (schedule_epochs > 0) {
    text << "training: " << 100 * all.epochs / schedule_epochs << "%";
  } else {
    text << "training: epoch " << all.epochs;
  }
  text << ", error " << all.error;
  if (all.validation_error < TrainStatus::none) text << ", validation " << all.validation_error;
  return text.str();
}

/// By the arguments that the library's errors name.
std::map<std::string, std::string> flag_names(const TrainArguments& arguments) {
  std::map<std::string, std::string> names{{"networks[0].topology.widths", "--hidden"},
                                           {"networks[0].topology.gated", "--gated"},
                                           {"networks[0].topology.space_hidden", "--space-hidden"},
                                           {"setup.validation", "--validation"},
                                           {"setup.ensemble.batch", "--batch"},
                                           {"setup.ensemble.updates", "--updates"},
                                           {"setup.ensemble.most_passes", "--epochs"},
                                           {"setup.ensemble.class_weights", "--class-weight"},
                                           {"row_weights", arguments.data + ": the weights"},
                                           {"epochs", "--epochs"},
                                           {"goal", "--goal"},
                                           {"data", arguments.data + ":"},
                                           {"state", arguments.model + ": its state"}};
  for (const std::string option : {"step", "up", "down", "momentum", "patience"})
    names["options." + option] = "--" + option;
  const jobs::EnsembleOptions& lists = arguments.setup.ensemble;
  for (std::size_t n = 0; n < lists.rates.size() + lists.decays.size() + lists.dropouts.size();
       ++n) {
    for (const std::string setting : {"rate", "decay", "dropout"})
      names["networks[" + std::to_string(n) + "]." + setting] = "--" + setting;
  }
  return names;
}

jobs::FitReport train(const TrainArguments& arguments, jobs::FitMethod method, io::CsvTable& table,
                      const io::Dataset<double>& data, io::SavedModel<float>& saved,
                      ModelFile& file) {
  if (arguments.resumes) {
    check_flags_are_unchanged(arguments, table, saved, data);
  } else {
    saved = jobs::untrained_model(saved.schema, data, setup_for(arguments, method, saved.schema));
  }
  ProgressLine line;
  jobs::FitRun run = arguments.run;
  run.on_progress = [&](const std::vector<TrainStatus>& statuses) {
    line.show(progress_text(statuses, saved.training.options.schedule_epochs));
    return !is_interrupted();
  };
  run.on_start = [&] { io::check_can_save(arguments.model, saved); };
  run.save = [&] { file.save(saved); };
  return jobs::fit_table(data, saved, run);
}

}  // namespace

ExitStatus run_train(const TrainArguments& arguments, bool json) {
  check_is_replaceable(arguments.model, "model");
  if (!arguments.preview.empty()) io::check_preview_name(arguments.preview);
  ModelFile file(arguments);
  io::SavedModel<float> saved;
  TrainSummary summary{saved};
  if (arguments.resumes) saved = io::load_model<float>(arguments.model);
  if (arguments.resumes && (saved.training.networks.empty() || saved.schema.columns == 0))
    throw Error(arguments.model + ": holds no training to resume");
  const jobs::FitMethod method = method_for(
      arguments, arguments.resumes ? std::optional(jobs::method_of(saved)) : std::nullopt);
  io::CsvTable table(arguments.data, arguments.csv);
  if (!arguments.resumes) saved.schema = io::schema_of(table, arguments.columns, &summary.notes);
  const auto data = io::compact_dataset_of<double>(table, saved.schema);
  summary.warnings = table.warnings();
  summary.rows = data.rows;
  io::Dataset<double> test;
  if (!arguments.test.empty()) {
    io::CsvTable more(arguments.test, arguments.csv);
    test = io::compact_dataset_of<double>(more, saved.schema);
    summary.warnings.insert(summary.warnings.end(), more.warnings().begin(), more.warnings().end());
  }
  warn(summary.warnings);

  defer_interrupts();
  const Runtime runtime;
  const jobs::FitReport report = in_terms_of(
      flag_names(arguments), [&] { return train(arguments, method, table, data, saved, file); });
  if (!arguments.preview.empty())
    io::write_learning_curves(file.outputs()[arguments.preview], report.curves);
  summary.chosen = report.chosen;
  summary.was_interrupted = is_interrupted();
  summary.assessments.emplace_back("training", report.training);
  if (report.validation) summary.assessments.emplace_back("validation", *report.validation);
  if (test.rows > 0) {
    summary.assessments.emplace_back("test", jobs::assess_table(saved, test));
    for (const std::string& surprise : jobs::surprises_in(saved, test))
      warn({summary.warnings.emplace_back(printable(arguments.test) + ": " + surprise)});
  }
  print(summary, json);
  return done;
}

}  // namespace isokern::cli
