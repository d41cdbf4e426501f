// From the positions and sizes in a region to image pixels, whose first has its centre at (1, 1).
#pragma once

#include <complex>
#include <optional>
#include <string>

#include "io/src/region/sky.hpp"
#include "isokern/io/image.hpp"

namespace isokern::io::detail {

/// What a step of 1 along each axis of some frame is in pixels.
struct PixelSteps {
  Place x = 1;
  Place y{0, 1};

  Place of(Place step) const { return step.real() * x + step.imag() * y; }
  double determinant() const { return x.real() * y.imag() - x.imag() * y.real(); }
  double scale() const { return std::sqrt(std::abs(determinant())); }
};

/// A position, and its frame's axes there. On the sky those are a degree west and a degree north.
struct Anchor {
  Place pixel;
  PixelSteps steps;
  bool is_on_sky = false;
};

bool is_frame(const std::string& word);
/// The message for a word that is none.
std::string unknown_frame(const std::string& word);

/// In degrees.
double angle_in(const std::string& text);

/// Throws RegionError.
class Coordinates {
 public:
  explicit Coordinates(const Image& image);

  /// Nothing for a part of the sky that the image's projection cannot show.
  std::optional<Anchor> anchor(const std::string& frame, const std::string& x,
                               const std::string& y);

  /// In the anchor's steps.
  double size(const std::string& frame, const Anchor& anchor, const std::string& text) const;

 private:
  std::optional<Anchor> on_sky(const std::string& frame, Place degrees);

  const Image& image_;
  Anchor physical_origin_;
  /// Made when it is first needed, since most images and builds can do without.
  std::optional<SkyProjection> projection_;
};

}  // namespace isokern::io::detail
