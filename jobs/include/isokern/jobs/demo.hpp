#pragma once

#include <string>
#include <vector>

namespace isokern::jobs {

struct DemoRow {
  std::string workload;
  std::string work;
  double ms;
  double bytes;
  bool passed;
};

/// Times each workload on generated inputs, and checks it against Serial.
std::vector<DemoRow> run_demo();

}  // namespace isokern::jobs
