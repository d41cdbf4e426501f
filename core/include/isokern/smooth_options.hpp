#pragma once

namespace isokern {

enum class Edges {
  clip,  ///< Kernels are cut off at the edge. The total flux is kept.
  drop,  ///< A box that crosses the edge counts nothing, and its pixel becomes 0. Flux is lost.
};

enum class SmoothKernel { box, tophat, cone, pyramid, hemisphere, quad, gaussian, exp };

/// The enumerator's own name, such as "box"; empty past the last.
const char* name_of(SmoothKernel kernel);

enum class Sampling {
  centred,  ///< The profile at whole offsets from the pixel.
  ciao,     ///< As CIAO's dmimgadapt samples it, half a pixel off centre from radius 10 on.
};

enum class Spacing { linear, log };

struct SmoothOptions {
  /// The counts that a kernel must hold. Required, as max_radius is, unless radii are given.
  double counts = 0;
  double max_radius = 0;
  double min_radius = 1;
  Edges edges = Edges::clip;
  SmoothKernel kernel = SmoothKernel::box;
  Sampling sampling = Sampling::centred;
  /// How many radii to try, from min_radius to max_radius inclusive. With 0 they go in steps of 1.
  int radius_count = 0;
  Spacing spacing = Spacing::linear;
  /// Whether to divide by the norm first, which keeps the flux. If not, a result is a plain mean.
  bool normalize = true;
};

struct SmoothReport {
  /// The counts in pixels that were left out because they have no exposure.
  double unexposed_counts = 0;
};

}  // namespace isokern
