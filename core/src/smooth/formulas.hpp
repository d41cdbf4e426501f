// The profiles: a kernel's weight at the offset (x, y), with rho = |(x, y)| and the radius r.
//
// To add one, write its struct, list it in Profiles and give it a SmoothKernel. Every schedule
// that can serve it then does. Weights must not be negative, and the profile must be symmetric
// about both axes and the diagonal, fall away from its centre, and grow with r.
#pragma once

#include <cmath>

#include "core/src/common/formula_list.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::detail::smooth {

struct Offset {
  double x;
  double y;
  double rho_squared;
  double rho;
  double r;
  /// rho <= r, with the edge decided as the sampling says.
  bool is_inside;
};

template <SmoothKernel Id>
struct Profile {
  static constexpr SmoothKernel id = Id;
  /// The kernel is cut off at so many radii along each axis.
  static constexpr float reach = 1;
  /// If so, at(x, y) is at(x, 0) at(0, y), and convolving takes one pass along each axis.
  static constexpr bool is_separable = false;
};

struct BoxProfile : Profile<SmoothKernel::box> {
  static constexpr const char* name = "box";
  ISOKERN_INLINE static double at(const Offset& /*any*/) { return 1; }
};

struct Tophat : Profile<SmoothKernel::tophat> {
  static constexpr const char* name = "tophat";
  ISOKERN_INLINE static double at(const Offset& p) { return p.is_inside ? 1 : 0; }
};

struct Cone : Profile<SmoothKernel::cone> {
  static constexpr const char* name = "cone";
  ISOKERN_INLINE static double at(const Offset& p) { return backend::max(0.0, 1 - p.rho / p.r); }
};

struct Pyramid : Profile<SmoothKernel::pyramid> {
  static constexpr const char* name = "pyramid";
  ISOKERN_INLINE static double at(const Offset& p) {
    return backend::max(0.0, 1 - backend::max(std::fabs(p.x), std::fabs(p.y)) / p.r);
  }
};

struct Hemisphere : Profile<SmoothKernel::hemisphere> {
  static constexpr const char* name = "hemisphere";
  ISOKERN_INLINE static double at(const Offset& p) {
    return p.is_inside ? std::sqrt(backend::max(0.0, p.r * p.r - p.rho_squared)) / p.r : 0;
  }
};

struct Quad : Profile<SmoothKernel::quad> {
  static constexpr const char* name = "quad";
  ISOKERN_INLINE static double at(const Offset& p) {
    return backend::max(0.0, 1 - p.rho_squared / ((p.r + 1) * (p.r + 1)));
  }
};

struct GaussianProfile : Profile<SmoothKernel::gaussian> {
  static constexpr const char* name = "gaussian";
  static constexpr float reach = 4;
  static constexpr bool is_separable = true;
  ISOKERN_INLINE static double at(const Offset& p) {
    return backend::exp(-p.rho_squared / (2.0 * p.r * p.r));
  }
};

struct Exponential : Profile<SmoothKernel::exp> {
  static constexpr const char* name = "exp";
  static constexpr float reach = 4;
  ISOKERN_INLINE static double at(const Offset& p) { return backend::exp(-p.rho / p.r); }
};

using Profiles =
    FormulaList<BoxProfile, Tophat, Cone, Pyramid, Hemisphere, Quad, GaussianProfile, Exponential>;

}  // namespace isokern::detail::smooth
