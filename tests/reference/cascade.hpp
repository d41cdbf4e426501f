// The cascade, with every plane and every knot written out at every level.
#pragma once

#include <algorithm>
#include <cmath>

#include "tests/reference/grid.hpp"

namespace reference {

/// Cubic B-splines on a square grid of knots, with one more knot before the image and two after it.
class Splines {
 public:
  Splines(const Grid& image, std::int64_t spacing)
      : rows_(image.rows), columns_(image.columns), spacing_(spacing) {}

  Grid down(const Grid& pixels) const {
    Grid knots(rows_ / spacing_ + 4, columns_ / spacing_ + 4);
    each_pair([&](auto y, auto x, auto i, auto j, double weight) {
      knots(i, j) += weight * pixels(y, x);
    });
    return knots;
  }

  Grid up(const Grid& knots) const {
    Grid pixels(rows_, columns_);
    each_pair([&](auto y, auto x, auto i, auto j, double weight) {
      pixels(y, x) += weight * knots(i, j);
    });
    return pixels;
  }

 private:
  double spline(std::int64_t pixel, std::int64_t knot) const {
    const double t = std::abs(static_cast<double>(pixel - (knot - 1) * spacing_)) /
                     static_cast<double>(spacing_);
    return t < 1 ? 2.0 / 3 - t * t + t * t * t / 2 : (2 - t) * (2 - t) * (2 - t) / 6;
  }

  template <class Visit>
  void each_pair(const Visit& visit) const {
    for (std::int64_t y = 0; y < rows_; ++y) {
      for (std::int64_t i = y / spacing_; i < y / spacing_ + 4; ++i) {
        const double of_row = spline(y, i);
        for (std::int64_t x = 0; x < columns_; ++x) {
          for (std::int64_t j = x / spacing_; j < x / spacing_ + 4; ++j)
            visit(y, x, i, j, of_row * spline(x, j));
        }
      }
    }
  }

  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t spacing_;
};

template <class Operation>
Grid pixelwise(Grid a, const Grid& b, const Operation& operation) {
  for (std::size_t i = 0; i < a.values.size(); ++i)
    a.values[i] = operation(a.values[i], b.values[i]);
  return a;
}

struct Cascaded {
  Grid rate;
  Grid error;
  Grid radius;
  /// The smoothed |counts| / exposure.
  Grid gross;
};

/// A pixel whose exposure is 0 is left out. An empty `radius` is not given.
inline Cascaded cascade(const Grid& counts, const Grid& exposure, const Grid& background,
                        double snr, double max_radius, const Grid& radius = {}) {
  const auto ratio = [](double a, double b) { return b > 0 ? a / b : 0; };
  const auto product = [](double a, double b) { return a * b; };
  const auto disc = [](double x) { return 1 / (std::sqrt(M_PI) * x); };
  Grid net = pixelwise(pixelwise(counts, background, [](double c, double b) { return c - b; }),
                       exposure, ratio);
  Grid gross =
      pixelwise(counts, exposure, [&](double c, double e) { return ratio(std::abs(c), e); });
  Grid seen = exposure;
  Grid noise(counts.rows, counts.columns, 1);
  Grid share = noise;
  double area = 1;
  for (std::int64_t spacing = 1; area < M_PI * max_radius * max_radius; spacing *= 2) {
    const auto cell = static_cast<double>(spacing * spacing);
    const double wider = area + 8 * M_PI * cell / 3;
    const double step = 1 / std::sqrt(area) - 1 / std::sqrt(wider);
    for (std::size_t i = 0; i < share.values.size(); ++i) {
      const double signal = net.values[i] * std::sqrt(ratio(seen.values[i], gross.values[i]));
      const double allowed = radius.rows == 0 ? std::max(signal / (snr + 1), disc(max_radius))
                             : exposure.values[i] > 0 ? disc(radius.values[i])
                                                      : 1;
      share.values[i] =
          share.values[i] == 1 ? std::clamp((1 / std::sqrt(area) - allowed) / step, 0.0, 1.0) : 0;
      noise.values[i] -= share.values[i] * step;
    }
    const Splines splines(counts, spacing);
    const Grid weight = pixelwise(share, exposure, product);
    const Grid weight_at_knots = splines.down(weight);
    const auto move = [&](Grid& plane, const Grid& towards, double scale) {
      for (std::size_t i = 0; i < plane.values.size(); ++i)
        plane.values[i] =
            (1 - share.values[i]) * plane.values[i] + share.values[i] * scale * towards.values[i];
    };
    for (Grid* plane : {&net, &gross})
      move(*plane,
           splines.up(
               pixelwise(splines.down(pixelwise(weight, *plane, product)), weight_at_knots, ratio)),
           1);
    move(seen, splines.up(splines.down(exposure)), 1 / cell);
    area = wider;
  }
  const auto where_valid = [&](const Grid& plane) {
    return pixelwise(plane, exposure, [](double value, double e) { return e > 0 ? value : NAN; });
  };
  return {where_valid(net),
          where_valid(pixelwise(noise, pixelwise(gross, seen, ratio),
                                [](double n, double v) { return n * std::sqrt(v); })),
          where_valid(pixelwise(noise, noise, [&](double n, double /*same*/) { return disc(n); })),
          gross};
}

}  // namespace reference
