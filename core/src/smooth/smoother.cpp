// Checks a frame and picks its algorithm.
#include <cmath>
#include <string>

#include "core/src/primitives/checks.hpp"
#include "core/src/smooth/frame.hpp"
#include "core/src/smooth/survey.hpp"

namespace isokern {
namespace detail {
namespace {

constexpr int radius_limit = 4096;

std::vector<float> checked_radii(const SmoothOptions& options) {
  const Checks checks("smooth");
  if (!(options.counts > 0) || std::isinf(options.counts)) {
    checks.fail("counts", "is " + to_text(options.counts), "a finite value above 0");
  }
  const auto least = static_cast<float>(options.min_radius);
  const auto greatest = static_cast<float>(options.max_radius);
  if (!(least > 0)) checks.fail("min_radius", "is " + to_text(options.min_radius), "more than 0");
  if (!(greatest >= least && greatest <= radius_limit)) {
    checks.fail(
        "max_radius", "is " + to_text(options.max_radius),
        "min_radius (" + to_text(options.min_radius) + ") to " + std::to_string(radius_limit));
  }
  std::vector<float> radii;
  while (least + static_cast<float>(radii.size()) < greatest)
    radii.push_back(least + static_cast<float>(radii.size()));
  radii.push_back(greatest);
  return radii;
}

template <class T>
struct IsInfinite {
  Matrix<const T> image;

  ISOKERN_INLINE bool operator()(std::int64_t pixel) const {
    return std::fabs(image(pixel / image.columns, pixel % image.columns)) == backend::infinity<T>;
  }
};

template <class Space, class T>
[[noreturn]] void fail_infinite(const Space& exec, const Checks& checks,
                                const Matrix<const T>& image) {
  const std::int64_t pixel = find_first(exec, "isokern::smooth::find_infinite",
                                        image.rows * image.columns, IsInfinite<T>{image})
                                 .position;
  checks.fail("image" + position_text({pixel / image.columns, pixel % image.columns}),
              "is infinite", "a finite value, or NaN to leave the pixel out");
}

}  // namespace
}  // namespace detail

template <class T, class Space>
Smoother<T, Space>::Smoother(const Space& exec, const SmoothOptions& options)
    : exec_(exec), options_(options), radii_(detail::checked_radii(options)) {}

template <class T, class Space>
Smoother<T, Space>::~Smoother() {
  if (workspace_bytes() > 0) backend::fence(exec_, "isokern::smooth::release");
}

template <class T, class Space>
void Smoother<T, Space>::run(const detail::Matrix<const T>& image, const detail::Matrix<T>& out,
                             const SmoothMaps<T, Space>& maps) {
  using detail::Argument;
  using detail::Arguments;
  const detail::Checks checks("smooth");
  const Argument smoothed("out", out);
  const Argument radius("maps.radius", maps.radius);
  const Argument norm("maps.norm", maps.norm);
  checks.extents(smoothed, image.rows, image.columns, "the image's");
  if (maps.radius) checks.extents(radius, image.rows, image.columns, "the image's");
  if (maps.norm) checks.extents(norm, image.rows, image.columns, "the image's");
  checks.separate(Arguments{smoothed, radius, norm}, Arguments{Argument("image", image)});
  if (image.rows == 0 || image.columns == 0) return;

  const detail::ImageSurvey<T> found = detail::survey(exec_, image);
  if (std::isinf(found.largest_magnitude)) detail::fail_infinite(exec_, checks, image);

  // Kernels are symmetric, so smoothing commutes with transposing.
  const auto turned = [&](const auto& matrix) {
    return image.is_column_major() ? matrix.transposed() : matrix;
  };
  constexpr T headroom = 0x1p-32;
  const detail::Frame<T> frame{
      turned(image),
      turned(out),
      turned(maps.radius.value_or(detail::Matrix<T>{})),
      turned(maps.norm.value_or(detail::Matrix<T>{})),
      options_.counts,
      options_.edges,
      found.has_nan != 0,
      found.largest_magnitude > backend::largest<T> * headroom ? headroom : T{1}};
  if (radii_.back() < detail::max_tiled_radius + 1) {
    detail::smooth_in_tiles(exec_, frame, radii_, workspace_);
  } else {
    detail::smooth_directly(exec_, frame, radii_, workspace_);
  }
}

#define ISOKERN_INSTANTIATE(Space, T) template class Smoother<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
