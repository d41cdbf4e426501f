#include "isokern/io/preview.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "io/src/common/files.hpp"
#include "io/src/common/shapes.hpp"
#include "io/src/png/png.hpp"

namespace isokern::io {
namespace {

using detail::Colour;

constexpr int shades = 256;
constexpr Colour blank_colour{96, 96, 96};
constexpr Colour gap_colour{255, 255, 255};
constexpr std::int64_t panel_gap = 8;

std::uint8_t srgb_of(double linear) {
  const double light = std::clamp(linear, 0.0, 1.0);
  return static_cast<std::uint8_t>(std::lround(
      255 * (light < 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055)));
}

/// From black through violet, red and orange to pale yellow. Lightness rises evenly in Ottosson's
/// Oklab space, so equal steps look equal, in grey too.
Colour colour_at(double along) {
  const double lightness = 0.1 + 0.88 * along;
  const double chroma = 0.04 + 0.13 * std::sin(M_PI * along);
  const double hue = (265 + 205 * along) * M_PI / 180;
  const double a = chroma * std::cos(hue);
  const double b = chroma * std::sin(hue);
  const double l = std::pow(lightness + 0.3963378 * a + 0.2158038 * b, 3);
  const double m = std::pow(lightness - 0.1055613 * a - 0.0638542 * b, 3);
  const double s = std::pow(lightness - 0.0894842 * a - 1.2914855 * b, 3);
  return {srgb_of(4.0767417 * l - 3.3077116 * m + 0.2309699 * s),
          srgb_of(-1.2684380 * l + 2.6097574 * m - 0.3413194 * s),
          srgb_of(-0.0041961 * l - 0.7034186 * m + 1.7076147 * s)};
}

/// A picture's pixel is the mean of shrink x shrink values, or one of grow x grow copies of one.
struct Zoom {
  std::int64_t shrink;
  std::int64_t grow;

  explicit Zoom(std::int64_t side) : shrink((side + 1023) / 1024), grow((256 + side - 1) / side) {}
  std::int64_t of(std::int64_t length) const { return (length + shrink - 1) / shrink * grow; }
};

double mean_of_block(const std::vector<double>& values, const std::vector<std::int64_t>& shape,
                     std::int64_t top, std::int64_t left, std::int64_t side) {
  double sum = 0;
  double count = 0;
  for (std::int64_t row = top; row < std::min(top + side, shape[0]); ++row) {
    for (std::int64_t column = left; column < std::min(left + side, shape[1]); ++column) {
      const double value = values[row * shape[1] + column];
      sum += std::isnan(value) ? 0 : value;
      count += std::isnan(value) ? 0 : 1;
    }
  }
  return count > 0 ? sum / count : NAN;
}

void paint(const PreviewPanel& panel, const Zoom& zoom, Colour* corner, std::int64_t pitch) {
  std::array<Colour, shades> palette{};
  for (int shade = 0; shade < shades; ++shade) palette[shade] = colour_at(shade / (shades - 1.0));
  const LogStretch& stretch = panel.stretch;
  const auto brightness = [&](double value) {
    return std::log1p(std::max(value - stretch.low, 0.0) / stretch.knee);
  };
  const double white = brightness(stretch.high);
  const Image& image = panel.image;
  const std::vector<std::int64_t>& shape = image.pixels.shape;
  const std::vector<double> values = real_values<double>(image.pixels);
  const std::int64_t height = zoom.of(shape[0]);
  for (std::int64_t y = 0; y < height; ++y) {
    Colour* const line = corner + (image.header.axes.empty() ? y : height - 1 - y) * pitch;
    for (std::int64_t x = 0; x < zoom.of(shape[1]); ++x) {
      const double value = mean_of_block(values, shape, y / zoom.grow * zoom.shrink,
                                         x / zoom.grow * zoom.shrink, zoom.shrink);
      const double along = brightness(value) / white;
      line[x] = std::isnan(value)
                    ? blank_colour
                    : palette[along > 0 ? std::lround(std::min(along, 1.0) * (shades - 1)) : 0];
    }
  }
}

}  // namespace

LogStretch LogStretch::of(const Image& image) {
  std::vector<double> values = real_values<double>(image.pixels);
  values.erase(std::remove_if(values.begin(), values.end(),
                              [](double value) { return !std::isfinite(value); }),
               values.end());
  if (values.empty()) return {};
  const double low = *std::min_element(values.begin(), values.end());
  const double high = *std::max_element(values.begin(), values.end());
  if (low == high) return {low - 1, 1, high + 1};
  values.erase(std::remove(values.begin(), values.end(), low), values.end());
  const auto median = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), median, values.end());
  return {low, *median - low, high};
}

void write_preview(const Destination& file, const std::vector<PreviewPanel>& panels) {
  check_preview_name(file.path());
  const std::vector<std::int64_t> shape =
      panels.empty() ? std::vector<std::int64_t>() : panels[0].image.get().pixels.shape;
  const bool is_drawable =
      shape.size() == 2 && shape[0] > 0 && shape[1] > 0 &&
      std::all_of(panels.begin(), panels.end(), [&](const PreviewPanel& panel) {
        const HostArray& pixels = panel.image.get().pixels;
        return pixels.shape == shape && !pixels.is_column_major && detail::fills_its_shape(pixels);
      });
  if (!is_drawable)
    detail::fail(file.path(),
                 "cannot be drawn: expected row-major images that fill one shape, not empty");
  const Zoom zoom(std::max(shape[0], shape[1]));
  const std::int64_t step = zoom.of(shape[1]) + panel_gap;
  const std::int64_t width = step * static_cast<std::int64_t>(panels.size()) - panel_gap;
  std::vector<Colour> picture(zoom.of(shape[0]) * width, gap_colour);
  for (std::size_t i = 0; i < panels.size(); ++i) paint(panels[i], zoom, &picture[i * step], width);
  detail::write_png(file, picture, width);
}

}  // namespace isokern::io
