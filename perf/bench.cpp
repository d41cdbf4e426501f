#include "perf/bench.hpp"

#include <algorithm>
#include <cstdio>

#include "backends/runtime/stopwatch.hpp"
#include "perf/data.hpp"

namespace isokern::perf {
namespace {

constexpr int cached_repeats = 50;
constexpr std::int64_t streaming_bytes = scaled(std::int64_t{1} << 32);

}  // namespace

bool Bench::is_named(const std::string& name) const {
  const auto& filters = arguments_.filters;
  return std::any_of(filters.begin(), filters.end(),
                     [&](const std::string& filter) { return filter.rfind(name, 0) == 0; });
}

double Bench::time(const Action& action) const {
  return backend::median_milliseconds(ExecutionSpace(), arguments_.runs, action);
}

double Bench::limit_bytes_per_ms(const Case& work) {
  const auto bytes = work.in_cache ? static_cast<std::int64_t>(work.bytes) : streaming_bytes;
  const std::string kind = work.traffic == Traffic::read    ? "read"
                           : work.traffic == Traffic::write ? "write"
                                                            : "copy";
  const std::string name =
      "limit." + kind + (work.in_cache ? "." + std::to_string(bytes / 1024) + "KiB" : "");
  if (limits_.count(name) == 0) {
    const double ms = limit_milliseconds(work.traffic, bytes, arguments_.runs,
                                         work.in_cache ? cached_repeats : 1);
    limits_[name] = static_cast<double>(bytes) / ms;
    record({name, ms, static_cast<double>(bytes), ms, true});
  }
  return limits_[name];
}

void Bench::run(const Case& work) {
  const auto picks = [&](const std::string& filter) {
    return arguments_.matches_whole_names ? work.name.substr(0, work.name.find('/')) == filter
                                          : work.name.find(filter) != std::string::npos;
  };
  const auto& filters = arguments_.filters;
  if (!filters.empty() && std::none_of(filters.begin(), filters.end(), picks)) return;

  Measurement measurement{work.name, 0, work.bytes};
  measurement.shape = work.shape;
  if (work.bytes > 0 && work.traffic != Traffic::file)
    measurement.floor_ms = work.bytes / limit_bytes_per_ms(work);
  work.prepare();
  const double first_ms = backend::milliseconds(ExecutionSpace(), work.run);
  const int repeats = work.in_cache ? cached_repeats : 1;
  measurement.ms = time([&] {
                     for (int i = 0; i < repeats; ++i) work.run();
                   }) /
                   repeats;
  const double whole_ms = std::exchange(measurement.ms, measurement.ms / work.steps);
  measurement.is_correct = work.check();
  if (work.workspace_bytes) {
    measurement.workspace_bytes = static_cast<double>(work.workspace_bytes());
    measurement.setup_ms = std::max(first_ms - whole_ms, 0.0);
  }
  if (work.time_peer) {
    measurement.peer_ms = work.time_peer();
    if (measurement.peer_ms > 0) measurement.peer = work.peer;
  }
  record(measurement);
}

void Bench::record(const Measurement& measurement) {
  print_row(measurement);
  measurements_.push_back(measurement);
}

std::vector<Measurement> Bench::finish() {
  std::map<std::string, Measurement> groups;
  for (const Measurement& variant : measurements_) {
    const auto slash = variant.name.find('/');
    if (slash == std::string::npos) continue;
    Measurement& group = groups.try_emplace(variant.name.substr(0, slash), variant).first->second;
    const bool is_correct = group.is_correct && variant.is_correct;
    // Only one variant of a group has a peer.
    const Measurement with_peer = variant.peer.empty() ? group : variant;
    if (variant.ms > group.ms) group = variant;
    group.peer = with_peer.peer;
    group.peer_ms = with_peer.peer_ms;
    group.is_correct = is_correct;
  }
  if (!groups.empty()) std::printf("\nThe slowest variant of each group:\n");
  for (auto& [name, group] : groups) {
    group.name = name;
    record(group);
  }
  return measurements_;
}

}  // namespace isokern::perf
