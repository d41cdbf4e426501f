// From the sky to an image's pixels, through wcslib.
#pragma once

#include <complex>
#include <memory>
#include <optional>
#include <string>

#include "isokern/io/image.hpp"

struct wcsprm;

namespace isokern::io::detail {

/// x and y, or longitude and latitude in degrees.
using Place = std::complex<double>;

/// FK5 and ICRS are at most 0.03 arcseconds apart, and both count as j2000. `own` is the image's.
enum class SkyFrame { j2000, b1950, galactic, ecliptic, own };

/// A small step east and north, which is right at the poles too.
Place moved(Place from, Place step);

class SkyProjection {
 public:
  /// Throws RegionError if the header has no sky coordinates, or the build no wcslib.
  explicit SkyProjection(const FitsHeader& header);

  const std::string& frame_name() const { return frame_name_; }
  bool takes(SkyFrame frame) const;
  std::optional<Place> pixel_at(SkyFrame frame, Place degrees) const;

 private:
  std::optional<Place> project(Place degrees) const;

  std::shared_ptr<wcsprm> wcs_;
  SkyFrame frame_ = SkyFrame::own;
  std::string frame_name_;
};

}  // namespace isokern::io::detail
