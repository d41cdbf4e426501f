#include "cli/flags.hpp"

#include "cli/support/flag_kinds.hpp"

namespace isokern::cli {
namespace {

/// Returns --vectors.
CLI::Option* add_item_options(CLI::App& command, ItemFiles& files) {
  auto* mean = command.add_option("--mean", files.mean, "Means, n x d, in an .npy file");
  auto* variance =
      command.add_option("--variance", files.variance, "Variances: n, n x d, or one for all");
  auto* a = command.add_option("--a", files.a, "In their place: -1 / (2 variance)");
  auto* b = command.add_option("--b", files.b, "and mean / variance");
  mean->needs(variance)->excludes(a, b);
  variance->needs(mean);
  a->needs(b);
  b->needs(a);
  return command.add_option("--vectors", files.vectors, "Or plain vectors, n x d")
      ->excludes(mean, a);
}

void require_items(const ItemFiles& files) {
  if (files.centres().empty())
    throw CLI::RequiredError("--vectors, or --mean with --variance, or --a with --b,");
}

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

}  // namespace

void add_options(CLI::App& command, CompareArguments& arguments) {
  command.add_option("actual", arguments.actual, "An .npy file")->required();
  command.add_option("expected", arguments.expected, "The .npy file that it should match")
      ->required();
  command.add_option("--abs", arguments.abs, "Absolute tolerance; alone, the absolute rule");
  auto* rel =
      command.add_option("--rel", arguments.rel, "Relative tolerance; alone, the relative rule");
  auto* rule =
      command
          .add_option(
              "--rule", arguments.rule,
              "How the two combine (default: either); abs is 1e-8 and rel 1e-5 unless given")
          ->check(CLI::IsMember({"either", "both", "numpy"}));
  command.add_option("--ulp", arguments.ulps, "Most representable values apart")
      ->transform(CLI::Validator(check_whole_number, ""))
      ->excludes(rel, rule);
  command.add_flag("--equal-nan", arguments.equal_nan, "Let two NaNs pass");
}

void add_options(CLI::App& command, IndexArguments& arguments) {
  command.add_option("database", arguments.database, "The index file to write")->required();
  auto* vectors = add_item_options(command, arguments.items);
  add_words<Metric>(command, "--metric", arguments.metric, "What to rank vectors by")
      ->needs(vectors);
  command.add_option("--log-weight", arguments.items.log_weight, "Log weights, n (default: 0)")
      ->excludes(vectors);
  command.add_option("--item-ids", arguments.items.ids,
                     "Your own ids, n (default: a count from 0)");
  auto* overwrite = add_overwrite(command, arguments.overwrites);
  command.add_flag("--append", arguments.appends, "Add to the file's items")->excludes(overwrite);
  command.add_option("--remove", arguments.removed, "First remove the items with these ids")
      ->excludes(overwrite);
  command.callback([&arguments] {
    const ItemFiles& items = arguments.items;
    if (arguments.removed.empty() || !items.ids.empty() || !items.log_weight.empty())
      require_items(items);
  });
}

void add_options(CLI::App& command, SearchArguments& arguments) {
  constexpr std::int64_t greatest_k = 1 << 28;
  command.add_option("database", arguments.database, "An index file")->required();
  auto* vectors = add_item_options(command, arguments.queries);
  auto* k = command.add_option("-k", arguments.k, "How many items to find for each query")
                ->transform(CLI::Validator(check_whole_number, ""))
                ->check(CLI::Range(std::int64_t{1}, greatest_k).description(""));
  command
      .add_option("--threshold", arguments.threshold,
                  "Or find all that score above this; under l2, below it")
      ->excludes(k);
  add_choice(command, "--score", arguments.score, "What to rank Gaussians by")->excludes(vectors);
  command.add_option("--allowed", arguments.allowed,
                     "The only ids that may be found, in an .npy file");
  command.add_option("--ids", arguments.ids, "Write the ids to this .npy file");
  command.add_option("--scores", arguments.scores, "Write the scores to this .npy file");
  add_overwrite(command, arguments.overwrites);
  command.callback([&arguments] {
    require_items(arguments.queries);
    if (arguments.k == 0 && !arguments.threshold) throw CLI::RequiredError("-k or --threshold");
  });
}

void add_options(CLI::App& command, TrainArguments& arguments) {
  const CLI::Validator whole_number(check_whole_number, "");
  const auto add_list = [&](const char* flag, std::vector<int>& values, const char* help) {
    return command.add_option(flag, values, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(whole_number);
  };
  constexpr std::int64_t most_networks = 1 << 15;
  TrainOptions& options = arguments.setup.options;
  command.add_option("data", arguments.data, "The table, a CSV file")->required();
  command.add_option("model", arguments.model, "Where to save the model")->required();
  const auto* hidden = add_list("--hidden", arguments.setup.hidden,
                                "Widths of the hidden layers, such as 30,10; 0 for none");
  add_list("--gated", arguments.setup.gated, "Layers to gate, from 1 for the first hidden one");
  add_list("--space-hidden", arguments.setup.space_hidden,
           "Hidden widths of the network that gives the gates");
  command.add_option("--target", arguments.columns.target,
                     "The column to predict, by name or from 1 (default: the last)");
  command
      .add_option("--ignore", arguments.columns.ignored, "A column to leave out; may be repeated")
      ->allow_extra_args(false);
  command
      .add_option("--text", arguments.columns.text,
                  "A column of text, whatever it looks like; may be repeated")
      ->allow_extra_args(false);
  add_csv_options(command, arguments.csv);
  command
      .add_option_function<std::string>(
          "--task",
          [&](const std::string& word) {
            arguments.columns.task = word == "classify" ? io::Task::classify : io::Task::regress;
          },
          "Overrides the guess from the target's values")
      ->check(CLI::IsMember({"classify", "regress"}));
  command.add_option("--epochs", arguments.run.epochs, "The most that this call runs")
      ->transform(whole_number)
      ->capture_default_str();
  command.add_option("--goal", arguments.run.goal,
                     "The error to stop at (default: a tenth of a constant guess's, at most 0.02)");
  command.add_option("--save-every", arguments.run.seconds_between_saves, "Seconds between saves")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str();
  command
      .add_option("--seed", arguments.setup.seed,
                  "For the weights and the validation rows (default: 0)")
      ->transform(whole_number)
      ->check([](const std::string& text) { return text[0] == '-' ? "expected 0 or more" : ""; });
  command.add_option("--validation", arguments.setup.validation,
                     "The share of rows to hold out (default: 0, or 0.2 with --networks)");
  command
      .add_option("--networks", arguments.setup.networks,
                  "Train so many, with rising seeds, and keep the best")
      ->transform(whole_number)
      ->check(CLI::Range(std::int64_t{1}, most_networks).description(""));
  command
      .add_option("--patience", options.patience,
                  "Epochs to wait for a better validation error; 0 for ever")
      ->transform(whole_number)
      ->capture_default_str();
  command.add_option("--step", options.step, "Each weight's first step")->capture_default_str();
  command.add_option("--up", options.up, "The factor by which a step grows")->capture_default_str();
  command.add_option("--down", options.down, "The factor by which it shrinks")
      ->capture_default_str();
  command.add_option("--momentum", options.momentum, "The share of the last move that goes on")
      ->capture_default_str();
  command.add_option("--test", arguments.test, "A further table to report on");
  command.add_flag("--resume", arguments.resumes, "Go on from the saved model, with the same data")
      ->excludes(add_overwrite(command, arguments.overwrites));
  command.callback([hidden, &command, &arguments] {
    for (const CLI::Option* flag : command.parse_order())
      arguments.given_flags.insert(flag->get_name());
    if (hidden->empty() && !arguments.resumes) throw CLI::RequiredError("--hidden");
    if (arguments.setup.hidden == std::vector{0}) arguments.setup.hidden.clear();
  });
}

void add_options(CLI::App& command, PredictArguments& arguments) {
  command.add_option("model", arguments.model, "A model from isokern train")->required();
  command.add_option("data", arguments.data, "The table, a CSV file")->required();
  add_csv_options(command, arguments.csv);
}

}  // namespace isokern::cli
