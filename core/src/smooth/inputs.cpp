#include "core/src/smooth/inputs.hpp"

#include <string>

#include "core/src/common/call.hpp"
#include "core/src/common/exact/tally.hpp"
#include "core/src/common/exact/team_sums.hpp"
#include "core/src/common/fetch.hpp"

namespace isokern::detail::smooth {
namespace {

/// The pixels in row-major order.
template <class T>
struct FramePixels {
  Frame<T> frame;
  SmoothMethod method;

  ISOKERN_INLINE PixelInputs<T> operator[](std::int64_t pixel) const {
    return PixelInputs<T>::at(frame, pixel / frame.image.columns, pixel % frame.image.columns);
  }
  ISOKERN_INLINE bool operator()(std::int64_t pixel) const {
    return (*this)[pixel].has_fault(method);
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

}  // namespace

template <class Space, class T>
void InputChecks<Space, T>::fail_at_first_fault() const {
  const FramePixels<T> pixels{frame, method};
  const std::int64_t columns = frame.image.columns;
  const std::int64_t first =
      find_first(exec, "isokern::smooth::find_fault", frame.image.rows * columns, pixels).position;
  const PixelInputs<T> pixel = fetch_element(exec, pixels, first);
  const std::string place = position_text({first / columns, first % columns});
  const Call call("smooth");
  if (pixel.has_bad_counts())
    call.fail("image" + place, "is infinite", "a finite value, or NaN to leave the pixel out");
  if (pixel.has_bad_exposure()) {
    call.fail("inputs.exposure" + place, "is " + to_text(pixel.exposure),
              "a finite value, 0 or more");
  }
  if (pixel.has_bad_radius()) {
    call.fail(
        "inputs.radius" + place, "is " + to_text(pixel.radius),
        "more than 0 and at most " + std::to_string(radius_limit) + " at every valid pixel" +
            (std::isnan(pixel.radius) ? ", so give the mask that the map was made with" : ""));
  }
  if (!backend::is_finite(pixel.background)) {
    call.fail("inputs.background" + place, "is " + to_text(pixel.background),
              "a finite value at every valid pixel");
  }
  call.fail("image" + place,
            "is " + to_text(pixel.counts) + ", with background " + to_text(pixel.background) +
                " and exposure " + to_text(pixel.exposure),
            "these, and their rate, below " + to_text(T{PixelInputs<T>::greatest}));
}

template <class Space, class T>
double InputChecks<Space, T>::unexposed_counts() const {
  exact::Tally<Space> tally(exec);
  const Frame<T> walked = frame.image.is_column_major() ? frame.transposed() : frame;
  exact::add_terms(exec, "isokern::smooth::sum_unexposed", UnexposedTerms<T>{{walked, method}},
                   tally.totals());
  return exact::accumulator_of(tally.collect(1)[0]).rounded();
}

#define ISOKERN_INSTANTIATE(Space, T) template struct InputChecks<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::smooth
