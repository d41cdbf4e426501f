// How each sampling turns a profile into the weights of cells.
#pragma once

#include <cmath>

#include "core/src/smooth/formulas.hpp"

namespace isokern::detail::smooth {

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
  bool is_separable;

  ISOKERN_INLINE static Stencil of(SmoothKernel kernel, Sampling sampling, float radius) {
    float extent = 0;
    bool separable = false;
    Profiles::with(kernel, [&](auto profile) {
      extent = decltype(profile)::reach * radius;
      separable = decltype(profile)::is_separable;
    });
    const auto reach = static_cast<int>(extent);
    return {kernel,
            sampling,
            radius,
            -reach,
            sampling == Sampling::ciao ? static_cast<int>(2 * extent) - reach : reach,
            separable};
  }

  ISOKERN_INLINE bool is_subsampled() const {
    return sampling == Sampling::ciao && radius < subsampled_below;
  }

  /// A cell's weight, before the kernel is scaled to a peak of 1.
  ISOKERN_INLINE double weight(int u, int v) const {
    return mean_in_cell(u, [&](double x) {
      return mean_in_cell(v, [&](double y) {
        double value = 0;
        const Offset at = offset(x, y);
        Profiles::with(kernel, [&](auto profile) { value = profile.at(at); });
        return value;
      });
    });
  }

  ISOKERN_INLINE double peak() const { return weight(0, 0); }

  /// For a separable profile, weight(u, v) is factor(u) * factor(v).
  ISOKERN_INLINE double factor(int u) const {
    return mean_in_cell(u, [&](double x) {
      double value = 0;
      Profiles::with(kernel, [&](auto profile) {
        if constexpr (decltype(profile)::is_separable) value = profile.at(offset(x, 0));
      });
      return value;
    });
  }

 private:
  template <class At>
  ISOKERN_INLINE double mean_in_cell(int cell, const At& at) const {
    const int samples = is_subsampled() ? samples_per_side : 1;
    const double start = sampling == Sampling::ciao ? cell - 0.5 : cell;
    double total = 0;
    ISOKERN_NO_UNROLL
    for (int i = 0; i < samples; ++i) total += at(start + i * (1.0 / (samples_per_side - 1)));
    return is_subsampled() ? total / samples_per_side : total;
  }

  ISOKERN_INLINE Offset offset(double x, double y) const {
    const double rho_squared = x * x + y * y;
    const double rho = std::sqrt(rho_squared);
    return {
        x,   y,      rho_squared,
        rho, radius, sampling == Sampling::ciao ? static_cast<float>(rho) < radius : rho <= radius};
  }
};

/// What the flat schedule accepts: kernels that scales.cpp can cut into a few rectangles, each of
/// one whole-number weight.
inline bool is_flat(SmoothKernel kernel) {
  return kernel == SmoothKernel::box || kernel == SmoothKernel::tophat;
}

}  // namespace isokern::detail::smooth
