#include "perf/arguments.hpp"

#include <CLI/CLI.hpp>

namespace isokern::perf {

std::variant<Arguments, int> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App app(
      "Times isokern's calls against this machine's memory limits, and checks their results.");
  app.add_option("--filter", arguments.filters, "Run the cases whose names contain one of these")
      ->delimiter(',');
  app.add_flag("--exact", arguments.matches_whole_names,
               "Filter by whole names of cases or groups");
  app.add_option("--sweep", arguments.sweep_seed, "Run random shapes from this seed instead");
  app.add_option("--table", arguments.table, "Time the default fit of this CSV file instead");
  app.add_option("--json", arguments.json_file, "Also write the results to this file");
  app.add_option("--runs", arguments.runs, "Timed runs of each case, of which the median counts")
      ->check(CLI::Range(9, 10000))
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return arguments;
}

}  // namespace isokern::perf
