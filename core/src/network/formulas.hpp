// A gated neuron: activation f, gate m, and the error b that reaches it.
#pragma once

#include "backends/kernel.hpp"

namespace isokern::detail::network {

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
