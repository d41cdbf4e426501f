#pragma once

#include <map>
#include <string>
#include <vector>

#include "isokern/machine.hpp"

namespace isokern::perf {

struct Measurement {
  std::string name;
  double ms = 0;
  /// The least traffic that the work needs, and its time at the measured limit. Zero if unknown.
  double bytes = 0;
  double floor_ms = 0;
  bool is_correct = false;
  /// Workspace is set up outside the timed runs.
  double workspace_bytes = 0;
  double setup_ms = 0;
  std::string peer{};
  double peer_ms = 0;
  std::map<std::string, double> shape{};
};

void print_heading(const Machine& machine);
void print_row(const Measurement& measurement);
void write_json(const std::string& file, const Machine& machine,
                const std::vector<Measurement>& measurements);

}  // namespace isokern::perf
