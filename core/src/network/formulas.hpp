// A gated neuron: activation f, gate m, and the error b that reaches it.
#pragma once

#include <cmath>

#include "backends/compiler.hpp"

namespace isokern::detail {

/// Where the exponential overflows this gives 0, never NaN.
template <class T>
ISOKERN_INLINE T sigmoid(T net_input) {
  return 1 / (1 + std::exp(-net_input));
}

template <class T>
ISOKERN_INLINE T local_gradient(T error, T gate, T activation) {
  return error * gate * activation * (1 - activation);
}

/// A gate is a sigmoid too, so the two swap roles.
template <class T>
ISOKERN_INLINE T gate_local_gradient(T error, T gate, T activation) {
  return error * activation * gate * (1 - gate);
}

}  // namespace isokern::detail
