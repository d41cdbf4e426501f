// One dense sigmoid layer whose neurons may be gated.
#pragma once

#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"

namespace isokern {
namespace detail::network {

template <class T>
struct OutputLayer {
  Matrix<const T> inputs;
  Matrix<const T> weights;
  Matrix<const T> targets;
  Matrix<T> outputs;
  Matrix<T> gradient;
  bool is_gated = false;
  Matrix<const T> gates{};
  Matrix<T> gate_gradient{};
};

template <class T, class Space, class Inputs, class Weights, class Targets, class Outputs,
          class Gradient>
OutputLayer<T> ungated_layer(const Inputs& inputs, const Weights& weights, const Targets& targets,
                             const Outputs& outputs, const Gradient& gradient) {
  static_assert(is_real<T>, "isokern: expected float or double");
  return {as_matrix<const T, Space>(inputs), as_matrix<const T, Space>(weights),
          as_matrix<const T, Space>(targets), as_matrix<T, Space>(outputs),
          as_matrix<T, Space>(gradient)};
}

template <class Space, class T>
double run_output_layer(const Space& exec, const OutputLayer<T>& layer);

}  // namespace detail::network

/// The forward and backward step of an output layer, in one pass over the inputs:
///
///   f = sigmoid(bias + weights . input)    output = f    gradient = (target - output) f (1 - f)
///
/// `inputs` is samples x n, `weights` is neurons x (1 + n) with the bias first, and the others are
/// samples x neurons. Returns the sum of (target - output)^2, and so waits for `exec`.
template <class Space, class Inputs, class Weights, class Targets, class Outputs, class Gradient>
double output_layer(const Space& exec, const Inputs& inputs, const Weights& weights,
                    const Targets& targets, const Outputs& outputs, const Gradient& gradient) {
  using T = detail::ValueOf<Outputs>;
  return detail::network::run_output_layer(
      exec, detail::network::ungated_layer<T, Space>(inputs, weights, targets, outputs, gradient));
}

/// The same with a gate m on each neuron for each sample. With b = target - output:
///
///   output = m f    gradient = b m f (1 - f)    gate_gradient = b f m (1 - m)
template <class Space, class Inputs, class Weights, class Targets, class Gates, class Outputs,
          class Gradient, class GateGradient>
double output_layer(const Space& exec, const Inputs& inputs, const Weights& weights,
                    const Targets& targets, const Gates& gates, const Outputs& outputs,
                    const Gradient& gradient, const GateGradient& gate_gradient) {
  using T = detail::ValueOf<Outputs>;
  auto layer =
      detail::network::ungated_layer<T, Space>(inputs, weights, targets, outputs, gradient);
  layer.is_gated = true;
  layer.gates = detail::as_matrix<const T, Space>(gates);
  layer.gate_gradient = detail::as_matrix<T, Space>(gate_gradient);
  return detail::network::run_output_layer(exec, layer);
}

}  // namespace isokern
