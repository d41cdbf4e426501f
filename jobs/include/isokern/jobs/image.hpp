// Smooths an image as it came from a file, and reports on it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "isokern/io/host_array.hpp"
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
};

struct SmoothSummary {
  std::vector<std::int64_t> shape;
  /// Over the valid pixels.
  double flux_in = 0;
  double flux_out = 0;
  /// Only with an exposure map, when the result is a rate.
  std::optional<double> unexposed_counts{};
  std::map<float, std::int64_t> pixels_by_radius{};
};

/// Row-major. The maps that were not wanted have no values.
struct SmoothedImage {
  io::HostArray out;
  io::HostArray radius;
  io::HostArray norm;
  io::HostArray sum;
  SmoothSummary summary;
};

/// Works in double if the image was stored so or has counts that float would round, and otherwise
/// in float.
SmoothedImage smooth_image(const io::HostArray& pixels, const SmoothRequest& request);

}  // namespace isokern::jobs
