// Adaptive smoothing: each pixel's kernel grows until it holds enough counts.
#pragma once

#include <vector>

#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"
#include "isokern/optional_matrix.hpp"
#include "isokern/smooth_options.hpp"
#include "isokern/workspace.hpp"

namespace isokern {

/// Further results, each written only if given a View of the image's shape.
template <class T, class Space = ExecutionSpace>
struct SmoothMaps {
  /// The radius that each pixel took.
  OptionalMatrix<T, Space> radius;
  /// The total weight with which each pixel is spread over its neighbours.
  OptionalMatrix<T, Space> norm;
};

/// Smooths frame after frame. It allocates only when a frame is larger than all before it.
template <class T, class Space = ExecutionSpace>
class Smoother {
  static_assert(detail::is_real<T>, "isokern: expected float or double");

 public:
  Smoother(const Space& exec, const SmoothOptions& options);
  Smoother(Smoother&&) noexcept = default;
  Smoother& operator=(Smoother&&) noexcept = default;
  ~Smoother();

  /// A NaN pixel is left out, and is NaN in every result. Waits for `exec` while it checks that no
  /// pixel is infinite.
  template <class Image, class Out>
  void operator()(const Image& image, const Out& out, const SmoothMaps<T, Space>& maps = {}) {
    run(detail::as_matrix<const T, Space>(image), detail::as_matrix<T, Space>(out), maps);
  }

  /// The radii that a pixel can take, rising.
  const std::vector<float>& radii() const { return radii_; }

  std::size_t workspace_bytes() const { return workspace_.bytes(); }

 private:
  void run(const detail::Matrix<const T>& image, const detail::Matrix<T>& out,
           const SmoothMaps<T, Space>& maps);

  Space exec_;
  SmoothOptions options_;
  std::vector<float> radii_;
  Workspace<Space> workspace_;
};

/// Smooths one image, and waits for `exec`.
template <class Space, class Image, class Out, class T = detail::ValueOf<Out>>
void smooth(const Space& exec, const Image& image, const Out& out,
            const detail::Exactly<SmoothMaps<T, Space>>& maps, const SmoothOptions& options) {
  Smoother<T, Space>(exec, options)(image, out, maps);
}

template <class Space, class Image, class Out>
void smooth(const Space& exec, const Image& image, const Out& out, const SmoothOptions& options) {
  isokern::smooth(exec, image, out, {}, options);
}

}  // namespace isokern
