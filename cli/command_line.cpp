#include <charconv>
#include <csignal>
#include <iostream>
#include <new>

#include <CLI/CLI.hpp>

#include "cli/choices.hpp"
#include "cli/commands.hpp"
#include "isokern/config.hpp"

namespace isokern::cli {
namespace {

/// An option that takes one of a few words, each standing for a value.
template <class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Value& value,
                        const std::string& help) {
  const Choices<Value> choices = choices_of(value);
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&value, choices](const std::string& word) {
    for (const auto& choice : choices) {
      if (choice.first == word) value = choice.second;
    }
  };
  return command.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(words))
      ->default_str(word_for(value));
}

/// CLI11 would read 010 as eight, and clamp a number that is too large.
std::string check_whole_number(std::string& text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size())
    return text + " is not a whole number below 2^63";
  text = std::to_string(number);
  return "";
}

void add_compare_options(CLI::App& command, CompareArguments& arguments) {
  command.add_option("actual", arguments.actual, "An .npy file")->required();
  command.add_option("expected", arguments.expected, "The .npy file that it should match")
      ->required();
  command.add_option("--abs", arguments.abs, "Absolute tolerance; alone, the absolute rule");
  auto* rel =
      command.add_option("--rel", arguments.rel, "Relative tolerance; alone, the relative rule");
  auto* rule = command
                   .add_option("--rule", arguments.rule,
                               "How the two combine (default: either, abs 1e-8, rel 1e-5)")
                   ->check(CLI::IsMember({"either", "both", "numpy"}));
  command.add_option("--ulp", arguments.ulps, "Most representable values apart")
      ->transform(CLI::Validator(check_whole_number, ""))
      ->excludes(rel, rule);
  command.add_flag("--equal-nan", arguments.equal_nan, "Let two NaNs pass");
}

void add_smooth_options(CLI::App& command, SmoothArguments& arguments) {
  SmoothOptions& options = arguments.options;
  const CLI::Validator whole_number(check_whole_number, "");
  command.add_option("input", arguments.input, "The image: FITS or .npy")->required();
  command.add_option("output", arguments.output, "Where to write the result")->required();
  auto* counts =
      command.add_option("--counts", options.counts, "Counts that each kernel must hold");
  auto* greatest =
      command.add_option("--max-radius", options.max_radius, "Greatest radius, in pixels");
  auto* least =
      command.add_option("--min-radius", options.min_radius, "Least radius")->capture_default_str();
  auto* radii = command
                    .add_option("--radii", options.radius_count,
                                "How many radii to try (default: steps of 1)")
                    ->transform(whole_number)
                    ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  add_choice(command, "--spacing", options.spacing, "How those radii are spaced")->needs(radii);
  add_choice(command, "--kernel", options.kernel, "The kernel's profile");
  add_choice(command, "--sampling", options.sampling,
             "ciao samples the profile as dmimgadapt does");
  add_choice(command, "--edges", options.edges, "clip keeps the flux; drop is HeCBench's rule");
  command.add_option("--hdu", arguments.hdu, "The input's HDU, from 0 (default: its first image)")
      ->transform(whole_number);
  command.add_option("--mask", arguments.mask, "An image that is 0 where pixels are left out");
  command.add_option("--exposure", arguments.exposure,
                     "An exposure map; the result is then a rate");
  command.add_flag_callback(
      "--no-norm", [&] { options.normalize = false; },
      "Take plain means, which do not keep the flux");
  auto* given = command
                    .add_option("--use-radius-map", arguments.given_radii,
                                "Take each pixel's radius from this image")
                    ->excludes(counts, greatest, least, radii);
  command.add_option("--radius-map", arguments.radius_map, "Also write each pixel's radius here");
  command.add_option("--norm-map", arguments.norm_map, "Also write the norm map here");
  command.add_option("--sum-map", arguments.sum_map,
                     "Also write the counts under each kernel here");
  command.add_option("--preview", arguments.preview,
                     "Draw input, result and radii in this PNG file");
  command.callback([=] {
    for (const CLI::Option* option : {counts, greatest}) {
      if (option->empty() && given->empty()) throw CLI::RequiredError(option->get_name());
    }
  });
}

