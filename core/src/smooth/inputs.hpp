// Which pixels count, and which are errors, for both methods.
#pragma once

#include <cstdint>

#include "core/src/smooth/frame.hpp"
#include "isokern/smooth_options.hpp"

namespace isokern::detail::smooth {

inline constexpr int radius_limit = 4096;

/// A pixel's inputs, with a harmless value for each that was not given.
template <class T>
struct PixelInputs {
  T counts;
  T exposure;
  T radius;
  T background;
  int mask;

  ISOKERN_INLINE static PixelInputs at(const Frame<T>& frame, std::int64_t row,
                                       std::int64_t column) {
    const auto or_else = [&](const auto& map, int harmless) {
      return map.data != nullptr ? map(row, column) : harmless;
    };
    return {frame.image(row, column), or_else(frame.exposure, 1), or_else(frame.given_radius, 1),
            or_else(frame.background, 0), or_else(frame.mask, 1)};
  }

  // None of these has a branch, so that a loop over pixels vectorises.
  ISOKERN_INLINE bool is_observed() const { return (mask != 0) & !backend::is_nan(counts); }
  ISOKERN_INLINE bool is_valid() const { return is_observed() & (exposure > 0); }
  ISOKERN_INLINE T unexposed_counts() const { return is_observed() & !is_valid() ? counts : 0; }

  ISOKERN_INLINE bool has_bad_counts() const { return is_observed() & !backend::is_finite(counts); }
  ISOKERN_INLINE bool has_bad_exposure() const {
    return is_observed() & ((exposure < 0) | (exposure > backend::largest<T>));
  }
  ISOKERN_INLINE bool has_bad_radius() const {
    return is_valid() & !((static_cast<float>(radius) > 0) & (radius <= radius_limit));
  }
  /// The cascade holds each pixel's own rate in T, and adds two of them before it scales them.
  ISOKERN_INLINE bool has_bad_rate() const {
    const T size = std::fabs(counts) + std::fabs(background);
    const T room =
        exposure < backend::least_normal<T> ? 0 : greatest * backend::min<T>(exposure, 1);
    return is_valid() & !((exposure <= greatest) & (size <= room));
  }
  static constexpr T greatest = backend::largest<T> / 4;

  ISOKERN_INLINE bool has_fault(SmoothMethod method) const {
    return has_bad_counts() | has_bad_exposure() | has_bad_radius() |
           ((method == SmoothMethod::cascade) & has_bad_rate());
  }
};

/// What holds for some pixel or other. It is made of integers, whose joins vectorise.
struct InputSurvey {
  enum Finding { fault = 1, invalid = 2, negative = 4, unexposed_counts = 8 };

  int findings = 0;
  /// The bits of positive floats order as they do.
  int greatest_radius_bits = 0;

  bool has(Finding finding) const { return (findings & finding) != 0; }
  float greatest_radius() const { return backend::bit_cast<float>(greatest_radius_bits); }

  template <class T>
  ISOKERN_INLINE void note(const PixelInputs<T>& pixel, SmoothMethod method) {
    const int if_valid = pixel.counts < 0 ? negative : 0;
    const int if_not = pixel.unexposed_counts() != 0 ? invalid | unexposed_counts : invalid;
    findings |= (pixel.is_valid() ? if_valid : if_not) | (pixel.has_fault(method) ? fault : 0);
  }

  template <class T>
  ISOKERN_INLINE void note_radius(const PixelInputs<T>& pixel) {
    join({0, backend::bit_cast<int>(static_cast<float>(pixel.is_valid() ? pixel.radius : 0))});
  }

  ISOKERN_INLINE void join(const InputSurvey& other) {
    findings |= other.findings;
    greatest_radius_bits = backend::max(greatest_radius_bits, other.greatest_radius_bits);
  }
};

/// Each of these waits for `exec`.
template <class Space, class T>
struct InputChecks {
  const Space& exec;
  const Frame<T>& frame;
  SmoothMethod method;

  /// Throws an Error that names the first bad value. There must be one.
  [[noreturn]] void fail_at_first_fault() const;

  /// The exact sum over the pixels that only lack exposure.
  double unexposed_counts() const;
};

}  // namespace isokern::detail::smooth
