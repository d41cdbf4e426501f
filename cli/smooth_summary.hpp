#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace isokern::cli {

struct SmoothSummary {
  std::vector<std::int64_t> shape;
  /// Over the valid pixels.
  double flux_in = 0;
  double flux_out = 0;
  /// Only with an exposure map, when the result is a rate.
  std::optional<double> unexposed_counts{};
  std::map<float, std::int64_t> pixels_by_radius{};
};

void print(const SmoothSummary& summary, bool json);

}  // namespace isokern::cli
