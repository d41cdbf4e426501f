#pragma once

namespace isokern {

enum class Edges {
  clip,  ///< Kernels are cut off at the edge. The total flux is kept.
  drop,  ///< A box that crosses the edge counts nothing, and its pixel becomes 0. Flux is lost.
};

struct SmoothOptions {
  /// The counts that a kernel must hold. Required.
  double counts = 0;
  /// Radii run from min_radius in steps of 1, and end at max_radius, which is required.
  double max_radius = 0;
  double min_radius = 1;
  Edges edges = Edges::clip;
};

}  // namespace isokern
