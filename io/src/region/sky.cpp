#include "io/src/region/sky.hpp"

#include <array>
#include <cmath>
#include <string>

#include "io/src/fits/header.hpp"
#include "io/src/region/syntax.hpp"
#include "isokern/config.hpp"

#if ISOKERN_HAS_WCS
#include <wcs.h>
#include <wcsfix.h>
#include <wcshdr.h>
#endif

namespace isokern::io::detail {
namespace {

constexpr double radians = M_PI / 180;

/// The longitude and latitude of a place in another frame. That frame's pole lies at `pole`, and
/// it gives this frame's pole the longitude `node`.
Place turned(Place place, Place pole, double node) {
  const double apart = (place.real() - pole.real()) * radians;
  const Place latitude = std::polar(1.0, place.imag() * radians);
  const Place tilted = Place(latitude.real() * std::cos(apart), latitude.imag()) *
                       std::polar(1.0, -pole.imag() * radians);
  const double side = latitude.real() * std::sin(apart);
  return {node - std::atan2(side, tilted.imag()) / radians,
          std::atan2(tilted.real(), std::hypot(side, tilted.imag())) / radians};
}

}  // namespace

Place moved(Place from, Place step) {
  // In a frame whose pole is `from`, a step has its bearing as its longitude.
  const Place local{-std::atan2(step.real(), step.imag()) / radians, 90 - std::abs(step)};
  return turned(local, {0, from.imag()}, from.real());
}

bool SkyProjection::takes(SkyFrame frame) const {
  const auto converts = [](SkyFrame any) {
    return any == SkyFrame::j2000 || any == SkyFrame::galactic;
  };
  return frame == frame_ || frame == SkyFrame::own || (converts(frame) && converts(frame_));
}

std::optional<Place> SkyProjection::pixel_at(SkyFrame frame, Place degrees) const {
  constexpr Place galactic_pole{192.8594812, 27.1282512};
  constexpr Place celestial_pole{122.9319186, galactic_pole.imag()};
  if (frame == frame_ || frame == SkyFrame::own) return project(degrees);
  return project(frame == SkyFrame::j2000 ? turned(degrees, galactic_pole, celestial_pole.real())
                                          : turned(degrees, celestial_pole, galactic_pole.real()));
}

#if ISOKERN_HAS_WCS

SkyProjection::SkyProjection(const FitsHeader& header) {
  std::string text;
  for (const std::string& card : header.cards)
    text += std::string(card).append(fits_card, ' ').substr(0, fits_card);
  int rejected = 0;
  int count = 0;
  wcsprm* found = nullptr;
  wcspih(text.data(), static_cast<int>(header.cards.size()), WCSHDR_all, 0, &rejected, &count,
         &found);
  const std::shared_ptr<wcsprm> all(found,
                                    [count](wcsprm* list) mutable { wcsvfree(&count, &list); });
  wcs_ = {new wcsprm{}, [](wcsprm* wcs) {
            wcsfree(wcs);
            delete wcs;
          }};
  wcs_->flag = -1;
  for (int i = 0; i < count; ++i) {
    if (found[i].alt[0] != ' ') continue;
    std::array<int, NWCSFIX> fixes{};
    wcsfix(7, nullptr, &found[i], fixes.data());
    int axes = 2;
    std::array<int, 2> first_two{1, 2};
    if (wcssub(1, &found[i], &axes, first_two.data(), wcs_.get()) != 0 || wcsset(wcs_.get()) != 0 ||
        wcs_->lng < 0 || wcs_->lat < 0)
      break;
    const std::string axis = wcs_->lngtyp;
    const std::string system = wcs_->radesys;
    const bool is_j2000 = system == "ICRS" || (system == "FK5" && wcs_->equinox == 2000);
    frame_name_ = axis == "RA" ? system : axis;
    if (axis == "GLON") frame_ = SkyFrame::galactic;
    if (axis == "RA" && is_j2000) frame_ = SkyFrame::j2000;
    if (axis == "ELON" && is_j2000) frame_ = SkyFrame::ecliptic;
    if (axis == "RA" && system == "FK4" && wcs_->equinox == 1950) frame_ = SkyFrame::b1950;
    return;
  }
  throw RegionError("is in sky coordinates, and the image has no WCS that gives those");
}

std::optional<Place> SkyProjection::project(Place degrees) const {
  std::array<double, 2> world{};
  world[wcs_->lng] = degrees.real();
  world[wcs_->lat] = degrees.imag();
  std::array<double, 2> plane{};
  std::array<double, 2> pixel{};
  double phi = 0;
  double theta = 0;
  int status = 0;
  const int error =
      wcss2p(wcs_.get(), 1, 2, world.data(), &phi, &theta, plane.data(), pixel.data(), &status);
  if (error != 0 || !std::isfinite(pixel[0] + pixel[1])) return std::nullopt;
  return Place{pixel[0], pixel[1]};
}

#else

SkyProjection::SkyProjection(const FitsHeader& /*header*/) {
  throw RegionError("is in sky coordinates, and this build was made without wcslib");
}

std::optional<Place> SkyProjection::project(Place /*degrees*/) const { return std::nullopt; }

#endif

}  // namespace isokern::io::detail
