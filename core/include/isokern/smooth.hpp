// Adaptive smoothing: each pixel is averaged over as much of the image as its signal needs.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"
#include "isokern/optional_mask.hpp"
#include "isokern/optional_matrix.hpp"
#include "isokern/progress.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern {

/// Further inputs, each used only if given a View of the image's shape.
template <class T, class Space = ExecutionSpace>
struct SmoothInputs {
  /// Pixels where this is 0 are left out.
  OptionalMask<2, Space> mask{};
  /// Makes the result a rate: mean counts over mean exposure. Pixels without any are left out.
  OptionalMatrix<const T, Space> exposure{};
  /// Each pixel's radius, in place of the search for one.
  OptionalMatrix<const T, Space> radius{};
  /// The expected counts that are not signal. The cascade subtracts them, and keeps their noise.
  OptionalMatrix<const T, Space> background{};
};

/// Further results, each written only if given a View of the image's shape.
template <class T, class Space = ExecutionSpace>
struct SmoothMaps {
  /// The radius that each pixel took.
  OptionalMatrix<T, Space> radius{};
  /// For the kernel method: the total weight with which each pixel is spread over its neighbours,
  OptionalMatrix<T, Space> norm{};
  /// and the counts under each pixel's kernel.
  OptionalMatrix<T, Space> sum{};
  /// For the cascade: an estimate of each result's standard deviation.
  OptionalMatrix<T, Space> error{};
};

/// Smooths frame after frame. It allocates only when a frame needs more than all before it.
template <class T, class Space = ExecutionSpace>
class Smoother {
  static_assert(detail::is_real<T>, "isokern: expected float or double");

 public:
  /// Checks `options`. All work is queued on `exec`.
  Smoother(const Space& exec, const SmoothOptions& options = {});
  Smoother(Smoother&&) noexcept;
  Smoother& operator=(Smoother&&) noexcept;
  ~Smoother();

  /// A pixel that is NaN or left out is NaN in every result. Waits for `exec` while it checks the
  /// inputs; the results may still be queued when it returns.
  /// @param image   rows x columns of counts
  /// @param inputs  a mask, an exposure map, a background or given radii
  /// @param out     the smoothed image, of the same shape; it overlaps no other argument
  /// @param maps    further results
  template <class Image, class Out>
  SmoothReport operator()(const Image& image, const SmoothInputs<T, Space>& inputs, const Out& out,
                          const SmoothMaps<T, Space>& maps = {}) {
    return run(detail::as_matrix<const T, Space>(image), inputs, detail::as_matrix<T, Space>(out),
               maps);
  }

  template <class Image, class Out>
  SmoothReport operator()(const Image& image, const Out& out,
                          const SmoothMaps<T, Space>& maps = {}) {
    return (*this)(image, SmoothInputs<T, Space>{}, out, maps);
  }

  void on_progress(const ProgressListener& listener);

  /// The radii that the kernel method tries, rising. There are none while it has not been chosen.
  const std::vector<float>& radii() const;

  std::size_t workspace_bytes() const;

 private:
  SmoothReport run(const detail::Matrix<const T>& image, const SmoothInputs<T, Space>& inputs,
                   const detail::Matrix<T>& out, const SmoothMaps<T, Space>& maps);

  struct State;
  std::unique_ptr<State> state_;
};

/// Smooths one image as a Smoother does, and waits for `exec`. `inputs` and `maps` may be left out.
template <class Space, class Image, class Out, class T = detail::ValueOf<Out>>
SmoothReport smooth(const Space& exec, const Image& image,
                    const detail::Exactly<SmoothInputs<T, Space>>& inputs, const Out& out,
                    const detail::Exactly<SmoothMaps<T, Space>>& maps,
                    const SmoothOptions& options) {
  return Smoother<T, Space>(exec, options)(image, inputs, out, maps);
}

template <class Space, class Image, class Out, class T = detail::ValueOf<Out>>
SmoothReport smooth(const Space& exec, const Image& image, const Out& out,
                    const detail::Exactly<SmoothMaps<T, Space>>& maps,
                    const SmoothOptions& options) {
  return Smoother<T, Space>(exec, options)(image, out, maps);
}

template <class Space, class Image, class Out, class T = detail::ValueOf<Out>>
SmoothReport smooth(const Space& exec, const Image& image,
                    const detail::Exactly<SmoothInputs<T, Space>>& inputs, const Out& out,
                    const SmoothOptions& options) {
  return Smoother<T, Space>(exec, options)(image, inputs, out);
}

template <class Space, class Image, class Out>
SmoothReport smooth(const Space& exec, const Image& image, const Out& out,
                    const SmoothOptions& options = {}) {
  return Smoother<detail::ValueOf<Out>, Space>(exec, options)(image, out);
}

}  // namespace isokern
