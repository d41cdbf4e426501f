// How one weight follows its gradient g, which points downhill.
#pragma once

#include <cmath>
#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/model.hpp"

namespace isokern::detail::network {

template <class T>
struct WeightState {
  T weight;
  T step;
  T last_gradient;
  T velocity;
};

/// What TrainOptions says, for all networks.
template <class T>
struct UpdateRule {
  T up;
  T down;
  T max_step;
  T momentum;
  bool robust;
  std::int64_t patience;
  std::int64_t schedule_epochs;
};

enum class WeightKind { plain, bias, factor };

/// AdamW's figures for one update of one network.
template <class T>
struct Pace {
  T rate;
  T decay;
  /// They undo the pull of the means towards their start at 0.
  T gradient_scale;
  T square_scale;
  T shrinkage = 0;
};

/// A processor is a hundred times slower on subnormal numbers, and what decays would end there.
inline constexpr double tiny = 0x1p-56;

template <class T>
ISOKERN_INLINE T unless_tiny(T x) {
  return std::fabs(x) < T{tiny} ? 0 : x;
}

/// step = min(max_step, step * (up if g kept its sign, else down))
/// velocity = g + momentum * velocity        weight += step * velocity
struct AdaptiveSteps {
  static constexpr Optimizer id = Optimizer::adaptive_steps;
  static constexpr bool keeps_gradients = true;

  static double first_step(const TrainOptions& options) { return options.step; }

  template <class T>
  ISOKERN_INLINE static WeightState<T> restarted(T weight, T step) {
    return {weight, backend::max(step / 2, backend::least_normal<T>), 0, 0};
  }

  template <class T>
  ISOKERN_INLINE static WeightState<T> updated(WeightState<T> old, T gradient,
                                               const UpdateRule<T>& rule, Pace<T> /*pace*/ = {}) {
    const bool keeps_sign =
        ((gradient > 0) & (old.last_gradient > 0)) | ((gradient < 0) & (old.last_gradient < 0));
    const T step =
        backend::max(backend::min(rule.max_step, old.step * (keeps_sign ? rule.up : rule.down)),
                     backend::least_normal<T>);
    const T velocity = backend::fused_multiply_add(rule.momentum, old.velocity, gradient);
    const T weight = backend::fused_multiply_add(step, velocity, old.weight);
    return backend::is_finite(weight) ? WeightState<T>{weight, step, gradient, velocity}
                                      : restarted(old.weight, step);
  }
};

/// With running means m of g and v of g^2:  weight += rate (m / sqrt(v) - decay * weight).
/// Biases do not decay. The factors of inputs move faster, and shrink towards 0 by a fixed amount.
struct AdamW {
  static constexpr Optimizer id = Optimizer::adamw;
  static constexpr bool keeps_gradients = false;
  static constexpr double gradient_memory = 0.9;
  static constexpr double square_memory = 0.95;
  static constexpr double least_root = 1e-8;
  static constexpr double factor_speed = 20;
  static constexpr double factor_shrinkage = 0.1;
  static constexpr double warm_up = 0.05;

  static double first_step(const TrainOptions& /*options*/) { return 0; }

  /// For update number `done`, from 0, of so many, or with 0 of no end.
  template <class T>
  ISOKERN_INLINE static Pace<T> pace(double rate, double decay, double done, double updates) {
    const auto scale = [&](double memory) {
      return static_cast<T>(1 / (1 - backend::exp((done + 1) * backend::log(memory))));
    };
    const double along = updates > 0 ? (done + 0.5) / updates : warm_up;
    const double share =
        along < warm_up ? along / warm_up : falling((along - warm_up) / (1 - warm_up));
    return {static_cast<T>(rate * share), static_cast<T>(decay), scale(gradient_memory),
            scale(square_memory)};
  }

  template <class T>
  ISOKERN_INLINE static Pace<T> for_kind(Pace<T> pace, WeightKind kind) {
    if (kind != WeightKind::plain) pace.decay = 0;
    if (kind != WeightKind::factor) return pace;
    pace.rate *= T{factor_speed};
    pace.shrinkage = pace.rate * static_cast<T>(factor_shrinkage);
    return pace;
  }

  template <class T>
  ISOKERN_INLINE static WeightState<T> updated(WeightState<T> old, T gradient,
                                               const UpdateRule<T>& /*rule*/, Pace<T> pace) {
    const auto blend = [](double memory, T mean, T next) {
      return backend::fused_multiply_add(static_cast<T>(memory), mean,
                                         static_cast<T>(1 - memory) * next);
    };
    const T g = unless_tiny(gradient);
    const T mean = unless_tiny(blend(gradient_memory, old.velocity, g));
    const T square = blend(square_memory, old.step, g * g) + T{tiny * tiny};
    const T move = pace.rate * pace.gradient_scale * mean /
                   (std::sqrt(square * pace.square_scale) + static_cast<T>(least_root));
    const T moved = backend::fused_multiply_add(1 - pace.rate * pace.decay, old.weight, move);
    const T size = std::fabs(moved) - pace.shrinkage;
    const T weight = size < T{tiny} ? 0 : std::copysign(size, moved);
    const bool is_sound = backend::is_finite(size + square);
    return {is_sound ? weight : old.weight, is_sound ? square : old.step, 0, is_sound ? mean : 0};
  }

 private:
  /// (1 + cos(pi x)) / 2 from 0 to 1, by a series, since each C library has its own cosine.
  ISOKERN_INLINE static double falling(double x) {
    const double square = M_PI_2 * x * M_PI_2 * x;
    double cosine = 1;
    ISOKERN_FLATTEN
    for (int n = 20; n > 0; n -= 2) cosine = 1 - cosine * square * (1.0 / (n * (n - 1)));
    return cosine * cosine;
  }
};

}  // namespace isokern::detail::network
