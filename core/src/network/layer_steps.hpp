// The steps of a layer on a pack of patterns. Every regime is made of these, whether its
// activations lie in scratch memory or in the device's.
#pragma once

#include <cmath>
#include <cstdint>

#include "backends/math.hpp"
#include "backends/pack.hpp"
#include "core/src/network/formulas.hpp"
#include "core/src/network/plan.hpp"

namespace isokern::detail {

/// Rows of patterns. `Index` is int in scratch memory, where that is quicker.
template <class T, class Index>
struct Panel {
  T* data;
  Index pitch;

  ISOKERN_INLINE T* at(int row, Index pattern) const { return data + row * pitch + pattern; }
  ISOKERN_INLINE Panel from(int row) const { return {data + row * pitch, pitch}; }
};

struct SquaredErrors {
  double training = 0;
  double validation = 0;
};

template <class Space, class T, class Index>
struct LayerSteps {
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  using Pack = backend::Pack<T, lanes>;
  using Block = backend::Pack<T, neuron_block>;
  using Data = Panel<const T, std::int64_t>;

  Panel<T, Index> rows;
  const T* weights;
  /// The data of the same patterns.
  Data inputs;
  Data targets;
  const ColumnRange* input_ranges;

  ISOKERN_INLINE Pack read(int row, Index pattern) const {
    return backend::load_wide<lanes>(rows.at(row, pattern));
  }
  ISOKERN_INLINE void write(int row, Index pattern, const Pack& values) const {
    backend::store_wide(rows.at(row, pattern), values);
  }

  /// Calls use(panel of the layer's inputs). Each call knows which memory it reads.
  template <class Use>
  ISOKERN_INLINE void with_inputs(const Layer& layer, const Use& use) const {
    if (layer.input_row == Layer::none) {
      use(inputs);
    } else {
      use(rows.from(layer.input_row));
    }
  }

