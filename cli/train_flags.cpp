// The flags of train and predict.
#include "cli/flags.hpp"
#include "cli/support/flag_kinds.hpp"

namespace isokern::cli {
namespace {

constexpr const char* ensemble_group = "Ensemble";
constexpr const char* mbp_group = "Multiple Back-Propagation";

void add_csv_options(CLI::App& command, io::CsvOptions& options) {
  command
      .add_option("--encoding", options.encoding,
                  "The table's encoding, such as windows-1252 or utf-16")
      ->capture_default_str();
  command
      .add_option_function<std::string>(
          "--decimal",
          [&](const std::string& word) { options.decimal_mark = word == "point" ? '.' : ','; },
          "The decimal mark, where the numbers leave it open")
      ->check(CLI::IsMember({"point", "comma"}));
}

template <class Target>
CLI::Option* add_count(CLI::App& command, const char* flag, Target& target, const char* help) {
  return command.add_option(flag, target, help)->transform(CLI::Validator(check_whole_number, ""));
}

CLI::Option* as_list(CLI::Option* option) {
  return option->delimiter(',')->allow_extra_args(false);
}

void add_column_options(CLI::App& command, io::ColumnChoice& columns) {
  command.add_option("--target", columns.target,
                     "The column to predict, by name or from 1 (default: the last)");
  command.add_option("--ignore", columns.ignored, "A column to leave out; may be repeated")
      ->allow_extra_args(false);
  command
      .add_option("--text", columns.text,
                  "A column of text, whatever it looks like; may be repeated")
      ->allow_extra_args(false);
  command
      .add_option_function<std::string>(
          "--task",
          [&](const std::string& word) {
            columns.task = word == "classify" ? io::Task::classify : io::Task::regress;
          },
          "Overrides the guess from the target's values")
      ->check(CLI::IsMember({"classify", "regress"}));
}

void add_network_options(CLI::App& command, jobs::FitSetup& setup) {
  constexpr std::int64_t most_networks = 1 << 15;
  as_list(command.add_option_function<std::vector<int>>(
              "--hidden",
              [&](const std::vector<int>& widths) {
                setup.hidden = widths == std::vector{0} ? std::vector<int>() : widths;
              },
              "Widths of the hidden layers; 0 for none (default: 128,128,128)"))
      ->transform(CLI::Validator(check_whole_number, ""));
  as_list(add_count(command, "--gated", setup.gated,
                    "Layers to gate, from 1 for the first hidden one"));
  as_list(add_count(command, "--space-hidden", setup.space_hidden,
                    "Hidden widths of the network that gives the gates"));
  add_count(command, "--seed", setup.seed, "For the weights and the validation rows (default: 0)")
      ->check([](const std::string& text) { return text[0] == '-' ? "expected 0 or more" : ""; });
  command.add_option("--validation", setup.validation,
                     "The share of rows that a network holds out (default: 0.2; 0 for one of mbp)");
  add_count(command, "--networks", setup.networks,
            "The ensemble's members (default: 5), or how many mbp keeps the best of")
      ->check(CLI::Range(std::int64_t{1}, most_networks).description(""));
}

void add_ensemble_options(CLI::App& command, TrainArguments& arguments) {
  jobs::EnsembleOptions& options = arguments.setup.ensemble;
  auto* balance =
      command.add_flag("--balance-classes", options.balances_classes, "Let each class count alike");
  for (CLI::Option* option :
       {balance,
        command
            .add_option("--class-weight", arguments.class_weights,
                        "LABEL=WEIGHT, in place of 1; may be repeated")
            ->allow_extra_args(false)
            ->excludes(balance),
        command.add_option("--row-weights", arguments.columns.weight,
                           "A column of weights for the rows"),
        add_choice(command, "--activation", options.activation, "Of the hidden layers"),
        as_list(command.add_option("--rate", options.rates,
                                   "AdamW's rate; the members take a list in turn")),
        as_list(command.add_option("--decay", options.decays, "Its weight decay; likewise")),
        as_list(command.add_option("--dropout", options.dropouts,
                                   "The share of neurons to drop; likewise")),
        add_count(command, "--batch", options.batch,
                  "The rows of an update (default: 128 to 1024)"),
        add_count(command, "--updates", options.updates,
                  "The updates in all (default: 1000 to 20000)"),
        command.add_flag("--bfloat16", options.allows_bfloat16,
                         "Allow quicker, rounded products on a GPU")})
    option->group(ensemble_group);
}

void add_mbp_options(CLI::App& command, TrainArguments& arguments) {
  TrainOptions& options = arguments.setup.mbp;
  command
      .add_option("--goal", arguments.run.goal,
                  "The error to stop at (default: a tenth of a constant guess's, at most 0.02)")
      ->group(mbp_group);
  for (CLI::Option* option :
       {add_count(command, "--patience", options.patience,
                  "Epochs to wait for a better validation error; 0 for ever"),
        command.add_option("--step", options.step, "Each weight's first step"),
        command.add_option("--up", options.up, "The factor by which a step grows"),
        command.add_option("--down", options.down, "The factor by which it shrinks"),
        command.add_option("--momentum", options.momentum,
                           "The share of the last move that goes on")})
    option->capture_default_str()->group(mbp_group);
}

}  // namespace

void add_options(CLI::App& command, TrainArguments& arguments) {
  command.add_option("data", arguments.data, "The table, a CSV file")->required();
  command.add_option("model", arguments.model, "Where to save the model")->required();
  add_words<jobs::FitMethod>(command, "--method", arguments.method,
                             "The default is ensemble, or mbp with its flags or --gated");
  add_column_options(command, arguments.columns);
  add_csv_options(command, arguments.csv);
  add_network_options(command, arguments.setup);
  add_count(command, "--epochs", arguments.run.epochs, "The most passes over the rows");
  command.add_option("--save-every", arguments.run.seconds_between_saves, "Seconds between saves")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str();
  command.add_option("--test", arguments.test, "A further table to report on");
  command.add_option("--preview", arguments.preview, "Draw the learning curves in this .png file");
  command.add_flag("--resume", arguments.resumes, "Go on from the saved model, with the same data")
      ->excludes(add_overwrite(command, arguments.overwrites));
  add_ensemble_options(command, arguments);
  add_mbp_options(command, arguments);
  command.callback([&command, &arguments] {
    for (const CLI::Option* flag : command.parse_order()) {
      arguments.given_flags.insert(flag->get_name());
      if (flag->get_group() == ensemble_group) arguments.ensemble_flag = flag->get_name();
      if (flag->get_group() == mbp_group) arguments.mbp_flag = flag->get_name();
    }
  });
}

void add_options(CLI::App& command, PredictArguments& arguments) {
  command.add_option("model", arguments.model, "A model from isokern train")->required();
  command.add_option("data", arguments.data, "The table, a CSV file")->required();
  command.add_flag("--probabilities", arguments.wants_probabilities, "Print one for each class");
  add_csv_options(command, arguments.csv);
}

}  // namespace isokern::cli
