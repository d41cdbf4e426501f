// Pictures of images and of training, for people to look at.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "isokern/io/destination.hpp"
#include "isokern/io/image.hpp"
#include "isokern/model.hpp"

namespace isokern::io {

/// Brightness goes with log(1 + (value - low) / knee), from black at `low` to white at `high`.
struct LogStretch {
  double low = 0;
  double knee = 1;
  double high = 1;

  /// Spans an image's values, with its knee at the median of those above the least.
  static LogStretch of(const Image& image);
};

struct PreviewPanel {
  std::reference_wrapper<const Image> image;
  LogStretch stretch;
};

/// Writes a PNG of images of one shape, side by side, each scaled to between 256 and 1024 pixels.
/// Those from FITS files have their first row at the bottom. NaN is grey.
void write_preview(const Destination& file, const std::vector<PreviewPanel>& panels);

/// One network's errors at even steps along the epochs.
struct LearningCurve {
  double first_epoch = 0;
  double step = 1;
  std::vector<EpochErrors> errors{};
};

/// Writes a PNG of their training and validation errors, on a logarithmic scale.
void write_learning_curves(const Destination& file, const std::vector<LearningCurve>& curves);

/// Throws if those two would refuse this name.
void check_preview_name(const std::filesystem::path& file);

}  // namespace isokern::io
