#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "perf/arguments.hpp"
#include "perf/limits.hpp"
#include "perf/report.hpp"

namespace isokern::perf {

using Action = std::function<void()>;

struct Case {
  /// "group/variant" counts toward "group", which is as slow as its slowest variant.
  std::string name;
  Traffic traffic;
  double bytes;
  /// Untimed. Makes the inputs, and spoils the outputs so that the check can fail.
  Action prepare;
  Action run;
  std::function<bool()> check;
  /// Small enough to stay in cache, so it is repeated, and held against a loop of its own size.
  bool in_cache = false;
  /// Returns the bytes of workspace after a first call.
  std::function<std::size_t()> workspace_bytes{};
  std::string peer{};
  /// Returns the peer's time.
  std::function<double()> time_peer{};
  /// The epochs in a run. The time is that of one.
  int steps = 1;
  /// What a peer needs to run the same case.
  std::map<std::string, double> shape{};
};

class Bench {
 public:
  explicit Bench(Arguments arguments) : arguments_(std::move(arguments)) {}

  /// Measures and prints a case, if the filters pick it.
  void run(const Case& work);

  /// Whether a filter asks for this very thing. The largest cases run only then.
  bool is_named(const std::string& name) const;

  double time(const Action& action) const;

  /// Prints the groups, and returns everything.
  std::vector<Measurement> finish();

 private:
  double limit_bytes_per_ms(const Case& work);
  void record(const Measurement& measurement);

  Arguments arguments_;
  std::map<std::string, double> limits_;
  std::vector<Measurement> measurements_;
};

void run_layout_cases(Bench& bench);
void run_sum_cases(Bench& bench);
void run_access_cases(Bench& bench);
void run_compare_cases(Bench& bench);
void run_cascade_cases(Bench& bench);
void run_smooth_cases(Bench& bench);
void run_score_cases(Bench& bench);
void run_search_cases(Bench& bench);
void run_network_cases(Bench& bench);
void run_training_cases(Bench& bench);
void run_file_cases(Bench& bench);
void run_fit_case(Bench& bench, const std::string& table);

void run_network_sweep(Bench& bench, std::uint64_t seed);
void run_search_sweep(Bench& bench, std::uint64_t seed);
void run_smooth_sweep(Bench& bench, std::uint64_t seed);

}  // namespace isokern::perf
