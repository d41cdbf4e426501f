#include "cli/commands/smooth_summary.hpp"

#include <iomanip>

#include "cli/support/choices.hpp"
#include "cli/support/json.hpp"

namespace isokern::cli {
namespace {

void print_as_json(const jobs::SmoothSummary& summary) {
  Json object{{"shape", summary.shape},
              {"flux_in", json_number(summary.flux_in)},
              {"flux_out", json_number(summary.flux_out)},
              {"method", word_for(summary.method)},
              {"net_counts_in", json_number(summary.net_counts_in)},
              {"net_counts_out", json_number(summary.net_counts_out)},
              {"valid_pixels", summary.valid_pixels},
              {"pixels_outside_field", summary.pixels_outside_field},
              {"counts_outside_field", json_number(summary.counts_outside_field)},
              {"masked_pixels", summary.masked_pixels},
              {"filled_pixels", summary.filled_pixels}};
  if (summary.snr > 0) object["snr"] = summary.snr;
  if (summary.max_radius > 0) object["max_radius"] = summary.max_radius;
  if (summary.unexposed_counts) object["unexposed_counts"] = json_number(*summary.unexposed_counts);
  const auto& by_radius = summary.pixels_by_radius;
  object["pixels_at_max_radius"] = summary.pixels_at_max_radius;
  Json& radii = object["radii"] = Json::array();
  for (const auto& [radius, pixels] : by_radius)
    radii.push_back({{"radius", radius}, {"pixels", pixels}});
  print_json(object);
}

/// Skips the radii that no pixel took, and pools neighbours if they are still too many to read.
void print_radii(const std::map<float, std::int64_t>& pixels_by_radius, bool are_binned) {
  constexpr std::size_t most_rows = 128;
  constexpr int column_width = 10;
  std::vector<std::pair<float, std::int64_t>> taken;
  std::copy_if(pixels_by_radius.begin(), pixels_by_radius.end(), std::back_inserter(taken),
               [](const auto& row) { return row.second > 0; });
  const std::size_t pool = (taken.size() + most_rows - 1) / most_rows;
  std::cout << std::setw(column_width) << (pool > 1 || are_binned ? "up to" : "radius")
            << "     pixels\n";
  std::int64_t pixels = 0;
  for (std::size_t row = 1; row <= taken.size(); ++row) {
    pixels += taken[row - 1].second;
    if (row % pool != 0 && row < taken.size()) continue;
    std::cout << std::setw(column_width) << taken[row - 1].first << ' ' << std::setw(column_width)
              << std::exchange(pixels, 0) << '\n';
  }
}

void print_cascade(const jobs::SmoothSummary& summary, std::optional<double> pixel_degrees) {
  std::cout << "cascade: ";
  if (summary.snr > 0) std::cout << "S/N " << summary.snr << ", ";
  std::cout << "greatest radius " << summary.max_radius << " pixels";
  if (pixel_degrees) std::cout << " (" << summary.max_radius * *pixel_degrees * 3600 << " arcsec)";
  std::cout << '\n';
}

}  // namespace

void print(const jobs::SmoothSummary& summary, std::optional<double> pixel_degrees, bool json) {
  if (json) return print_as_json(summary);
  const bool is_cascade = summary.method == SmoothMethod::cascade;
  std::cout << std::setprecision(4);
  if (is_cascade) print_cascade(summary, pixel_degrees);
  std::cout << std::setprecision(7) << "smoothed " << shape_text(summary.shape) << " pixels; "
            << (is_cascade || summary.unexposed_counts ? "net counts" : "flux") << " in "
            << summary.net_counts_in << ", out " << summary.net_counts_out << '\n';
  if (summary.unexposed_counts) {
    std::cout << "the result is a rate; pixels without exposure held " << *summary.unexposed_counts
              << " counts\n";
  }
  if (summary.pixels_outside_field > 0) {
    std::cout << "pixels outside the header's field of view: " << summary.pixels_outside_field
              << ", which held " << summary.counts_outside_field << " counts\n";
  }
  if (summary.masked_pixels > 0) std::cout << "pixels masked: " << summary.masked_pixels << '\n';
  if (summary.filled_pixels > 0) std::cout << "pixels filled: " << summary.filled_pixels << '\n';
  if (summary.pixels_by_radius.empty()) return;
  print_radii(summary.pixels_by_radius, is_cascade);
  const std::int64_t pixels = summary.pixels_at_max_radius;
  std::cout << pixels << (pixels == 1 ? " pixel" : " pixels") << " took the greatest radius, "
            << summary.pixels_by_radius.rbegin()->first << '\n';
}

}  // namespace isokern::cli
