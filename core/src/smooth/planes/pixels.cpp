#include "core/src/smooth/planes/pixels.hpp"

#include "core/src/smooth/planes/pixel_runs.hpp"

namespace isokern::detail::smooth {
namespace {

template <class T>
struct LoadImage {
  using Result = LoadedImage;
  Frame<T> frame;
  Planes planes;

  ISOKERN_INLINE PixelInputs<T> read(std::int64_t row, std::int64_t column) const {
    return PixelInputs<T>::at(frame, row, column);
  }

  ISOKERN_INLINE void use(std::int64_t row, std::int64_t column, const PixelInputs<T>& pixel,
                          LoadedImage& loaded) const {
    const bool is_valid = pixel.is_valid();
    const double value = is_valid ? pixel.counts : 0;
    planes.values[planes.index(row, column)] = value;
    planes.levels[planes.index(row, column)] = is_valid ? open_level : invalid_level;
    loaded.range.note(value);
    loaded.inputs.note(pixel, SmoothMethod::kernel);
    loaded.inputs.note_radius(pixel);
    // Later steps read it before they know that it does not count.
    if (!is_valid) planes.results[planes.index(row, column)] = 0;
  }
};

template <class T>
struct LoadValues {
  using Result = ValueRange;
  struct Read {
    double norm;
    T value;
    bool is_valid;
  };

  Matrix<const T> source;
  Planes planes;
  double scale;
  bool divides;
  Matrix<T> norm_map;

  ISOKERN_INLINE Read read(std::int64_t row, std::int64_t column) const {
    const std::int64_t index = planes.index(row, column);
    return {divides ? planes.values[index] : 1, source(row, column),
            planes.levels[index] != invalid_level};
  }

  ISOKERN_INLINE void use(std::int64_t row, std::int64_t column, const Read& pixel,
                          ValueRange& range) const {
    const double value =
        pixel.is_valid ? pixel.value * scale / (pixel.norm == 0 ? 1 : pixel.norm) : 0;
    planes.values[planes.index(row, column)] = value;
    range.note(value);
    if (norm_map.data != nullptr)
      norm_map(row, column) =
          pixel.is_valid ? static_cast<T>(pixel.norm) : backend::not_a_number<T>;
  }
};

template <class T>
struct StoreResults {
  Matrix<T> map;
  Planes planes;
  double factor;
  bool divides;

  ISOKERN_INLINE T read(std::int64_t row, std::int64_t column) const {
    const std::int64_t index = planes.index(row, column);
    const bool is_valid = planes.levels[index] != invalid_level;
    double result = planes.results[index] * factor;
    // Only a dropped box has no exposure.
    if (divides && result != 0) result = map(row, column) / result;
    return is_valid ? static_cast<T>(result) : backend::not_a_number<T>;
  }

  ISOKERN_INLINE void use(std::int64_t row, std::int64_t column, T result) const {
    map(row, column) = result;
  }
};

template <class T>
struct StoreMaps {
  Matrix<const T> given_radius;
  Matrix<T> radius_map;
  Matrix<T> map_of_ones;
  Planes planes;
  ScaleTables scales;

  ISOKERN_INLINE T read(std::int64_t row, std::int64_t column) const {
    const int level = planes.levels[planes.index(row, column)];
    if (level == invalid_level) return backend::not_a_number<T>;
    return given_radius.data != nullptr ? static_cast<float>(given_radius(row, column))
                                        : scales.levels[level].radius;
  }

  ISOKERN_INLINE void use(std::int64_t row, std::int64_t column, T radius) const {
    if (radius_map.data != nullptr) radius_map(row, column) = radius;
    if (map_of_ones.data != nullptr)
      map_of_ones(row, column) = backend::is_nan(radius) ? radius : 1;
  }
};

}  // namespace

template <class Space, class T>
LoadedImage Pixels<Space, T>::load_image() const {
  return reduce_over_pixels(exec, "isokern::smooth::load_image", LoadImage<T>{frame, planes});
}

template <class Space, class T>
ValueRange Pixels<Space, T>::load(const Matrix<const T>& source, double scale) const {
  return reduce_over_pixels(exec, "isokern::smooth::load",
                            LoadValues<T>{source, planes, scale, false, {}});
}

template <class Space, class T>
ValueRange Pixels<Space, T>::divide_by_norm(double scale) const {
  return reduce_over_pixels(exec, "isokern::smooth::divide_by_norm",
                            LoadValues<T>{frame.image, planes, scale, true, frame.norm});
}

template <class Space, class T>
void Pixels<Space, T>::store(const Matrix<T>& map, double scale) const {
  run_over_pixels(exec, "isokern::smooth::store", StoreResults<T>{map, planes, 1 / scale, false});
}

template <class Space, class T>
void Pixels<Space, T>::divide_out(double scale) const {
  run_over_pixels(exec, "isokern::smooth::store_rate",
                  StoreResults<T>{frame.out, planes, 1 / scale, true});
}

template <class Space, class T>
void Pixels<Space, T>::store_maps(const ScaleTables& scales, bool norm_is_one) const {
  const Matrix<T> ones = norm_is_one ? frame.norm : Matrix<T>{};
  if (frame.radius.data == nullptr && ones.data == nullptr) return;
  run_over_pixels(exec, "isokern::smooth::store_maps",
                  StoreMaps<T>{frame.given_radius, frame.radius, ones, planes, scales});
}

#define ISOKERN_INSTANTIATE(Space, T) template struct Pixels<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth
