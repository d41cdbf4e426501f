#include <algorithm>
#include <exception>
#include <iostream>

#include <Kokkos_Core.hpp>

#include "perf/bench.hpp"

namespace isokern::perf {
namespace {

void run_listed_cases(Bench& bench) {
  run_layout_cases(bench);
  run_sum_cases(bench);
  run_access_cases(bench);
  run_compare_cases(bench);
  run_cascade_cases(bench);
  run_smooth_cases(bench);
  run_search_cases(bench);
  run_score_cases(bench);
  run_network_cases(bench);
  run_training_cases(bench);
  run_file_cases(bench);
}

int run(const Arguments& arguments) {
  if (const auto reason = why_unavailable()) throw std::runtime_error(*reason);
  const Kokkos::ScopeGuard kokkos;
  print_heading(machine());
  Bench bench(arguments);
  if (arguments.sweep_seed) {
    run_network_sweep(bench, *arguments.sweep_seed);
    run_search_sweep(bench, *arguments.sweep_seed);
    run_smooth_sweep(bench, *arguments.sweep_seed);
  } else if (!arguments.table.empty()) {
    run_fit_case(bench, arguments.table);
  } else {
    run_listed_cases(bench);
  }
  const std::vector<Measurement> results = bench.finish();
  if (results.empty()) throw std::runtime_error("no case matches --filter");
  if (!arguments.json_file.empty()) write_json(arguments.json_file, machine(), results);
  return std::all_of(results.begin(), results.end(),
                     [](const Measurement& m) { return m.is_correct; })
             ? 0
             : 1;
}

}  // namespace
}  // namespace isokern::perf

int main(int argc, char** argv) {
  try {
    const auto parsed = isokern::perf::parse_arguments(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    return isokern::perf::run(std::get<isokern::perf::Arguments>(parsed));
  } catch (const std::exception& error) {
    std::cerr << "isokern-perf: " << error.what() << '\n';
    return 2;
  }
}
