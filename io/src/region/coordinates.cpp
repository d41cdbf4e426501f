#include "io/src/region/coordinates.hpp"

#include <charconv>
#include <cmath>
#include <map>

#include "io/src/common/text.hpp"
#include "io/src/fits/header.hpp"
#include "io/src/region/syntax.hpp"

namespace isokern::io::detail {
namespace {

const std::map<std::string, SkyFrame> sky_frames{
    {"fk5", SkyFrame::j2000}, {"j2000", SkyFrame::j2000},      {"icrs", SkyFrame::j2000},
    {"fk4", SkyFrame::b1950}, {"b1950", SkyFrame::b1950},      {"galactic", SkyFrame::galactic},
    {"wcs", SkyFrame::own},   {"ecliptic", SkyFrame::ecliptic}};

const std::map<std::string, double> degrees_in{
    {"d", 1}, {"r", 180 / M_PI}, {"'", 1.0 / 60}, {"\"", 1.0 / 3600}, {"''", 1.0 / 3600}};

struct Quantity {
  double value = 0;
  std::string unit;
};

[[noreturn]] void fail_number(const std::string& text, const std::string& expected) {
  throw RegionError("has " + detail::quoted(text) + "; expected " + expected);
}

Quantity quantity_in(const std::string& text) {
  // Far enough from overflow for any geometry.
  constexpr double limit = 1e30;
  Quantity found;
  const char* const last = text.data() + text.size();
  const auto [end, error] =
      std::from_chars(text.data() + (text[0] == '+' ? 1 : 0), last, found.value);
  if (error != std::errc() || !(std::abs(found.value) < limit)) fail_number(text, "a number");
  found.unit.assign(end, last);
  return found;
}

/// Takes 12.5d, 12:30:00, 12h30m00s and 12d30m00s.
double degrees_at(const std::string& text, bool colons_are_hours) {
  const std::vector<std::string> fields = words_of(text, ":hdms");
  if (fields.size() < 2) return angle_in(text);
  double value = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Quantity field = quantity_in(fields[i]);
    const bool fits = i == 0 || (i < 3 && field.value >= 0 && field.value <= 60);
    if (!field.unit.empty() || !fits) fail_number(text, "a position such as 12:30:45.6");
    value += std::abs(field.value) / std::pow(60, i);
  }
  const char mark = text[fields[0].size()];
  const bool is_hours = mark == 'h' || (mark == ':' && colons_are_hours);
  return (text[0] == '-' ? -value : value) * (is_hours ? 15 : 1);
}

}  // namespace

bool is_frame(const std::string& word) {
  return word == "image" || word == "physical" || sky_frames.count(word) > 0;
}

std::string unknown_frame(const std::string& word) {
  return "has the frame " + detail::quoted(word) +
         "; expected image, physical, fk5, icrs or galactic";
}

double angle_in(const std::string& text) {
  const Quantity angle = quantity_in(text);
  const auto unit = degrees_in.find(angle.unit.empty() ? "d" : angle.unit);
  if (unit == degrees_in.end()) fail_number(text, "an angle");
  return angle.value * unit->second;
}

Coordinates::Coordinates(const Image& image) : image_(image) {
  const auto card = [&](const char* keyword, double otherwise) {
    return number_in(image.header.cards, keyword).value_or(otherwise);
  };
  physical_origin_ = {
      {card("LTV1", 0), card("LTV2", 0)},
      {{card("LTM1_1", 1), card("LTM2_1", 0)}, {card("LTM1_2", 0), card("LTM2_2", 1)}}};
  if (number_in(image.header.cards, "LTM1_1") || !number_in(image.header.cards, "CDELT1P")) return;
  // CIAO also gives the way back, as a second WCS.
  const PixelSteps steps{1 / card("CDELT1P", 1), {0, 1 / card("CDELT2P", 1)}};
  physical_origin_ = {Place(card("CRPIX1P", 0), card("CRPIX2P", 0)) -
                          steps.of({card("CRVAL1P", 0), card("CRVAL2P", 0)}),
                      steps};
}

std::optional<Anchor> Coordinates::anchor(const std::string& frame, const std::string& x,
                                          const std::string& y) {
  const Quantity across = quantity_in(x);
  const Quantity up = quantity_in(y);
  const auto named = sky_frames.find(frame);
  const auto is_pixels = [&](const std::string& unit) {
    return unit == "i" || unit == "p" || (unit.empty() && named == sky_frames.end());
  };
  if (is_pixels(across.unit) != is_pixels(up.unit) ||
      (is_pixels(up.unit) && across.unit != up.unit))
    fail_number(x + "," + y, "two coordinates of one kind");
  if (!is_pixels(across.unit)) {
    // CIAO names no frame, and tells sky positions by their form.
    const std::string sky = named == sky_frames.end() ? "fk5" : frame;
    const bool has_hours = sky != "galactic" && sky != "ecliptic";
    const Place degrees{degrees_at(x, has_hours), degrees_at(y, false)};
    if (std::abs(degrees.imag()) > 90) fail_number(y, "a latitude within 90 degrees, in " + sky);
    return on_sky(sky, degrees);
  }
  const Place given{across.value, up.value};
  if (across.unit == "i" || (across.unit.empty() && frame == "image")) return Anchor{given, {}};
  if (!std::isnormal(physical_origin_.steps.scale()))
    throw RegionError("is in physical coordinates, and the image's LTM cards give none");
  return Anchor{physical_origin_.pixel + physical_origin_.steps.of(given), physical_origin_.steps};
}

std::optional<Anchor> Coordinates::on_sky(const std::string& frame, Place degrees) {
  const SkyProjection& projection = projection_ ? *projection_ : projection_.emplace(image_.header);
  const SkyFrame from = sky_frames.at(frame);
  if (!projection.takes(from)) {
    throw RegionError(
        "is in the frame " + detail::quoted(frame) + ", which cannot be converted to the image's " +
        detail::quoted(projection.frame_name()) + "; expected that frame, or image coordinates");
  }
  constexpr double step = 1e-4;
  const auto centre = projection.pixel_at(from, degrees);
  const auto west = projection.pixel_at(from, moved(degrees, {-step, 0}));
  const auto north = projection.pixel_at(from, moved(degrees, {0, step}));
  if (!centre || !west || !north) return std::nullopt;
  return Anchor{*centre, {(*west - *centre) / step, (*north - *centre) / step}, true};
}

double Coordinates::size(const std::string& frame, const Anchor& anchor,
                         const std::string& text) const {
  const Quantity size = quantity_in(text);
  if (size.value < 0) fail_number(text, "a size of 0 or more");
  const std::string usual = sky_frames.count(frame) > 0 ? "d" : frame == "image" ? "i" : "p";
  const std::string unit = size.unit.empty() ? usual : size.unit;
  if (unit == "i" || unit == "p")
    return size.value * ((unit == "p" ? physical_origin_.steps.scale() : 1) / anchor.steps.scale());
  if (degrees_in.count(unit) == 0) fail_number(text, "a size in pixels, or in \", ' or d");
  const double degrees = size.value * degrees_in.at(unit);
  if (anchor.is_on_sky) return degrees;
  const std::optional<double> pixel = pixel_degrees(image_);
  if (!pixel) fail_number(text, "a size in pixels, since the image has no sky coordinates");
  return degrees / *pixel / anchor.steps.scale();
}

}  // namespace isokern::io::detail
