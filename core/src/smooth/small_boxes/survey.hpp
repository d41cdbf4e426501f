// One quick pass over an image, before any output is touched.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/src/common/reductions.hpp"
#include "core/src/common/tiling.hpp"

namespace isokern::detail::smooth {

template <class T>
struct ImageSurvey {
  T largest_magnitude = 0;
  T has_nan = 0;

  ISOKERN_INLINE void join(const ImageSurvey& other) {
    largest_magnitude = backend::max(largest_magnitude, other.largest_magnitude);
    has_nan = backend::max(has_nan, other.has_nan);
  }
};

template <class Space, class T>
struct SurveyImage {
  using Result = ImageSurvey<T>;
  using Tile = RowTile<Space, T, backend::Tuning<Space>::packs_per_tile>;
  using Pack = backend::Pack<T, Tile::lanes>;

  RowWalk<Tile, const T> walk;

  ISOKERN_INLINE Result operator()(backend::Share share) const {
    Pack largest{};
    Pack has_nan{};
    const auto look_at = [&](const Pack& pixels) {
      ISOKERN_SIMD
      for (int lane = 0; lane < Tile::lanes; ++lane) {
        const T magnitude = std::fabs(pixels[lane]);
        largest[lane] = magnitude > largest[lane] ? magnitude : largest[lane];
        has_nan[lane] = backend::is_nan(magnitude) ? T{1} : has_nan[lane];
      }
    };
    walk.read(share, look_at);
    Result result;
    ISOKERN_UNROLL
    for (int lane = 0; lane < Tile::lanes; ++lane) result.join({largest[lane], has_nan[lane]});
    return result;
  }
};

template <class Space, class T>
ImageSurvey<T> survey(const Space& exec, const Matrix<const T>& image) {
  using Tile = typename SurveyImage<Space, T>::Tile;
  const RowWalk<Tile, const T> walk(
      image.data, {2, {image.rows, image.columns}, {image.row_stride, image.column_stride}});
  return backend::ordered_reduce(exec, "isokern::smooth::survey", walk.items(), walk.item_bytes(),
                                 SurveyImage<Space, T>{walk});
}

}  // namespace isokern::detail::smooth
