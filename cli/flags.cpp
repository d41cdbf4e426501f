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

}  // namespace

void add_options(CLI::App& command, CompareArguments& arguments) {
  command.add_option("actual", arguments.actual, "An .npy file")->required();
  command.add_option("expected", arguments.expected, "The .npy file that it should match")
      ->required();
  command.add_option("--abs", arguments.tolerance.abs,
                     "Absolute tolerance; alone, the absolute rule");
  auto* rel = command.add_option("--rel", arguments.tolerance.rel,
                                 "Relative tolerance; alone, the relative rule");
  auto* rule =
      command
          .add_option(
              "--rule", arguments.tolerance.rule,
              "How the two combine (default: either); abs is 1e-8 and rel 1e-5 unless given")
          ->check(CLI::IsMember({"either", "both", "numpy"}));
  command.add_option("--ulp", arguments.tolerance.ulps, "Most representable values apart")
      ->transform(CLI::Validator(check_whole_number, ""))
      ->excludes(rel, rule);
  command.add_flag("--equal-nan", arguments.tolerance.equal_nan, "Let two NaNs pass");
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

}  // namespace isokern::cli