void add_gaussian_options(CLI::App& command, GaussianFiles& files) {
  auto* mean = command.add_option("--mean", files.mean, "Means, n x d, in an .npy file");
  auto* variance =
      command.add_option("--variance", files.variance, "Variances: n, n x d, or one for all");
  auto* a = command.add_option("--a", files.a, "In their place: -1 / (2 variance)");
  auto* b = command.add_option("--b", files.b, "and mean / variance");
  mean->needs(variance)->excludes(a, b);
  variance->needs(mean);
  a->needs(b);
  b->needs(a);
  command.callback([=] {
    if (mean->empty() && a->empty())
      throw CLI::RequiredError("--mean with --variance, or --a with --b,");
  });
}

void add_index_options(CLI::App& command, IndexArguments& arguments) {
  command.add_option("database", arguments.database, "The index file to write")->required();
  add_gaussian_options(command, arguments.items);
  command.add_option("--log-weight", arguments.items.log_weight, "Log weights, n (default: 0)");
  command.add_flag("--append", arguments.appends,
                   "Add to the file's items in place of replacing them");
}

void add_search_options(CLI::App& command, SearchArguments& arguments) {
  constexpr std::int64_t greatest_k = 1 << 28;
  command.add_option("database", arguments.database, "An index file")->required();
  add_gaussian_options(command, arguments.queries);
  command.add_option("-k", arguments.k, "How many items to find for each query")
      ->required()
      ->transform(CLI::Validator(check_whole_number, ""))
      ->check(CLI::Range(std::int64_t{1}, greatest_k).description(""));
  add_choice(command, "--score", arguments.score, "What to rank by");
  command.add_option("--allowed", arguments.allowed,
                     "The only ids that may be found, in an .npy file");
  command.add_option("--ids", arguments.ids, "Write the ids to this .npy file");
  command.add_option("--scores", arguments.scores, "Write the scores to this .npy file");
}

ExitStatus parse_and_run(const Ranks& ranks, int argc, char** argv) {
  CLI::App app("Compute kernels for CUDA, OpenMP and Serial, from one source.", "isokern");
  app.set_version_flag("--version", ISOKERN_VERSION);
  app.require_subcommand(0, 1)->fallthrough();
  bool json = false;
  app.add_flag("--json", json, "Print the result as one JSON object");
  CompareArguments compare_arguments;
  SmoothArguments smooth_arguments;
  IndexArguments index_arguments;
  SearchArguments search_arguments;
  const auto* info = app.add_subcommand("info", "Show the backend, device and libraries");
  const auto* demo =
      app.add_subcommand("demo", "Run all five workloads and check them against Serial");
  auto* compare =
      app.add_subcommand("compare", "Say whether two arrays agree, and where they do not");
  auto* smooth = app.add_subcommand("smooth", "Smooth a count image adaptively");
  auto* index = app.add_subcommand("index", "Save Gaussians as an index");
  auto* search = app.add_subcommand("search", "Find the best matches in an index");
  add_compare_options(*compare, compare_arguments);
  add_smooth_options(*smooth, smooth_arguments);
  add_index_options(*index, index_arguments);
  add_search_options(*search, search_arguments);
  // An unset shell variable must not pass for a default.
  for (int i = 1; i < argc; ++i) {
    if (*argv[i] == '\0')
      throw std::runtime_error("argument " + std::to_string(i) + ", after " + argv[i - 1] +
                               ", is empty");
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return done;
  }
  if (info->parsed()) return run_info(json);
  if (ranks.count() > 1 && !(search->parsed() && ranks.uses_mpi())) {
    throw std::runtime_error(ranks.uses_mpi() ? "only search can be shared among ranks"
                                              : "this build has no MPI; expected one rank");
  }
  if (demo->parsed()) return run_demo(json);
  if (compare->parsed()) return run_compare(compare_arguments, json);
  if (smooth->parsed()) return run_smooth(smooth_arguments, json);
  if (index->parsed()) return run_index(index_arguments, json);
  if (search->parsed()) return run_search(ranks, search_arguments, json);
  throw std::runtime_error(
      "expected a command: info, demo, compare, smooth, index or search (see --help)");
}

}  // namespace

ExitStatus run_command_line(int argc, char** argv) {
  // A closed pipe or a full quota should end in a message, not in a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  const Ranks ranks;
  try {
    const ExitStatus status = parse_and_run(ranks, argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("standard output cannot be written");
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << "isokern: out of memory\n";
  } catch (const std::exception& error) {
    // All ranks have the same error, and one line will do.
    if (ranks.rank() != 0) return bad_call;
    const std::string_view message = error.what();
    std::cerr << (message.rfind("isokern::", 0) == 0 ? "" : "isokern: ") << message << '\n';
  }
  return bad_call;
}

}  // namespace isokern::cli
