#include "core/src/smooth/planes/pixels.hpp"

#include <string>

#include "core/src/common/call.hpp"
#include "core/src/common/exact/tally.hpp"
#include "core/src/common/exact/team_sums.hpp"
#include "core/src/common/fetch.hpp"
#include "core/src/smooth/planes/pixel_runs.hpp"

namespace isokern::detail::smooth {
namespace {

enum class PixelFault { none, image, exposure, radius };

/// A pixel's inputs, with a harmless value for each that was not given.
template <class T>
struct PixelInputs {
  T counts;
  T exposure;
  T radius;
  std::uint8_t mask;

  ISOKERN_INLINE static PixelInputs at(const Frame<T>& frame, std::int64_t row,
                                       std::int64_t column) {
    const auto or_one = [&](const auto& map) { return map.data != nullptr ? map(row, column) : 1; };
    return {frame.image(row, column), or_one(frame.exposure), or_one(frame.given_radius),
            static_cast<std::uint8_t>(or_one(frame.mask))};
  }

  ISOKERN_INLINE bool is_observed() const { return mask != 0 && !backend::is_nan(counts); }
  ISOKERN_INLINE bool is_valid() const { return is_observed() && exposure > 0; }
  ISOKERN_INLINE T unexposed_counts() const { return is_observed() && !is_valid() ? counts : 0; }

  ISOKERN_INLINE PixelFault fault() const {
    if (!is_observed()) return PixelFault::none;
    if (!backend::is_finite(counts)) return PixelFault::image;
    if (exposure < 0 || exposure > backend::largest<T>) return PixelFault::exposure;
    const bool has_radius = static_cast<float>(radius) > 0 && radius <= radius_limit;
    return is_valid() && !has_radius ? PixelFault::radius : PixelFault::none;
  }
};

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
    loaded.has_fault |= static_cast<int>(pixel.fault());
    if (is_valid) {
      loaded.greatest_radius =
          backend::max(loaded.greatest_radius, static_cast<float>(pixel.radius));
    } else {
      loaded.has_invalid = 1;
      // Later steps read it before they know that it does not count.
      planes.results[planes.index(row, column)] = 0;
      if (pixel.unexposed_counts() != 0) loaded.has_unexposed_counts = 1;
    }
  }
};

/// The pixels in row-major order.
template <class T>
struct FramePixels {
  Frame<T> frame;

  ISOKERN_INLINE PixelInputs<T> operator[](std::int64_t pixel) const {
    return PixelInputs<T>::at(frame, pixel / frame.image.columns, pixel % frame.image.columns);
  }
  ISOKERN_INLINE bool operator()(std::int64_t pixel) const {
    return (*this)[pixel].fault() != PixelFault::none;
  }
};

template <class T>
struct UnexposedTerms {
  using Value = T;
  static constexpr int factors = 1;
  static constexpr int sums = 1;
  static constexpr int registers = 64;
  static constexpr int item_bytes = 2 * sizeof(T);
  FramePixels<T> pixels;

  std::int64_t items() const { return pixels.frame.image.rows * pixels.frame.image.columns; }

  template <class Adder>
  ISOKERN_INLINE void add(std::int64_t pixel, Adder (&adders)[sums]) const {
    adders[0].add_cached(pixels[pixel].unexposed_counts());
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
double Pixels<Space, T>::unexposed_counts() const {
  exact::Tally<Space> tally(exec);
  exact::add_terms(exec, "isokern::smooth::sum_unexposed", UnexposedTerms<T>{{frame}},
                   tally.totals());
  return exact::accumulator_of(tally.collect(1)[0]).rounded();
}

template <class Space, class T>
void Pixels<Space, T>::fail_at_first_fault() const {
  const FramePixels<T> pixels{frame};
  const std::int64_t columns = frame.image.columns;
  const std::int64_t first =
      find_first(exec, "isokern::smooth::find_fault", frame.image.rows * columns, pixels).position;
  const PixelInputs<T> pixel = fetch_element(exec, pixels, first);
  const std::string place = position_text({first / columns, first % columns});
  const Call call("smooth");
  if (pixel.fault() == PixelFault::exposure) {
    call.fail("inputs.exposure" + place, "is " + to_text(pixel.exposure),
              "a finite value, 0 or more");
  }
  if (pixel.fault() == PixelFault::radius) {
    call.fail("inputs.radius" + place, "is " + to_text(pixel.radius),
              "more than 0 and at most " + std::to_string(radius_limit) + " at every valid pixel");
  }
  call.fail("image" + place, "is infinite", "a finite value, or NaN to leave the pixel out");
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
