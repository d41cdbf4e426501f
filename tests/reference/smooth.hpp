#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/reference/grid.hpp"

namespace reference {

struct SmoothRule {
  std::string kernel = "box";
  bool ciao = false;
  bool drop = false;
  bool normalize = true;
};

struct Smoothed {
  Grid out;
  Grid radius;
  Grid norm;
  Grid sum;
  /// The largest |image / norm| under each pixel's kernel, which the error of `out` is relative to.
  Grid largest_share;
  /// The sum of |image| under the kernel, which the error of `sum` is relative to.
  Grid magnitude;
};

inline double profile(const SmoothRule& rule, double r, double u, double v) {
  const double rho = std::sqrt(u * u + v * v);
  const double compared = rule.ciao ? static_cast<float>(rho) : rho;
  if (rule.kernel == "box") return 1;
  if (rule.kernel == "tophat") return compared < r || (!rule.ciao && compared == r) ? 1 : 0;
  if (rule.kernel == "cone") return std::max(0.0, 1 - rho / r);
  if (rule.kernel == "pyramid") return std::max(0.0, 1 - std::max(std::abs(u), std::abs(v)) / r);
  if (rule.kernel == "hemisphere") return compared < r ? std::sqrt(r * r - (u * u + v * v)) : 0;
  if (rule.kernel == "quad") return std::max(0.0, 1 - (u * u + v * v) / ((r + 1) * (r + 1)));
  if (rule.kernel == "gaussian") return std::exp(-rho * rho / (2 * r * r));
  if (rule.kernel == "exp") return std::exp(-rho / r);
  throw std::logic_error("the oracle has no profile called " + rule.kernel);
}

/// In radii.
inline double cut_off(const std::string& kernel) {
  return kernel == "gaussian" || kernel == "exp" ? 4 : 1;
}

/// A kernel's cells, of which the first lies at offset -reach along both axes.
struct Cells {
  std::int64_t reach;
  Grid weights;
  double peak = 0;

  Cells(const SmoothRule& rule, double r) {
    const double extent = cut_off(rule.kernel) * r;
    reach = static_cast<std::int64_t>(extent);
    const auto side = rule.ciao ? static_cast<std::int64_t>(2 * extent) + 1 : 2 * reach + 1;
    std::vector<double> shifts{rule.ciao ? -0.5 : 0};
    for (int tenths = -4; rule.ciao && r < 10 && tenths <= 5; ++tenths)
      shifts.push_back(tenths / 10.0);
    weights = Grid(side, side);
    for (std::int64_t y = 0; y < side; ++y) {
      for (std::int64_t x = 0; x < side; ++x) {
        for (const double down : shifts) {
          for (const double right : shifts) {
            weights(y, x) += profile(rule, r, static_cast<double>(x - reach) + right,
                                     static_cast<double>(y - reach) + down);
          }
        }
        peak = std::max(peak, weights(y, x));
      }
    }
  }
};

/// The definition, loop for loop. NaN pixels are invalid.
class Smoothing {
 public:
  Smoothing(const Grid& image, SmoothRule rule) : image_(image), rule_(std::move(rule)) {}

  double sum_at(std::int64_t row, std::int64_t column, double radius) {
    double sum = 0;
    under(row, column, radius,
          [&](auto y, auto x, double weight) { sum += weight * image_(y, x); });
    return sum / cells(radius).peak;
  }

  Grid choose(double counts, const std::vector<double>& radii) {
    Grid chosen(image_.rows, image_.columns, NAN);
    for_valid([&](auto row, auto column) {
      for (const double radius : radii) {
        chosen(row, column) = radius;
        if (sum_at(row, column, radius) >= counts) break;
      }
    });
    return chosen;
  }

  Smoothed with(const Grid& radius) {
    const Grid blank(image_.rows, image_.columns, NAN);
    Smoothed result{blank, blank, blank, blank, blank, blank};
    Grid total(image_.rows, image_.columns);
    for_valid([&](auto row, auto column) {
      result.radius(row, column) = radius(row, column);
      result.norm(row, column) = rule_.normalize ? 0 : 1;
      result.sum(row, column) = sum_at(row, column, radius(row, column));
      under(row, column, radius(row, column),
            [&](auto, auto, double weight) { total(row, column) += weight; });
    });
    for_valid([&](auto row, auto column) {
      if (!rule_.normalize) return;
      under(row, column, radius(row, column), [&](auto y, auto x, double weight) {
        result.norm(y, x) += weight / total(row, column);
      });
    });
    for_valid([&](auto row, auto column) {
      double mean = 0;
      double largest = 0;
      double magnitude = 0;
      under(row, column, radius(row, column), [&](auto y, auto x, double weight) {
        const double share = image_(y, x) / (result.norm(y, x) == 0 ? 1 : result.norm(y, x));
        mean += share * (weight / total(row, column));
        largest = std::max(largest, std::abs(share));
        magnitude += std::abs(image_(y, x));
      });
      result.out(row, column) = mean;
      result.largest_share(row, column) = largest;
      result.magnitude(row, column) = magnitude;
    });
    return result;
  }

 private:
  const Cells& cells(double radius) {
    return cells_.try_emplace(radius, rule_, radius).first->second;
  }

  template <class Visit>
  void for_valid(const Visit& visit) const {
    for (std::int64_t row = 0; row < image_.rows; ++row) {
      for (std::int64_t column = 0; column < image_.columns; ++column) {
        if (!std::isnan(image_(row, column))) visit(row, column);
      }
    }
  }

  /// Calls visit(y, x, weight) for the valid pixels under a kernel. A dropped one has none.
  template <class Visit>
  void under(std::int64_t row, std::int64_t column, double radius, const Visit& visit) {
    const Cells& kernel = cells(radius);
    const std::int64_t top = row - kernel.reach;
    const std::int64_t left = column - kernel.reach;
    const std::int64_t bottom = top + kernel.weights.rows;
    const std::int64_t right = left + kernel.weights.columns;
    if (rule_.drop && (top < 0 || left < 0 || bottom > image_.rows || right > image_.columns))
      return;
    for (auto y = std::max<std::int64_t>(top, 0); y < std::min(bottom, image_.rows); ++y) {
      for (auto x = std::max<std::int64_t>(left, 0); x < std::min(right, image_.columns); ++x) {
        const double weight = kernel.weights(y - top, x - left);
        if (weight > 0 && !std::isnan(image_(y, x))) visit(y, x, weight);
      }
    }
  }

  const Grid& image_;
  SmoothRule rule_;
  std::map<double, Cells> cells_;
};

}  // namespace reference
