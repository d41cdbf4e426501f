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

ExitStatus parse_and_run(int argc, char** argv) {
  CLI::App app("Compute kernels for CUDA, OpenMP and Serial, from one source.", "isokern");
  app.set_version_flag("--version", ISOKERN_VERSION);
  app.require_subcommand(0, 1)->fallthrough();
  bool json = false;
  app.add_flag("--json", json, "Print the result as one JSON object");
  CompareArguments compare_arguments;
  SmoothArguments smooth_arguments;
  const auto* info = app.add_subcommand("info", "Show the backend, device and libraries");
  const auto* demo =
      app.add_subcommand("demo", "Run all five workloads and check them against Serial");
  auto* compare =
      app.add_subcommand("compare", "Say whether two arrays agree, and where they do not");
  auto* smooth = app.add_subcommand("smooth", "Smooth a count image adaptively");
  add_compare_options(*compare, compare_arguments);
  add_smooth_options(*smooth, smooth_arguments);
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
  if (demo->parsed()) return run_demo(json);
  if (compare->parsed()) return run_compare(compare_arguments, json);
  if (smooth->parsed()) return run_smooth(smooth_arguments, json);
  throw std::runtime_error("expected a command: info, demo, compare or smooth (see --help)");
}

}  // namespace

ExitStatus run_command_line(int argc, char** argv) {
  // A closed pipe or a full quota should end in a message, not in a signal.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const ExitStatus status = parse_and_run(argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("standard output cannot be written");
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << "isokern: out of memory\n";
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    std::cerr << (message.rfind("isokern::", 0) == 0 ? "" : "isokern: ") << message << '\n';
  }
  return bad_call;
}

}  // namespace isokern::cli
