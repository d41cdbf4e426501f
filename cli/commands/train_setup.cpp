#include "cli/commands/train_setup.hpp"

#include <algorithm>
#include <charconv>

#include "cli/support/choices.hpp"
#include "cli/support/terminal.hpp"

namespace isokern::cli {
namespace {

std::vector<double> class_weights_of(const std::vector<std::string>& given,
                                     const std::vector<std::string>& labels) {
  std::vector<double> weights(given.empty() ? 0 : labels.size(), 1);
  for (const std::string& pair : given) {
    // A label may hold = too, as in <=50K.
    const std::size_t sign = pair.rfind('=');
    const auto label = std::find(labels.begin(), labels.end(), pair.substr(0, sign));
    double weight = 0;
    const char* const end = pair.data() + pair.size();
    const auto read = std::from_chars(pair.data() + (sign + 1), end, weight);
    const std::string flag = "--class-weight " + printable(pair);
    if (sign == std::string::npos || read.ec != std::errc() || read.ptr != end)
      throw Error(flag + " has no weight; expected LABEL=WEIGHT");
    if (label == labels.end()) throw Error(flag + " names no class of the target");
    weights[label - labels.begin()] = weight;
  }
  return weights;
}

}  // namespace

jobs::FitMethod method_for(const TrainArguments& arguments, std::optional<jobs::FitMethod> saved) {
  using jobs::FitMethod;
  const bool has_gates = !arguments.setup.gated.empty() || !arguments.setup.space_hidden.empty();
  const FitMethod implied =
      has_gates || !arguments.mbp_flag.empty() ? FitMethod::mbp : FitMethod::ensemble;
  const FitMethod method = saved.value_or(arguments.method.value_or(implied));
  const bool is_mbp = method == FitMethod::mbp;
  if (const std::string& flag = is_mbp ? arguments.ensemble_flag : arguments.mbp_flag;
      !flag.empty()) {
    throw Error(flag + " belongs to --method " +
                word_for(is_mbp ? FitMethod::ensemble : FitMethod::mbp) + ", and the method is " +
                word_for(method));
  }
  if (is_mbp && !saved && !arguments.setup.hidden)
    throw Error("--hidden is required for --method mbp");
  return method;
}

jobs::FitSetup setup_for(const TrainArguments& arguments, jobs::FitMethod method,
                         const io::Schema& schema) {
  jobs::FitSetup setup = arguments.setup;
  setup.method = method;
  setup.ensemble.most_passes = arguments.run.epochs;
  setup.ensemble.class_weights = class_weights_of(arguments.class_weights, schema.labels);
  if (setup.ensemble.balances_classes && schema.labels.empty())
    throw Error("--balance-classes is given, and the target is a number");
  return setup;
}

void check_flags_are_unchanged(const TrainArguments& arguments, io::CsvTable& table,
                               const io::SavedModel<float>& saved,
                               const io::Dataset<double>& data) {
  const io::SavedTraining<float>& training = saved.training;
  const io::Schema& schema = saved.schema;
  const auto check = [&](const std::string& flag, bool is_same) {
    if (arguments.given_flags.count(flag) == 0 || is_same) return;
    throw Error(flag + " differs from what " + arguments.model +
                " was trained with; expected the same, or none");
  };
  const NetworkSetup& first = training.networks[0];
  jobs::FitSetup setup = setup_for(arguments, jobs::method_of(saved), schema);
  check("--method", arguments.method == setup.method);
  check("--seed", setup.seed == first.seed);
  check("--networks", setup.networks == static_cast<std::int64_t>(training.networks.size()));
  setup.seed = first.seed;
  setup.networks = training.networks.size();
  const io::SavedTraining<float> asked = jobs::untrained_model(schema, data, setup).training;
  const auto check_networks = [&](const std::string& flag, const auto& get) {
    for (std::size_t which = 0; which < asked.networks.size(); ++which)
      check(flag, get(asked.networks[which]) == get(training.networks[which]));
  };
  // The first width depends on the table, which is checked on its own.
  check_networks("--hidden", [](const auto& n) {
    return std::vector(n.topology.widths.begin() + 1, n.topology.widths.end());
  });
  check_networks("--gated", [](const auto& n) { return n.topology.gated; });
  check_networks("--space-hidden", [](const auto& n) { return n.topology.space_hidden; });
  check_networks("--activation", [](const auto& n) { return n.topology.activation; });
  check_networks("--validation", std::mem_fn(&NetworkSetup::held_out));
  check_networks("--rate", std::mem_fn(&NetworkSetup::rate));
  check_networks("--decay", std::mem_fn(&NetworkSetup::decay));
  check_networks("--dropout", std::mem_fn(&NetworkSetup::dropout));
  const auto check_option = [&](const std::string& flag, auto member) {
    check(flag, asked.options.*member == training.options.*member);
  };
  check_option("--step", &TrainOptions::step);
  check_option("--up", &TrainOptions::up);
  check_option("--down", &TrainOptions::down);
  check_option("--momentum", &TrainOptions::momentum);
  check_option("--patience", &TrainOptions::patience);
  check_option("--batch", &TrainOptions::batch);
  check_option("--updates", &TrainOptions::epoch_batches);
  check_option("--updates", &TrainOptions::schedule_epochs);
  check_option("--bfloat16", &TrainOptions::allows_bfloat16);
  for (const char* flag : {"--class-weight", "--balance-classes"})
    check(flag, asked.class_weights == training.class_weights);

  io::ColumnChoice choice = arguments.columns;
  check("--task", (choice.task == io::Task::regress) == schema.labels.empty());
  if (choice.target.empty() && choice.ignored.empty() && choice.weight.empty() &&
      choice.text.empty())
    return;
  if (choice.target.empty()) choice.target = std::to_string(schema.target + 1);
  if (choice.weight.empty() && schema.weight >= 0)
    choice.weight = std::to_string(schema.weight + 1);
  // Asking for regression spares the search for classes; only the columns matter here.
  choice.task =
      choice.text.empty() || schema.labels.empty() ? io::Task::regress : io::Task::classify;
  const io::Schema now = io::schema_of(table, choice);
  check("--target", now.target == schema.target);
  check("--row-weights", now.weight == schema.weight);
  check("--ignore", now.inputs == schema.inputs);
  check("--text", now.inputs != schema.inputs || now.categories == schema.categories);
}

}  // namespace isokern::cli
