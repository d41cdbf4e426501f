// The linear part of an image's world coordinates.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "io/src/common/text.hpp"
#include "io/src/fits/header.hpp"
#include "isokern/io/image.hpp"
#include "isokern/text.hpp"

namespace isokern::io {
namespace {

using detail::number_in;
using detail::text_in;
using Point = std::array<double, 2>;

constexpr double degree = M_PI / 180;

bool has_matrix(const detail::Cards& cards, const std::string& stem) {
  return number_in(cards, stem + "1_1") || number_in(cards, stem + "1_2") ||
         number_in(cards, stem + "2_1") || number_in(cards, stem + "2_2");
}

struct Grid {
  /// CRPIX and CRVAL.
  Point pixel{};
  Point world{};
  /// World coordinates for each pixel, however the header gives them.
  std::array<Point, 2> matrix{};

  explicit Grid(const detail::Cards& cards) {
    const Point steps{number_in(cards, "CDELT1").value_or(1),
                      number_in(cards, "CDELT2").value_or(1)};
    const double turn = number_in(cards, "CROTA2").value_or(0) * degree;
    matrix = {{{steps[0] * std::cos(turn), -steps[1] * std::sin(turn)},
               {steps[0] * std::sin(turn), steps[1] * std::cos(turn)}}};
    for (int i = 0; i < 2; ++i) {
      pixel[i] = number_in(cards, "CRPIX" + std::to_string(i + 1)).value_or(0);
      world[i] = number_in(cards, "CRVAL" + std::to_string(i + 1)).value_or(0);
      for (int j = 0; j < 2; ++j) {
        const std::string place = std::to_string(i + 1) + "_" + std::to_string(j + 1);
        if (has_matrix(cards, "CD")) matrix[i][j] = number_in(cards, "CD" + place).value_or(0);
        if (has_matrix(cards, "PC"))
          matrix[i][j] = steps[i] * number_in(cards, "PC" + place).value_or(i == j ? 1 : 0);
      }
    }
  }

  /// From the reference pixel, in world units.
  double offset(int axis, const Point& at) const {
    return matrix[axis][0] * (at[0] - pixel[0]) + matrix[axis][1] * (at[1] - pixel[1]);
  }
};

/// Such as "RA---TAN", without a distortion's suffix.
std::string axis_type(const Image& image, int axis) {
  return text_in(image.header.cards, "CTYPE" + std::to_string(axis + 1)).substr(0, 8);
}

bool is_longitude(const std::string& type) {
  return type.rfind("RA--", 0) == 0 || type.find("LON-") == 1;
}

}  // namespace

std::optional<double> pixel_degrees(const Image& image) {
  const std::map<std::string, double> units{{"", 1},
                                            {"deg", 1},
                                            {"degree", 1},
                                            {"degrees", 1},
                                            {"arcmin", 1.0 / 60},
                                            {"arcsec", 1.0 / 3600},
                                            {"rad", 1 / degree}};
  const detail::Cards& cards = image.header.cards;
  const auto unit = units.find(detail::folded(text_in(cards, "CUNIT1")));
  const bool is_sky = is_longitude(axis_type(image, 0)) || is_longitude(axis_type(image, 1));
  const bool has_scale =
      number_in(cards, "CDELT1") || has_matrix(cards, "CD") || has_matrix(cards, "PC");
  const auto matrix = Grid(cards).matrix;
  const double area = std::abs(matrix[0][0] * matrix[1][1] - matrix[0][1] * matrix[1][0]);
  if (!is_sky || !has_scale || unit == units.end() || !std::isnormal(area)) return std::nullopt;
  return std::sqrt(area) * unit->second;
}

std::optional<std::string> wcs_difference(const Image& first, const Image& second) {
  for (const Image* image : {&first, &second}) {
    if (!number_in(image->header.cards, "CRVAL1") || image->pixels.shape.size() != 2)
      return std::nullopt;
  }
  const Grid a(first.header.cards);
  const Grid b(second.header.cards);
  Point shift{};
  for (int axis = 0; axis < 2; ++axis) {
    const std::string type = axis_type(first, axis);
    const std::string other = axis_type(second, axis);
    if (type != other && !type.empty() && !other.empty())
      return "an axis is " + detail::quoted(type) + " in one and " + detail::quoted(other) +
             " in the other";
    shift[axis] = b.world[axis] - a.world[axis];
    if (is_longitude(type))
      shift[axis] = std::remainder(shift[axis], 360) * std::cos(a.world[1 - axis] * degree);
  }
  double pixels_apart = 0;
  for (const std::int64_t row : {std::int64_t{1}, first.pixels.shape[0]}) {
    for (const std::int64_t column : {std::int64_t{1}, first.pixels.shape[1]}) {
      const Point corner{static_cast<double>(column), static_cast<double>(row)};
      for (int axis = 0; axis < 2; ++axis) {
        const double apart =
            std::abs(shift[axis] + b.offset(axis, corner) - a.offset(axis, corner));
        pixels_apart =
            std::fmax(pixels_apart, apart / std::hypot(a.matrix[axis][0], a.matrix[axis][1]));
      }
    }
  }
  if (pixels_apart <= 0.1) return std::nullopt;
  return "their corners lie " + to_text(std::round(pixels_apart * 10) / 10) + " pixels apart";
}

}  // namespace isokern::io
