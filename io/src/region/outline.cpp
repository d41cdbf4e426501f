#include "io/src/region/outline.hpp"

#include <algorithm>
#include <cmath>

#include "io/src/common/text.hpp"

namespace isokern::io::detail {
namespace {

/// Keeps rounding from moving a pixel off an edge that it lies on.
constexpr double edge_slack = 1e-9;

void check_count(const WrittenShape& shape, bool is_right, const std::string& expected) {
  if (is_right) return;
  throw RegionError("has " + shape.name + " with " + std::to_string(shape.arguments.size()) +
                    " numbers; expected " + expected);
}

}  // namespace

PixelSpan PixelSpan::between(double low, double high) const {
  const auto clamped = [&](double place) {
    return static_cast<std::int64_t>(
        std::fmin(std::fmax(place, static_cast<double>(first - 1)), static_cast<double>(last + 1)));
  };
  return {std::max(first, clamped(std::ceil(low - edge_slack))),
          std::min(last, clamped(std::floor(high + edge_slack)))};
}

Outline::Outline(const WrittenShape& shape, const std::string& frame, Coordinates& coordinates) {
  const std::string& name = shape.name;
  if (name == "field") {
    check_count(shape, shape.arguments.empty(), "none");
    kind_ = Kind::field;
    std::swap(low_, high_);
  } else if (name == "polygon" || name == "rectangle") {
    place_corners(shape, frame, coordinates);
  } else if (name == "circle" || name == "annulus" || name == "ellipse" || name == "box" ||
             name == "rotbox") {
    place_centred(shape, frame, coordinates);
  } else {
    throw RegionError(
        "has the shape " + detail::quoted(name) +
        "; expected circle, ellipse, box, rotbox, rectangle, annulus, polygon or field");
  }
}

void Outline::place_centred(const WrittenShape& shape, const std::string& frame,
                            Coordinates& coordinates) {
  std::vector<std::string> words = shape.arguments;
  // DS9 may say how many rings lie between the inner size and the outer.
  words.erase(std::remove_if(words.begin(), words.end(),
                             [](const std::string& word) { return word.rfind("n=", 0) == 0; }),
              words.end());
  const bool is_round = shape.name == "circle" || shape.name == "annulus";
  if (shape.name == "circle") check_count(shape, words.size() == 3, "x, y and a radius");
  check_count(shape, words.size() >= 4 || shape.name == "circle", "x, y and two sizes");
  const bool has_angle = !is_round && words.size() % 2 == 1;
  const double angle = has_angle ? angle_in(words.back()) : 0;
  const std::optional<Anchor> centre = coordinates.anchor(frame, words[0], words[1]);
  if (!centre) return;

  kind_ = is_round || shape.name == "ellipse" ? Kind::ellipse : Kind::box;
  const std::size_t each = is_round ? 1 : 2;
  for (std::size_t i = 2; i + each <= words.size() - (has_angle ? 1 : 0); i += each) {
    const Place half = Place(coordinates.size(frame, *centre, words[i]),
                             coordinates.size(frame, *centre, words[i + each - 1])) *
                       (kind_ == Kind::box ? 0.5 : 1.0);
    if (half.real() < outer_.real() || half.imag() < outer_.imag())
      throw RegionError("has " + shape.name + " whose sizes fall; expected the inner one first");
    if (i == 2 + each) inner_ = outer_;
    outer_ = half;
  }
  const Place turn = std::polar(1.0, angle * M_PI / 180);
  centre_ = {centre->pixel, {centre->steps.of(turn), centre->steps.of(turn * Place(0, 1))}};
  for (const Place corner : {outer_, -outer_, std::conj(outer_), -std::conj(outer_)})
    grow_to(centre_.pixel + centre_.steps.of(corner));
}

void Outline::place_corners(const WrittenShape& shape, const std::string& frame,
                            Coordinates& coordinates) {
  std::vector<std::string> words = shape.arguments;
  if (shape.name == "rectangle") {
    check_count(shape, words.size() == 4, "the x and y of two corners");
    words = {words[0], words[1], words[2], words[1], words[2], words[3], words[0], words[3]};
  }
  check_count(shape, words.size() >= 6 && words.size() % 2 == 0,
              "the x and y of three or more corners");
  for (std::size_t i = 0; i < words.size(); i += 2) {
    if (const auto corner = coordinates.anchor(frame, words[i], words[i + 1]))
      corners_.push_back(corner->pixel);
  }
  if (!corners_.empty() && 2 * corners_.size() < words.size())
    throw RegionError("has a polygon with a corner that the image's projection cannot show");
  for (const Place corner : corners_) grow_to(corner);
}

void Outline::grow_to(Place corner) {
  low_ = {std::min(low_.real(), corner.real()), std::min(low_.imag(), corner.imag())};
  high_ = {std::max(high_.real(), corner.real()), std::max(high_.imag(), corner.imag())};
}

bool Outline::holds(Place pixel) const {
  const PixelSteps& axes = centre_.steps;
  const Place offset = pixel - centre_.pixel;
  const double u = PixelSteps{offset, axes.y}.determinant() / axes.determinant();
  const double v = PixelSteps{axes.x, offset}.determinant() / axes.determinant();
  const auto reach = [&](Place half) {
    const double x = u == 0 ? 0 : u / half.real();
    const double y = v == 0 ? 0 : v / half.imag();
    return kind_ == Kind::box ? std::max(x * x, y * y) : x * x + y * y;
  };
  return reach(outer_) <= 1 + edge_slack && (inner_ == 0.0 || reach(inner_) >= 1 - edge_slack);
}

/// A pixel is inside if an odd number of sides pass to its left.
void Outline::cross_polygon(double y, PixelSpan columns, std::vector<std::uint8_t>& flags) const {
  const auto mark = [&](double left, double right) {
    const PixelSpan span = columns.between(left, right);
    for (std::int64_t x = span.first; x <= span.last; ++x) flags[x - columns.first] = 1;
  };
  std::vector<double> crossings;
  for (std::size_t i = 0; i < corners_.size(); ++i) {
    const Place a = corners_[i];
    const Place b = corners_[(i + 1) % corners_.size()];
    if (a.imag() == y) {
      const double end = b.imag() == y ? b.real() : a.real();
      mark(std::min(a.real(), end), std::max(a.real(), end));
    }
    if ((a.imag() > y) != (b.imag() > y))
      crossings.push_back(a.real() + (b - a).real() * (y - a.imag()) / (b - a).imag());
  }
  std::sort(crossings.begin(), crossings.end());
  for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) mark(crossings[i], crossings[i + 1]);
}

std::vector<std::uint8_t> Outline::flags(std::int64_t y, PixelSpan columns) const {
  std::vector<std::uint8_t> flags(columns.last - columns.first + 1, kind_ == Kind::field ? 1 : 0);
  if (kind_ == Kind::field || among_rows({y, y}).first != among_rows({y, y}).last) return flags;
  if (kind_ == Kind::polygon) {
    cross_polygon(static_cast<double>(y), columns, flags);
    return flags;
  }
  const PixelSpan span = among_columns(columns);
  for (std::int64_t x = span.first; x <= span.last; ++x)
    flags[x - columns.first] = holds({static_cast<double>(x), static_cast<double>(y)}) ? 1 : 0;
  return flags;
}

}  // namespace isokern::io::detail
