#include "perf/report.hpp"

#include <cstdio>

#include <nlohmann/json.hpp>

#include "io/src/common/files.hpp"

namespace isokern::perf {
namespace {

double gigabytes_per_second(const Measurement& measurement) {
  return measurement.bytes / measurement.ms / 1e6;
}

}  // namespace

void print_heading(const Machine& machine) {
  std::printf("%s, %s backend, Kokkos %s\n\n", machine.device.c_str(), machine.backend.c_str(),
              machine.kokkos.c_str());
  std::printf("%-44s %10s %8s %9s  %s\n", "case", "ms", "GB/s", "of limit", "check");
}

void print_row(const Measurement& m) {
  std::printf("%-44s %10.4f", m.name.c_str(), m.ms);
  m.bytes > 0 ? std::printf(" %8.2f", gigabytes_per_second(m)) : std::printf(" %8s", "");
  m.floor_ms > 0 ? std::printf(" %8.0f%%", 100 * m.floor_ms / m.ms) : std::printf(" %9s", "");
  std::printf("  %s", m.is_correct ? "ok" : "WRONG");
  if (m.workspace_bytes > 0)
    std::printf("  workspace %.1f MB, set up in %.2f ms", m.workspace_bytes / 1e6, m.setup_ms);
  if (!m.peer.empty()) std::printf("  %s takes %.1fx as long", m.peer.c_str(), m.peer_ms / m.ms);
  std::printf("\n");
  std::fflush(stdout);
}

void write_json(const std::string& file, const Machine& machine,
                const std::vector<Measurement>& measurements) {
  using Json = nlohmann::ordered_json;
  Json cases = Json::array();
  for (const Measurement& m : measurements) {
    Json entry{{"name", m.name}, {"ms", m.ms}, {"correct", m.is_correct}};
    if (m.bytes > 0) entry["gb_per_s"] = gigabytes_per_second(m);
    if (m.floor_ms > 0) entry.update({{"floor_ms", m.floor_ms}, {"share", m.floor_ms / m.ms}});
    if (m.workspace_bytes > 0)
      entry.update({{"workspace_bytes", m.workspace_bytes}, {"setup_ms", m.setup_ms}});
    if (!m.peer.empty()) entry.update({{"peer", m.peer}, {"peer_ms", m.peer_ms}});
    if (!m.shape.empty()) entry["shape"] = m.shape;
    cases.push_back(entry);
  }
  const Json all{{"device", machine.device},
                 {"backend", machine.backend},
                 {"kokkos", machine.kokkos},
                 {"threads", machine.threads},
                 {"cases", cases}};
  io::detail::replace_file(file, {all.dump(2), "\n"});
}

}  // namespace isokern::perf
