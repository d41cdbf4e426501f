#include "cli/commands/train_summary.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "cli/support/choices.hpp"
#include "cli/support/json.hpp"
#include "cli/support/terminal.hpp"

namespace isokern::cli {
namespace {

bool is_ensemble(const TrainSummary& summary) {
  return jobs::method_of(summary.saved) == jobs::FitMethod::ensemble;
}

/// With its epochs as passes over the rows.
TrainStatus status_of(const TrainSummary& summary, std::size_t which) {
  TrainStatus status = summary.saved.training.states[which].status;
  const double passes = jobs::passes_in_epoch(summary.saved, summary.rows);
  for (std::int64_t* epochs : {&status.epochs, &status.best_epoch})
    *epochs = static_cast<std::int64_t>(std::ceil(passes * static_cast<double>(*epochs) - 1e-6));
  return status;
}

/// That of MBP's model, or the mean over an ensemble's members.
TrainStatus status_of(const TrainSummary& summary) {
  TrainStatus all = status_of(summary, summary.chosen);
  if (!is_ensemble(summary)) return all;
  const auto members = static_cast<std::int64_t>(summary.saved.training.states.size());
  for (std::int64_t which = 1; which < members; ++which) {
    const TrainStatus own = status_of(summary, which);
    all.error += own.error;
    all.validation_error += own.validation_error;
    all.best_epoch += own.best_epoch;
    all.has_diverged |= own.has_diverged;
  }
  all.error /= static_cast<double>(members);
  all.validation_error /= static_cast<double>(members);
  all.best_epoch = (all.best_epoch + members / 2) / members;
  return all;
}

/// From 1.
std::vector<std::int64_t> text_columns(const io::Schema& schema) {
  std::vector<std::int64_t> columns;
  for (std::size_t input = 0; input < schema.inputs.size(); ++input) {
    if (schema.is_text(input)) columns.push_back(schema.inputs[input] + 1);
  }
  return columns;
}

Json members_as_json(const TrainSummary& summary) {
  Json members = Json::array();
  for (const NetworkSetup& member : summary.saved.training.networks) {
    const TrainStatus status = status_of(summary, members.size());
    members.push_back({{"seed", member.seed},
                       {"rate", member.rate},
                       {"decay", member.decay},
                       {"dropout", member.dropout},
                       {"best_epoch", status.best_epoch},
                       {"validation_error", json_number(status.validation_error)},
                       {"has_diverged", status.has_diverged}});
  }
  return members;
}

std::string stop_word(const TrainSummary& summary) {
  const Stop stop = status_of(summary).stop;
  return summary.was_interrupted && stop != Stop::finished ? "interrupted"
         : stop == Stop::goal                              ? "goal"
         : stop == Stop::patience                          ? "patience"
                                                           : "epochs";
}

void print_as_json(const TrainSummary& summary) {
  const io::SavedModel<float>& saved = summary.saved;
  const TrainStatus status = status_of(summary);
  std::vector<std::int64_t> left_out = summary.notes.row_labels;
  left_out.insert(left_out.end(), summary.notes.unique_texts.begin(),
                  summary.notes.unique_texts.end());
  std::sort(left_out.begin(), left_out.end());
  for (std::int64_t& column : left_out) ++column;
  Json object{{"method", word_for(jobs::method_of(saved))},
              {"task", saved.schema.labels.empty() ? "regress" : "classify"},
              {"task_reason", summary.notes.task_reason},
              {"left_out", left_out},
              {"text_columns", text_columns(saved.schema)},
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
  if (is_ensemble(summary)) object["members"] = members_as_json(summary);
  for (const auto& [name, set] : summary.assessments) {
    Json& entry = object[name] = {{"rows", set.rows},
                                  {"error", json_number(set.error)},
                                  {"constant_error", json_number(set.constant_error)},
                                  {"beats_constant", set.beats_constant()}};
    if (is_ensemble(summary))
      entry.update(
          {{"loss", json_number(set.loss)}, {"constant_loss", json_number(set.constant_loss)}});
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
  const io::Schema& schema = summary.saved.schema;
  for (const std::int64_t column : summary.notes.unique_texts) {
    std::cout << "column " << column + 1
              << (schema.names.empty() ? "" : " ('" + printable(schema.names[column]) + "')")
              << " is left out, since its text differs in nearly every row\n";
  }
  if (const auto columns = text_columns(schema); !columns.empty()) {
    std::cout << (columns.size() == 1 ? "column " : "columns ") << joined(columns, ", ")
              << (columns.size() == 1 ? " holds" : " hold") << " categories\n";
  }
}

void print_assessment(const std::string& name, const jobs::Assessment& set,
                      bool has_probabilities) {
  const auto print_figures = [&](double error, double loss, double accuracy) {
    std::cout << (has_probabilities ? "log loss " : "error ") << (has_probabilities ? loss : error);
    if (!set.confusion.empty()) std::cout << ", accuracy " << 100 * accuracy << '%';
  };
  std::cout << name << ": " << set.rows << " rows, ";
  print_figures(set.error, set.loss, set.accuracy);
  std::cout << "; a constant guess has ";
  print_figures(set.constant_error, set.constant_loss, set.constant_accuracy);
  std::cout << '\n';
  if (!set.beats_constant() && !(set.loss < set.constant_loss))
    std::cout << "the model is no better than a constant guess on the " << name << " rows\n";
}

std::string widths_text(const TrainSummary& summary) {
  const std::vector<int>& widths = summary.saved.model.topology.widths;
  return joined({widths.begin(), widths.end()}, "-");
}

constexpr const char* interruption = "interrupted, and --resume goes on from here";

void print_ensemble(const TrainSummary& summary) {
  const TrainStatus status = status_of(summary);
  const auto& states = summary.saved.training.states;
  std::cout << "trained " << states.size()
            << (states.size() == 1 ? " network of " : " networks of ") << widths_text(summary)
            << " for " << status.epochs << " epochs"
            << (stop_word(summary) == "interrupted" ? std::string("; ") + interruption : "")
            << '\n';
  if (!status.has_diverged) return;
  const auto has_diverged = [](const auto& state) { return state.status.has_diverged; };
  std::cout << "training diverged in " << std::count_if(states.begin(), states.end(), has_diverged)
            << " of them, which keep their best weights; try a lower --rate\n";
}

void print_mbp(const TrainSummary& summary) {
  const io::SavedModel<float>& saved = summary.saved;
  const TrainStatus status = status_of(summary);
  const std::string stop = stop_word(summary);
  std::cout << "trained a " << widths_text(summary) << " network for " << status.epochs
            << " epochs; "
            << (stop == "interrupted" ? interruption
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
}

}  // namespace

void print(const TrainSummary& summary, bool json) {
  if (json) return print_as_json(summary);
  const io::SavedModel<float>& saved = summary.saved;
  print_choices(summary);
  std::cout << std::setprecision(4);
  (is_ensemble(summary) ? print_ensemble : print_mbp)(summary);
  for (const auto& [name, set] : summary.assessments)
    print_assessment(name, set, saved.model.topology.loss == Loss::cross_entropy);
  print_confusion(summary.assessments.back().first, summary.assessments.back().second,
                  saved.schema.labels);
}

}  // namespace isokern::cli
