// The cascade. Level l has cubic B-splines B_k on knots 2^l pixels apart. A pixel p with exposure E
// pools a share t of its rate x, and takes back the ratio:
//
//   knot_k  = sum_p B_k(p) t E x / sum_p B_k(p) t E
//   x(p)   += t (sum_k B_k(p) knot_k - x(p))
//
// The net rate and the gross rate both go this way. The exposure that a pixel has `seen` does too,
// but its knots are plain means over all pixels. A pixel pools all, t = 1, until its noise is as
// low as its signal needs. At that level it pools the share that gets it there, and then withdraws.
#pragma once

#include <cmath>

#include "backends/kernel.hpp"

namespace isokern::detail::smooth::cascade {

/// 0 where there is next to nothing to divide by.
template <class T>
ISOKERN_INLINE T reciprocal(T x) {
  const T inverse = 1 / (x >= backend::least_normal<T> ? x : 1);
  return x >= backend::least_normal<T> ? inverse : 0;
}

/// Gross rates are kept apart from net ones only where they differ or the error is wanted. So an
/// Estimate has two or three layers, and both give the same bits.
enum Layer { seen_layer, net_layer, gross_layer, most_layers };

template <class T, int Layers>
struct Estimate {
  T net;
  T gross;
  T seen;

  /// These two are what a lone pixel with such rates would have.
  ISOKERN_INLINE T lone_snr() const {
    return std::sqrt(Layers == most_layers ? net * seen * (net / gross) : net * seen);
  }
  ISOKERN_INLINE T lone_error() const { return std::sqrt(gross) * reciprocal(std::sqrt(seen)); }
};

/// In this form it is never negative unless one of the values is.
template <class T>
ISOKERN_INLINE T blend(T own, T pooled, T share) {
  return backend::fused_multiply_add(share, pooled, (1 - share) * own);
}

/// A pixel has this many knots along each axis.
inline constexpr int taps = 4;

/// Their weights for a pixel `position` along an axis. They sum to 1.
template <class T>
ISOKERN_INLINE backend::Pack<T, taps> spline_weights(std::int64_t position, int level) {
  const T t = static_cast<T>(static_cast<int>(position) & ((1 << level) - 1)) *
              backend::power_of_two<T>(-level);
  const auto outer = [](T x) { return x * x * x * (T{1} / 6); };
  const auto inner = [](T x) { return T{2} / 3 - x * x * (1 - x / 2); };
  return {{outer(1 - t), inner(t), inner(1 - t), outer(t)}};
}

/// How many pixels' mean is as noisy as a pixel that has pooled through so many levels.
inline double area_after(int levels) {
  return 1 + 8 * M_PI / 9 * (std::ldexp(1.0, 2 * levels) - 1);
}

/// Noise is relative to that of a lone pixel.
inline double noise_after(int levels) { return 1 / std::sqrt(area_after(levels)); }

/// The noise of the mean over a disc of radius x, and also the radius of a disc with noise x.
template <class T>
ISOKERN_INLINE T of_disc(T x) {
  return static_cast<T>(M_2_SQRTPI / 2) * (1 / x);
}

/// The depth of a pixel is the sum of its shares over all levels.
template <class T>
class NoiseByDepth {
 public:
  NoiseByDepth() {
    for (int levels = 0; levels < size; ++levels)
      noise_[levels] = static_cast<T>(noise_after(levels));
  }

  ISOKERN_INLINE T at(T depth) const {
    const int levels = static_cast<int>(depth);
    return blend(noise_[levels], noise_[levels + 1], depth - static_cast<T>(levels));
  }

 private:
  /// The greatest radius takes 13 levels.
  static constexpr int size = 16;
  T noise_[size];
};

/// What decides each pixel's share at one level.
template <class T>
class Level {
 public:
  int number;
  bool is_last;
  /// The share with which a pixel reaches the next level. At the last, none does.
  T least_to_go_on;
  T greatest_share = 1;

  Level(int level, double snr, double max_radius)
      : number(level),
        is_last(area_after(level + 1) >= M_PI * max_radius * max_radius),
        least_to_go_on(is_last ? 2 : 1) {
    // Pixels tend to withdraw on a lucky draw, so they aim one higher.
    const double target = snr + 1;
    const double step = noise_after(level) - noise_after(level + 1);
    share_without_noise_ = static_cast<T>(noise_after(level) / step);
    share_by_noise_ = static_cast<T>(-1 / step);
    share_by_snr_ = static_cast<T>(-1 / (step * target));
    weak_snr_squared_ = static_cast<T>(target * target / area_after(level + 1));
    if (is_last) greatest_share = share_for_radius(static_cast<T>(max_radius));
  }

  /// Whether even this whole level leaves a pixel short. Most are, so this takes no root.
  template <int Layers>
  ISOKERN_INLINE bool is_weak(Estimate<T, Layers> e) const {
    const bool is_faint = e.net * (e.net * e.seen) <= weak_snr_squared_ * e.gross;
    return Layers == most_layers ? is_faint | (e.net <= 0) | (e.gross == 0) : is_faint;
  }

  template <int Layers>
  ISOKERN_INLINE T share_for(Estimate<T, Layers> estimate) const {
    // A GPU is slow to take the root of 0, or to divide it.
    const bool weak = is_weak(estimate);
    const T snr =
        Estimate<T, Layers>{weak ? 1 : estimate.net, weak ? 1 : estimate.gross, estimate.seen}
            .lone_snr();
    const T share = backend::fused_multiply_add(snr, share_by_snr_, share_without_noise_);
    return weak ? greatest_share : backend::min(backend::max(share, T{0}), greatest_share);
  }

  /// A radius map has been rounded, and that must not make a bright pixel leak.
  ISOKERN_INLINE T share_for_radius(T radius) const {
    constexpr T rounding = 0x1p-19;
    const T share =
        backend::fused_multiply_add(of_disc(radius), share_by_noise_, share_without_noise_);
    const T kept = share < rounding ? 0 : share;
    return share > 1 - rounding ? 1 : kept;
  }

 private:
  /// The share falls in a straight line with the noise that a pixel is allowed.
  T share_without_noise_;
  T share_by_noise_;
  T share_by_snr_;
  T weak_snr_squared_;
};

}  // namespace isokern::detail::smooth::cascade
