#include <iostream>
#include <new>

#include "cli/flags.hpp"
#include "cli/support/signals.hpp"
#include "cli/support/terminal.hpp"
#include "isokern/config.hpp"

namespace isokern::cli {
namespace {

ExitStatus parse_and_run(std::optional<Ranks>& ranks, int argc, char** argv) {
  CLI::App app("Compute kernels for CUDA, OpenMP and Serial, from one source.", "isokern");
  app.set_version_flag("--version", ISOKERN_VERSION);
  app.require_subcommand(0, 1)->fallthrough();
  bool json = false;
  app.add_flag("--json", json, "Print the result as one JSON object");
  const auto add_command = [&](const char* name, const char* help, auto& arguments) {
    CLI::App* command = app.add_subcommand(name, help);
    add_options(*command, arguments);
    return command;
  };
  CompareArguments compare_arguments;
  SmoothArguments smooth_arguments;
  IndexArguments index_arguments;
  SearchArguments search_arguments;
  TrainArguments train_arguments;
  PredictArguments predict_arguments;
  const auto* info = app.add_subcommand("info", "Show the backend, device and libraries");
  const auto* demo =
      app.add_subcommand("demo", "Run all five workloads and check them against Serial");
  const auto* compare = add_command(
      "compare", "Say whether two arrays agree, and where they do not", compare_arguments);
  const auto* smooth = add_command("smooth", "Smooth a count image adaptively", smooth_arguments);
  const auto* index =
      add_command("index", "Save vectors or Gaussians as an index", index_arguments);
  const auto* search = add_command("search", "Find the best matches in an index", search_arguments);
  const auto* train = add_command("train", "Fit a model to a table", train_arguments);
  const auto* predict =
      add_command("predict", "Predict for each row of a table", predict_arguments);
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
  if (index->parsed()) return run_index(index_arguments, json);
  if (search->parsed()) return run_search(ranks.emplace(), search_arguments, json);
  if (train->parsed()) return run_train(train_arguments, json);
  if (predict->parsed()) return run_predict(predict_arguments, json);
  throw std::runtime_error("expected a command (see --help)");
}

}  // namespace

ExitStatus run_command_line(int argc, char** argv) {
  catch_signals();
  std::optional<Ranks> ranks;
  try {
    const ExitStatus status = parse_and_run(ranks, argc, argv);
    if (!std::cout.flush()) throw std::runtime_error("standard output cannot be written");
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << "isokern: out of host memory\n";
  } catch (const std::exception& error) {
    // All ranks have the same error, and one line will do.
    if (ranks && ranks->rank() != 0) return bad_call;
    const std::string_view message = error.what();
    std::cerr << (message.rfind("isokern:", 0) == 0 ? "" : "isokern: ") << printable(message)
              << '\n';
  }
  return bad_call;
}

}  // namespace isokern::cli