  ISOKERN_INLINE void activate(const Layer& layer, int neuron, Index pattern,
                               const Pack& net_inputs) const {
    Pack outputs;
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane)
      outputs[lane] = backend::quick_sigmoid(net_inputs[lane]);
    if (layer.gate_row != Layer::none) {
      const Pack gates = read(layer.gate_row + neuron, pattern);
      write(layer.activation_row + neuron, pattern, outputs);
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) outputs[lane] *= gates[lane];
    }
    write(layer.output_row + neuron, pattern, outputs);
  }

  ISOKERN_INLINE void fill_missing(const Layer& layer, int input, Index pattern) const {
    Pack values = backend::load_wide<lanes>(inputs.at(input, pattern));
    const T* const pair = weights + layer.first_weight + 2 * input;
    if (input_ranges[input].may_be_missing) {
      ISOKERN_UNROLL
      for (int lane = 0; lane < lanes; ++lane)
        values[lane] =
            backend::is_nan(values[lane]) ? 0 : std::tanh(pair[0] + pair[1] * values[lane]);
    }
    write(layer.output_row + input, pattern, values);
  }

  /// The outputs of one block of neurons. `Depth` reads are in flight at once.
  template <int Depth>
  ISOKERN_INLINE void forward(const Layer& layer, int block, Index pattern) const {
    Pack sums[neuron_block] = {};
    with_inputs(layer, [&](const auto& panel) {
      const T* weight = weights + layer.first_weight + block * neuron_block;
      const T* input = panel.at(0, pattern);
      const auto add = [&](const Pack& values) {
        const Block of_input = backend::load_wide<neuron_block>(weight);
        weight += layer.pitch;
        ISOKERN_FLATTEN
        for (int j = 0; j < neuron_block; ++j) {
          ISOKERN_SIMD
          for (int lane = 0; lane < lanes; ++lane) sums[j][lane] += of_input[j] * values[lane];
        }
      };
      const auto add_next = [&](int count) {
        Pack values[Depth];
        ISOKERN_UNROLL
        for (int i = 0; i < Depth; ++i) {
          if (i < count) values[i] = backend::load_wide<lanes>(input + i * panel.pitch);
        }
        ISOKERN_UNROLL
        for (int i = 0; i < Depth; ++i) {
          if (i >= count) break;
          add(values[i]);
        }
      };
      int left = layer.inputs + 1;
      ISOKERN_NO_UNROLL
      for (; left >= Depth; left -= Depth, input += Depth * panel.pitch) add_next(Depth);
      if (Depth > 1) add_next(left);
    });
    ISOKERN_FLATTEN
    for (int j = 0; j < neuron_block; ++j) {
      if (block * neuron_block + j < layer.neurons)
        activate(layer, block * neuron_block + j, pattern, sums[j]);
    }
  }

  /// Turns the errors that reach a neuron into its local gradients, and those of its gate.
  ISOKERN_INLINE void take_errors(const Layer& layer, int neuron, Index pattern,
                                  const Pack& errors) const {
    const bool is_gated = layer.gate_row != Layer::none;
    const Pack activations =
        read((is_gated ? layer.activation_row : layer.output_row) + neuron, pattern);
    Pack gradients;
    if (is_gated) {
      const Pack gates = read(layer.gate_row + neuron, pattern);
      Pack gate_gradients;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        gradients[lane] = local_gradient(errors[lane], gates[lane], activations[lane]);
        gate_gradients[lane] = gate_local_gradient(errors[lane], gates[lane], activations[lane]);
      }
      write(layer.gate_row + neuron, pattern, gate_gradients);
    } else {
      const bool is_tanh = layer.fills_missing();
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        const T f = activations[lane];
        gradients[lane] =
            is_tanh ? errors[lane] * (1 - f * f) : local_gradient(errors[lane], T{1}, f);
      }
    }
    write(layer.output_row + neuron, pattern, gradients);
  }

  /// Starts the backward pass at one output. Only the first `training` patterns take part in it.
  ISOKERN_INLINE void compare(const Layer& layer, int neuron, Index pattern, Index training,
                              Index total, SquaredErrors& squares) const {
    const Pack outputs = read(layer.output_row + neuron, pattern);
    const Pack wanted = backend::load_wide<lanes>(targets.at(neuron, pattern));
    const auto lanes_below = [&](Index end) {
      return static_cast<int>(backend::max<Index>(backend::min<Index>(end - pattern, lanes), 0));
    };
    const int trained = lanes_below(training);
    const int present = lanes_below(total);
    Pack errors;
    Pack of_training;
    Pack of_validation;
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) {
      const T error = wanted[lane] - outputs[lane];
      errors[lane] = lane < trained ? error : 0;
      of_training[lane] = lane < trained ? error * error : 0;
      of_validation[lane] = (lane >= trained) & (lane < present) ? error * error : 0;
    }
    squares.training += backend::lane_sum(of_training);
    squares.validation += backend::lane_sum(of_validation);
    take_errors(layer, neuron, pattern, errors);
  }

  /// Passes a layer's local gradients down to one block of the neurons below.
  ISOKERN_INLINE void backward(const Layer& layer, const Layer& below, int block,
                               Index pattern) const {
    Pack errors[neuron_block] = {};
    const T* rows_of[neuron_block];
    ISOKERN_FLATTEN
    for (int i = 0; i < neuron_block; ++i)
      rows_of[i] = weights + layer.first_weight +
                   backend::min(block * neuron_block + i, layer.inputs) * layer.pitch;
    const T* gradient = rows.at(layer.output_row, pattern);
    for (int j = 0; j < layer.neurons; ++j, gradient += rows.pitch) {
      const Pack gradients = backend::load_wide<lanes>(gradient);
      ISOKERN_FLATTEN
      for (int i = 0; i < neuron_block; ++i) {
        const T weight = rows_of[i][j];
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) errors[i][lane] += weight * gradients[lane];
      }
    }
    ISOKERN_FLATTEN
    for (int i = 0; i < neuron_block; ++i) {
      if (block * neuron_block + i < below.neurons)
        take_errors(below, block * neuron_block + i, pattern, errors[i]);
    }
  }

  /// The gradients of one input's bias and weight for being present, summed over patterns `first`,
  /// `first + step`, ... below `end`.
  ISOKERN_INLINE backend::Pack<T, 2> missing_gradients(const Layer& layer, int input, Index first,
                                                       Index step, Index end) const {
    backend::Pack<T, 2> sums{};
    if (!input_ranges[input].may_be_missing) return sums;
    for (Index pattern = first; pattern < end; pattern += step) {
      const T value = *inputs.at(input, pattern);
      const T gradient = *rows.at(layer.output_row + input, pattern);
      sums[0] += backend::is_nan(value) ? 0 : gradient;
      sums[1] += backend::is_nan(value) ? 0 : gradient * value;
    }
    return sums;
  }
};

}  // namespace isokern::detail
