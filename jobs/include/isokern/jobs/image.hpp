// Smooths an image as it came from a file, and reports on it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "isokern/io/region.hpp"
#include "isokern/progress.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::jobs {

/// The maps have the image's shape and any real type. SmoothInputs says what each does.
struct SmoothRequest {
  SmoothOptions options{};
  /// 0 or NaN where pixels are left out.
  std::optional<io::HostArray> mask{};
  std::optional<io::HostArray> exposure{};
  std::optional<io::HostArray> radius{};
  bool wants_norm = false;
  bool wants_sum = false;
  ProgressListener listener{};
  std::optional<io::HostArray> background{};
  bool wants_error = false;
  /// Further masks.
  std::vector<io::Region> regions{};
  /// A mask too, as io::field_of_view gives it.
  std::optional<io::HostArray> field_of_view{};
  /// Gives the result's holes the values of their surroundings. A hole is any patch of pixels that
  /// were left out and that valid ones enclose, or a gap or notch that a mask or an excluded shape
  /// cuts into what was observed.
  bool fills_holes = false;
};

struct SmoothSummary {
  std::vector<std::int64_t> shape;
  /// Over the valid pixels.
  double flux_in = 0;
  double flux_out = 0;
  /// Only with an exposure map, when the result is a rate.
  std::optional<double> unexposed_counts{};
  /// For the cascade, the pixels with radii above the last key and up to this one.
  std::map<float, std::int64_t> pixels_by_radius{};
  std::int64_t pixels_at_max_radius = 0;
  /// As in SmoothReport.
  SmoothMethod method = SmoothMethod::automatic;
  double snr = 0;
  double max_radius = 0;
  /// Counts less background, and the result times exposure, over the valid pixels.
  double net_counts_in = 0;
  double net_counts_out = 0;
  std::int64_t valid_pixels = 0;
  std::int64_t pixels_outside_field = 0;
  double counts_outside_field = 0;
  /// Those within the field that a mask or region leaves out.
  std::int64_t masked_pixels = 0;
  std::int64_t filled_pixels = 0;
  std::vector<std::string> warnings{};
};

/// Row-major. The maps that were not wanted have no values.
struct SmoothedImage {
  io::HostArray out;
  io::HostArray radius;
  io::HostArray norm;
  io::HostArray sum;
  SmoothSummary summary;
  io::HostArray error{};
};

/// Works in double if the image was stored so or has counts that float would round, and otherwise
/// in float.
SmoothedImage smooth_image(const io::HostArray& pixels, const SmoothRequest& request);

}  // namespace isokern::jobs
