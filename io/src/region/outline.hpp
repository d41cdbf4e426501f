// The shapes of a region, in image pixels.
#pragma once

#include <cstdint>
#include <vector>

#include "io/src/region/coordinates.hpp"
#include "io/src/region/syntax.hpp"

namespace isokern::io::detail {

/// Pixels from `first` to `last`, both included.
struct PixelSpan {
  std::int64_t first;
  std::int64_t last;

  /// Those whose centres lie from `low` to `high`.
  PixelSpan between(double low, double high) const;
};

/// A shape holds its edge.
class Outline {
 public:
  /// Throws RegionError.
  Outline(const WrittenShape& shape, const std::string& frame, Coordinates& coordinates);

  /// The part of these columns or rows that the shape may touch.
  PixelSpan among_columns(PixelSpan columns) const {
    return columns.between(low_.real(), high_.real());
  }
  PixelSpan among_rows(PixelSpan rows) const { return rows.between(low_.imag(), high_.imag()); }

  /// A flag for each of these pixels of row `y`.
  std::vector<std::uint8_t> flags(std::int64_t y, PixelSpan columns) const;

 private:
  enum class Kind { ellipse, box, polygon, field };

  void place_centred(const WrittenShape& shape, const std::string& frame, Coordinates& coordinates);
  void place_corners(const WrittenShape& shape, const std::string& frame, Coordinates& coordinates);
  void grow_to(Place corner);
  bool holds(Place pixel) const;
  void cross_polygon(double y, PixelSpan columns, std::vector<std::uint8_t>& flags) const;

  Kind kind_ = Kind::polygon;
  Place low_{HUGE_VAL, HUGE_VAL};
  Place high_{-HUGE_VAL, -HUGE_VAL};
  /// An ellipse or box is what lies between two of these half sizes, along its own axes.
  Anchor centre_;
  Place inner_;
  Place outer_;
  std::vector<Place> corners_;
};

}  // namespace isokern::io::detail
