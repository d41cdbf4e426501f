// A neuron's answer f to its net input x, and the slope df/dx. Where f alone tells the slope,
// an activation says how, which saves the fused schedule from keeping it.
#pragma once

#include "backends/kernel.hpp"
#include "isokern/model.hpp"

namespace isokern::detail::network {

template <class T>
struct Response {
  T value;
  T slope;
};

/// 1 / (1 + e^-x).
struct Sigmoid {
  static constexpr Activation id = Activation::sigmoid;

  template <class T>
  ISOKERN_INLINE static Response<T> of(T x) {
    const T f = 1 / (1 + backend::exp(-x));
    return {f, slope_at(f)};
  }
  template <class T>
  ISOKERN_INLINE static T slope_at(T f) {
    return f * (1 - f);
  }
};

struct Tanh {
  static constexpr Activation id = Activation::tanh;

  template <class T>
  ISOKERN_INLINE static Response<T> of(T x) {
    const T f = backend::tanh(x);
    return {f, slope_at(f)};
  }
  template <class T>
  ISOKERN_INLINE static T slope_at(T f) {
    return (1 + f) * (1 - f);
  }
};

/// max(x, 0).
struct Relu {
  static constexpr Activation id = Activation::relu;

  template <class T>
  ISOKERN_INLINE static Response<T> of(T x) {
    return {x <= 0 ? 0 : x, slope_at(x)};
  }
  template <class T>
  ISOKERN_INLINE static T slope_at(T f) {
    return f <= 0 ? 0 : 1;
  }
};

/// x sigmoid(x).
struct Silu {
  static constexpr Activation id = Activation::silu;

  template <class T>
  ISOKERN_INLINE static Response<T> of(T x) {
    const Response<T> sigmoid = Sigmoid::of(x);
    return {x * sigmoid.value, backend::fused_multiply_add(x, sigmoid.slope, sigmoid.value)};
  }
};

struct Linear {
  static constexpr Activation id = Activation::linear;

  template <class T>
  ISOKERN_INLINE static Response<T> of(T x) {
    return {x, 1};
  }
  template <class T>
  ISOKERN_INLINE static T slope_at(T /*f*/) {
    return 1;
  }
};

template <class Formula, class = float>
inline constexpr bool tells_slope = false;
template <class Formula>
inline constexpr bool tells_slope<Formula, decltype(Formula::slope_at(0.F))> = true;

/// Of a gated sigmoid: activation f, gate m, and the error b that reaches it.
template <class T>
ISOKERN_INLINE T local_gradient(T error, T gate, T activation) {
  return error * gate * activation * (1 - activation);
}

/// A gate is a sigmoid too, so the two swap roles.
template <class T>
ISOKERN_INLINE T gate_local_gradient(T error, T gate, T activation) {
  return error * activation * gate * (1 - gate);
}

}  // namespace isokern::detail::network
