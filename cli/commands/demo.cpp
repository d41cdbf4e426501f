#include <algorithm>
#include <cstdio>

#include "cli/commands/commands.hpp"
#include "cli/support/json.hpp"
#include "isokern/machine.hpp"

namespace isokern::cli {

ExitStatus run_demo(bool json) {
  const Runtime runtime;
  const Machine found = machine();
  const std::vector<jobs::DemoRow> rows = jobs::run_demo();
  const bool passed =
      std::all_of(rows.begin(), rows.end(), [](const jobs::DemoRow& row) { return row.passed; });
  const auto gb_per_s = [](const jobs::DemoRow& row) { return row.bytes / row.ms / 1e6; };
  if (json) {
    Json workloads = Json::array();
    for (const jobs::DemoRow& row : rows) {
      workloads.push_back({{"name", row.workload},
                           {"work", row.work},
                           {"ms", row.ms},
                           {"gb_per_s", gb_per_s(row)},
                           {"passed", row.passed}});
    }
    print_json({{"backend", found.backend},
                {"device", found.device},
                {"passed", passed},
                {"workloads", workloads}});
  } else {
    std::printf("%s backend on %s, checked against Serial\n\n", found.backend.c_str(),
                found.device.c_str());
    std::printf("%-9s %-44s %9s %8s  %s\n", "workload", "work", "ms", "GB/s", "verdict");
    for (const jobs::DemoRow& row : rows) {
      std::printf("%-9s %-44s %9.3f %8.1f  %s\n", row.workload.c_str(), row.work.c_str(), row.ms,
                  gb_per_s(row), row.passed ? "pass" : "FAIL");
    }
  }
  return passed ? done : differs;
}

}  // namespace isokern::cli
