#include "cli/train_summary.hpp"

#include <algorithm>
#include <iomanip>

#include "cli/json.hpp"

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
  Json object{{"task", saved.schema.labels.empty() ? "regress" : "classify"},
              {"widths", saved.model.topology.widths},
              {"gated", saved.model.topology.gated},
              {"labels", saved.schema.labels},
              {"networks", saved.training.networks.size()},
              {"seed", saved.training.networks[summary.chosen].seed},
              {"stop", stop_word(summary)},
              {"epochs", status.epochs},
              {"rollbacks", status.rollbacks},
              {"has_diverged", status.has_diverged},
              {"error", json_number(status.error)}};
  if (status.validation_error < TrainStatus::none)
    object.update(
        {{"validation_error", status.validation_error}, {"best_epoch", status.best_epoch}});
  for (const Assessment& set : summary.assessments) {
    Json& entry = object[set.name] = {{"rows", set.rows}, {"error", json_number(set.error)}};
    if (!set.confusion.empty())
      entry.update({{"accuracy", set.accuracy()}, {"confusion", set.confusion}});
  }
  print_json(object);
}

void print_confusion(const Assessment& set, const std::vector<std::string>& labels) {
  constexpr std::size_t most_shown = 30;
  if (labels.empty() || labels.size() > most_shown) return;
  const auto letters_in = [](const std::string& text) {
    return std::count_if(text.begin(), text.end(), [](char byte) { return (byte & 0xc0) != 0x80; });
  };
  std::ptrdiff_t width = letters_in(std::to_string(set.rows));
  for (const std::string& label : labels) width = std::max(width, letters_in(label));
  const auto put = [&](const std::string& text) {
    std::cout << std::string(width + 2 - letters_in(text), ' ') << text;
  };
  std::cout << set.name << " rows by true class (down) and predicted class (across):\n";
  put("");
  for (const std::string& label : labels) put(label);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    std::cout << '\n';
    put(labels[row]);
    for (const std::int64_t count : set.confusion[row]) put(std::to_string(count));
  }
  std::cout << '\n';
}

}  // namespace

double Assessment::accuracy() const {
  std::int64_t right = 0;
  for (std::size_t label = 0; label < confusion.size(); ++label) right += confusion[label][label];
  return static_cast<double>(right) / static_cast<double>(rows);
}

Assessment assess(const std::string& name, const io::Schema& schema, const io::Dataset<float>& data,
                  const std::vector<float>& outputs, const std::vector<std::int64_t>& rows) {
  Assessment set{name, static_cast<std::int64_t>(rows.size())};
  set.confusion.assign(schema.labels.size(), std::vector<std::int64_t>(schema.labels.size()));
  const std::int64_t width = schema.outputs();
  for (const std::int64_t row : rows) {
    for (std::int64_t at = row * width; at < (row + 1) * width; ++at)
      set.error += std::pow(double{outputs[at]} - data.targets[at], 2);
    if (!schema.labels.empty())
      ++set.confusion[data.classes[row]][schema.class_of(&outputs[row * width])];
  }
  set.error = std::sqrt(set.error / static_cast<double>(set.rows * width));
  return set;
}

void print(const TrainSummary& summary, bool json) {
  if (json) return print_as_json(summary);
  const io::SavedModel<float>& saved = summary.saved;
  const TrainStatus& status = status_of(summary);
  const std::vector<int>& widths = saved.model.topology.widths;
  const std::string stop = stop_word(summary);
  std::cout << std::setprecision(4) << "trained a "
            << detail::joined({widths.begin(), widths.end()}, "-") << " network for "
            << status.epochs << " epochs; "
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
  for (const Assessment& set : summary.assessments) {
    std::cout << set.name << ": " << set.rows << " rows, error " << set.error;
    if (!set.confusion.empty()) std::cout << ", accuracy " << 100 * set.accuracy() << '%';
    std::cout << '\n';
  }
  print_confusion(summary.assessments.back(), saved.schema.labels);
}

}  // namespace isokern::cli
