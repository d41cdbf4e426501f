// The eight kernels: their profiles, and how each sampling turns a profile into cells.
#pragma once

#include <cmath>

#include "backends/math.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::detail {

inline constexpr int radius_limit = 4096;

/// One kernel at one radius. Its cells lie at offsets from `first` to `last` along both axes.
struct Stencil {
  /// Below this radius CIAO averages a cell over a square of samples, a tenth of a pixel apart.
  static constexpr float subsampled_below = 10;
  static constexpr int samples_per_side = 11;

  SmoothKernel kernel;
  Sampling sampling;
  float radius;
  int first;
  int last;

  ISOKERN_INLINE static Stencil of(SmoothKernel kernel, Sampling sampling, float radius) {
    const bool has_tail = kernel == SmoothKernel::gaussian || kernel == SmoothKernel::exp;
    const float extent = has_tail ? 4 * radius : radius;
    const auto reach = static_cast<int>(extent);
    return {kernel, sampling, radius, -reach,
            sampling == Sampling::ciao ? static_cast<int>(2 * extent) - reach : reach};
  }

  ISOKERN_INLINE bool is_subsampled() const {
    return sampling == Sampling::ciao && radius < subsampled_below;
  }

  /// A cell's weight, before the kernel is scaled to a peak of 1.
  ISOKERN_INLINE double weight(int u, int v) const {
    return mean_in_cell(
        u, [&](double x) { return mean_in_cell(v, [&](double y) { return profile(x, y); }); });
  }

  ISOKERN_INLINE double peak() const { return weight(0, 0); }

  /// For a Gaussian, weight(u, v) is factor(u) * factor(v).
  ISOKERN_INLINE double factor(int u) const {
    return mean_in_cell(u, [&](double x) { return gaussian(x * x); });
  }

 private:
  template <class Profile>
  ISOKERN_INLINE double mean_in_cell(int offset, const Profile& at) const {
    const int samples = is_subsampled() ? samples_per_side : 1;
    const double start = sampling == Sampling::ciao ? offset - 0.5 : offset;
    double total = 0;
    ISOKERN_NO_UNROLL
    for (int i = 0; i < samples; ++i) total += at(start + i * (1.0 / (samples_per_side - 1)));
    return is_subsampled() ? total / samples_per_side : total;
  }

  ISOKERN_INLINE double gaussian(double rho_squared) const {
    return std::exp(-rho_squared / (2.0 * radius * radius));
  }

  ISOKERN_INLINE bool is_inside(double rho) const {
    return sampling == Sampling::ciao ? static_cast<float>(rho) < radius : rho <= radius;
  }

  ISOKERN_INLINE double profile(double x, double y) const {
    const double r = radius;
    const double rho_squared = x * x + y * y;
    const double rho = std::sqrt(rho_squared);
    switch (kernel) {
      case SmoothKernel::tophat:
        return is_inside(rho) ? 1 : 0;
      case SmoothKernel::cone:
        return backend::max(0.0, 1 - rho / r);
      case SmoothKernel::pyramid:
        return backend::max(0.0, 1 - backend::max(std::fabs(x), std::fabs(y)) / r);
      case SmoothKernel::hemisphere:
        return is_inside(rho) ? std::sqrt(backend::max(0.0, r * r - rho_squared)) / r : 0;
      case SmoothKernel::quad:
        return backend::max(0.0, 1 - rho_squared / ((r + 1) * (r + 1)));
      case SmoothKernel::gaussian:
        return gaussian(rho_squared);
      case SmoothKernel::exp:
        return std::exp(-rho / r);
      default:
        return 1;
    }
  }
};

/// Whether a kernel is a few rectangles, each of one whole-number weight.
inline bool is_flat(SmoothKernel kernel) {
  return kernel == SmoothKernel::box || kernel == SmoothKernel::tophat;
}

}  // namespace isokern::detail
