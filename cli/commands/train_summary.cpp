#include "cli/commands/train_summary.hpp"

#include <algorithm>
#include <iomanip>

#include "cli/support/json.hpp"
#include "cli/support/terminal.hpp"

namespace isokern::cli {
namespace {

const TrainStatus& status_of(const TrainSummary& summary) {
  return summary.saved.training.states[summary.chosen].status;
}

std::string stop_word(const TrainSummary& summary) {
  const Stop stop = status_of(summary).stop;
  return summary.was_interrupted  ? "interrupted"
         : stop == Stop::goal     ? "goal"
         : stop == Stop::patience ? "patience"
                                  : "epochs";
}

void print_as_json(const TrainSummary& summary) {
  const io::SavedModel<float>& saved = summary.saved;
  const TrainStatus& status = status_of(summary);
  std::vector<std::int64_t> left_out = summary.notes.row_labels;
  for (std::int64_t& column : left_out) ++column;
  Json object{{"task", saved.schema.labels.empty() ? "regress" : "classify"},
              {"task_reason", summary.notes.task_reason},
              {"left_out", left_out},
              {"warnings", summary.warnings},
              {"widths", saved.model.topology.widths},
              {"gated", saved.model.topology.gated},
              {"labels", saved.schema.labels},
              {"networks", saved.training.networks.size()},
              {"seed", saved.training.networks[summary.chosen].seed},
              {"stop", stop_word(summary)},
              {"epochs", status.epochs},
              {"rollbacks", status.rollbacks},
              {"has_diverged", status.has_diverged},
              {"goal", json_number(status.goal)},
              {"error", json_number(status.error)}};
  if (status.validation_error < TrainStatus::none)
    object.update(
        {{"validation_error", status.validation_error}, {"best_epoch", status.best_epoch}});
  for (const auto& [name, set] : summary.assessments) {
    Json& entry = object[name] = {{"rows", set.rows},
                                  {"error", json_number(set.error)},
                                  {"constant_error", json_number(set.constant_error)},
                                  {"beats_constant", set.beats_constant()}};
    if (set.confusion.empty()) continue;
    entry.update({{"accuracy", set.accuracy},
                  {"constant_accuracy", set.constant_accuracy},
                  {"confusion", set.confusion}});
  }
  print_json(object);
}

void print_confusion(const std::string& name, const jobs::Assessment& set,
                     std::vector<std::string> labels) {
  constexpr std::size_t most_shown = 30;
  if (labels.empty() || labels.size() > most_shown) return;
  for (std::string& label : labels) label = printable(label);
  int width = io::printed_width(std::to_string(set.rows));
  for (const std::string& label : labels) width = std::max(width, io::printed_width(label));
  const auto put = [&](const std::string& text) {
    std::cout << std::string(width + 2 - io::printed_width(text), ' ') << text;
  };
  std::cout << name << " rows by true class (down) and predicted class (across):\n";
  put("");
  for (const std::string& label : labels) put(label);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    std::cout << '\n';
    put(labels[row]);
    for (const std::int64_t count : set.confusion[row]) put(std::to_string(count));
  }
  std::cout << '\n';
}

void print_choices(const TrainSummary& summary) {
  const std::size_t classes = summary.saved.schema.labels.size();
  if (!summary.notes.task_reason.empty()) {
    std::cout << "the task is "
              << (classes == 0 ? "regression"
                               : "to tell " + std::to_string(classes) + " classes apart")
              << ", since " << printable(summary.notes.task_reason) << '\n';
  }
  for (const std::int64_t column : summary.notes.row_labels)
    std::cout << "column " << column + 1
              << " is left out, since it only numbers or names the rows\n";
}

void print_assessment(const std::string& name, const jobs::Assessment& set) {
  const auto print_figures = [&](double error, double accuracy) {
    std::cout << "error " << error;
    if (!set.confusion.empty()) std::cout << ", accuracy " << 100 * accuracy << '%';
  };
  std::cout << name << ": " << set.rows << " rows, ";
  print_figures(set.error, set.accuracy);
  std::cout << "; a constant guess has ";
  print_figures(set.constant_error, set.constant_accuracy);
  std::cout << '\n';
  if (!set.beats_constant())
    std::cout << "the model is no better than a constant guess on the " << name << " rows\n";
}

}  // namespace

void print(const TrainSummary& summary, bool json) {
  if (json) return print_as_json(summary);
  const io::SavedModel<float>& saved = summary.saved;
  const TrainStatus& status = status_of(summary);
  const std::vector<int>& widths = saved.model.topology.widths;
  const std::string stop = stop_word(summary);
  print_choices(summary);
  std::cout << std::setprecision(4) << "trained a " << joined({widths.begin(), widths.end()}, "-")
            << " network for " << status.epochs << " epochs; "
            << (stop == "interrupted" ? "interrupted, and --resume goes on from here"
                : stop == "goal"      ? "it reached the goal"
                : stop == "patience"  ? "its validation error stopped falling"
                                      : "it did not reach the goal")
            << '\n';
  if (saved.training.networks.size() > 1) {
    std::cout << "it is the best of " << saved.training.networks.size() << ", with seed "
              << saved.training.networks[summary.chosen].seed << '\n';
  }
  if (status.validation_error < TrainStatus::none)
    std::cout << "the model has the weights after epoch " << status.best_epoch
              << ", which validated best\n";
  if (status.has_diverged)
    std::cout << "training diverged: the error rose from " << status.first_error << " to "
              << status.latest_error << '\n';
  for (const auto& [name, set] : summary.assessments) print_assessment(name, set);
  print_confusion(summary.assessments.back().first, summary.assessments.back().second,
                  saved.schema.labels);
}

}  // namespace isokern::cli
