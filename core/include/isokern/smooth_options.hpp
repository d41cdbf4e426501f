#pragma once

namespace isokern {

enum class SmoothMethod {
  automatic,  ///< The cascade, unless the call sets something that only the kernel method has.
  cascade,    ///< Pixels pool their counts on ever coarser grids until they have enough signal.
  kernel,     ///< A kernel grows around each pixel, as in CIAO's dmimgadapt.
};

enum class Edges {
  clip,  ///< Kernels are cut off at the edge. The total flux is kept.
  drop,  ///< A box that crosses the edge counts nothing, and its pixel becomes 0. Flux is lost.
};

/// Where none is set, the kernel method takes the box.
enum class SmoothKernel {
  not_set = -1,
  box,
  tophat,
  cone,
  pyramid,
  hemisphere,
  quad,
  gaussian,
  exp
};

/// The enumerator's own name, such as "box"; empty for not_set and past the last.
const char* name_of(SmoothKernel kernel);

enum class Sampling {
  centred,  ///< The profile at whole offsets from the pixel.
  ciao,     ///< As CIAO's dmimgadapt samples it, half a pixel off centre from radius 10 on.
};

enum class Spacing { linear, log };

struct SmoothOptions {
  /// The counts that a kernel must hold. For the cascade it means an `snr` of its square root.
  double counts = 0;
  /// In pixels. With 0 the cascade chooses one to suit the image. The kernel method needs it and
  /// `counts`, unless radii are given.
  double max_radius = 0;

  // Only the kernel method has the next seven.
  double min_radius = 1;
  Edges edges = Edges::clip;
  SmoothKernel kernel = SmoothKernel::not_set;
  Sampling sampling = Sampling::centred;
  /// How many radii to try, from min_radius to max_radius inclusive. With 0 they go in steps of 1.
  int radius_count = 0;
  Spacing spacing = Spacing::linear;
  /// Whether to divide by the norm first, which keeps the flux. If not, a result is a plain mean.
  bool normalize = true;

  SmoothMethod method = SmoothMethod::automatic;
  /// The signal-to-noise ratio that the cascade aims at. With 0, and no `counts`, it is 5.
  double snr = 0;
};

struct SmoothReport {
  /// The counts in pixels that were left out because they have no exposure.
  double unexposed_counts = 0;
  /// The one that ran.
  SmoothMethod method = SmoothMethod::automatic;
  /// What the cascade took, given or chosen. With a radius map: 0, and the greatest in the map.
  double snr = 0;
  double max_radius = 0;
};

}  // namespace isokern
