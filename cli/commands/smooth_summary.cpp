#include "cli/commands/smooth_summary.hpp"

#include <iomanip>

#include "cli/support/json.hpp"

namespace isokern::cli {
namespace {

void print_as_json(const jobs::SmoothSummary& summary) {
  Json object{{"shape", summary.shape},
              {"flux_in", json_number(summary.flux_in)},
              {"flux_out", json_number(summary.flux_out)}};
  if (summary.unexposed_counts) object["unexposed_counts"] = json_number(*summary.unexposed_counts);
  const auto& by_radius = summary.pixels_by_radius;
  object["pixels_at_max_radius"] = by_radius.empty() ? 0 : by_radius.rbegin()->second;
  Json& radii = object["radii"] = Json::array();
  for (const auto& [radius, pixels] : by_radius)
    radii.push_back({{"radius", radius}, {"pixels", pixels}});
  print_json(object);
}

/// Skips the radii that no pixel took, and pools neighbours if they are still too many to read.
void print_radii(const std::map<float, std::int64_t>& pixels_by_radius) {
  constexpr std::size_t most_rows = 128;
  constexpr int column_width = 10;
  std::vector<std::pair<float, std::int64_t>> taken;
  std::copy_if(pixels_by_radius.begin(), pixels_by_radius.end(), std::back_inserter(taken),
               [](const auto& row) { return row.second > 0; });
  const std::size_t pool = (taken.size() + most_rows - 1) / most_rows;
  std::cout << std::setw(column_width) << (pool > 1 ? "up to" : "radius") << "     pixels\n";
  std::int64_t pixels = 0;
  for (std::size_t row = 1; row <= taken.size(); ++row) {
    pixels += taken[row - 1].second;
    if (row % pool != 0 && row < taken.size()) continue;
    std::cout << std::setw(column_width) << taken[row - 1].first << ' ' << std::setw(column_width)
              << std::exchange(pixels, 0) << '\n';
  }
}

}  // namespace

void print(const jobs::SmoothSummary& summary, bool json) {
  if (json) return print_as_json(summary);
  constexpr int digits = 7;
  std::cout << std::setprecision(digits) << "smoothed " << shape_text(summary.shape)
            << " pixels; flux in " << summary.flux_in << ", out " << summary.flux_out << '\n';
  if (summary.unexposed_counts) {
    std::cout << "the result is a rate; pixels without exposure held " << *summary.unexposed_counts
              << " counts\n";
  }
  if (summary.pixels_by_radius.empty()) return;
  print_radii(summary.pixels_by_radius);
  const auto& [greatest, pixels] = *summary.pixels_by_radius.rbegin();
  std::cout << pixels << (pixels == 1 ? " pixel" : " pixels") << " took the greatest radius, "
            << greatest << '\n';
}

}  // namespace isokern::cli
