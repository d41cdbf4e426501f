// The steps of a layer on a pack of samples. The small, tall and wide schedules are made of these,
// whether their activations lie in scratch memory or in the device's.
#pragma once

#include <cmath>
#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/network/formulas.hpp"
#include "core/src/network/plan.hpp"

namespace isokern::detail::network {

/// Rows of samples. `Index` is int in scratch memory, where that is quicker.
template <class T, class Index>
struct Panel {
  T* data;
  Index pitch;

  ISOKERN_INLINE T* at(int row, Index sample) const { return data + row * pitch + sample; }
  ISOKERN_INLINE Panel from(int row) const { return {data + row * pitch, pitch}; }
};

struct SquaredErrors {
  double training = 0;
  double validation = 0;
};

template <class Space, class T, class Index>
struct LayerSteps {
  static constexpr int backward_reads = backend::Tuning<Space>::Network::backward_reads;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  using Pack = backend::Pack<T, lanes>;
  using Block = backend::Pack<T, neuron_block>;
  using Data = Panel<const T, std::int64_t>;

  Panel<T, Index> rows;
  const T* weights;
  /// The data of the same samples.
  Data inputs;
  Data targets;
  const ColumnRange* input_ranges;

  ISOKERN_INLINE Pack read(int row, Index sample) const {
    return backend::load_wide<lanes>(rows.at(row, sample));
  }
  ISOKERN_INLINE void write(int row, Index sample, const Pack& values) const {
    backend::store_wide(rows.at(row, sample), values);
  }

  /// Rows from `first` on. Those past `count` read as the last one, and are not written.
  template <int Count>
  ISOKERN_INLINE void read(int first, int count, Index sample, Pack (&values)[Count]) const {
    ISOKERN_FLATTEN
    for (int j = 0; j < Count; ++j) values[j] = read(first + backend::min(j, count - 1), sample);
  }
  template <int Count>
  ISOKERN_INLINE void write(int first, int count, Index sample, const Pack (&values)[Count]) const {
    ISOKERN_FLATTEN
    for (int j = 0; j < Count; ++j) {
      if (j == 0 || j < count) write(first + j, sample, values[j]);
    }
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

  /// For `Count` neurons from `first` on, as far as the layer has them. Each stage is done for all
  /// of them before the next, so that their waits overlap.
  template <int Count>
  ISOKERN_INLINE void activate(const Layer& layer, int first, Index sample,
                               Pack (&values)[Count]) const {
    const int count = layer.neurons - first;
    ISOKERN_FLATTEN
    for (int j = 0; j < Count; ++j) {
      // A thread that overlaps its reads does better without the branch.
      if (backward_reads == 1 && j >= count) break;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane)
        values[j][lane] = backend::quick_sigmoid(values[j][lane]);
    }
    if (layer.gate_row != Layer::none) {
      Pack gates[Count];
      read(layer.gate_row + first, count, sample, gates);
      write(layer.activation_row + first, count, sample, values);
      ISOKERN_FLATTEN
      for (int j = 0; j < Count; ++j) {
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) values[j][lane] *= gates[j][lane];
      }
    }
    write(layer.output_row + first, count, sample, values);
  }

  ISOKERN_INLINE void fill_missing(const Layer& layer, int input, Index sample) const {
    Pack values = backend::load_wide<lanes>(inputs.at(input, sample));
    const T* const bias = weights + layer.first_weight + input;
    if (input_ranges[input].may_be_missing) {
      ISOKERN_UNROLL
      for (int lane = 0; lane < lanes; ++lane)
        values[lane] = backend::is_nan(values[lane])
                           ? 0
                           : backend::tanh(backend::fused_multiply_add(bias[layer.plane()],
                                                                       values[lane], *bias));
    }
    write(layer.output_row + input, sample, values);
  }

  /// The outputs of one block of neurons. `Depth` reads are in flight at once.
  template <int Depth>
  ISOKERN_INLINE void forward(const Layer& layer, int block, Index sample) const {
    Pack sums[neuron_block] = {};
    with_inputs(layer, [&](const auto& panel) {
      const T* weight = weights + layer.first_weight + block * neuron_block;
      const T* input = panel.at(0, sample);
      const auto add = [&](const Pack& values) {
        const Block of_input = backend::load_wide<neuron_block>(weight);
        weight += layer.pitch;
        ISOKERN_FLATTEN
        for (int j = 0; j < neuron_block; ++j) {
          ISOKERN_SIMD
          for (int lane = 0; lane < lanes; ++lane)
            backend::add_product(sums[j][lane], of_input[j], values[lane]);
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
    activate(layer, block * neuron_block, sample, sums);
  }

  /// Turns the errors that reach neurons into their local gradients, and those of their gates.
  template <int Count>
  ISOKERN_INLINE void take_errors(const Layer& layer, int first, Index sample,
                                  Pack (&errors)[Count]) const {
    const int count = layer.neurons - first;
    const bool is_gated = layer.gate_row != Layer::none;
    Pack activations[Count];
    read((is_gated ? layer.activation_row : layer.output_row) + first, count, sample, activations);
    if (is_gated) {
      Pack gates[Count];
      read(layer.gate_row + first, count, sample, gates);
      ISOKERN_FLATTEN
      for (int j = 0; j < Count; ++j) {
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane) {
          const T error = errors[j][lane];
          const T gate = gates[j][lane];
          errors[j][lane] = local_gradient(error, gate, activations[j][lane]);
          gates[j][lane] = gate_local_gradient(error, gate, activations[j][lane]);
        }
      }
      write(layer.gate_row + first, count, sample, gates);
    } else {
      // The slope of a sigmoid is f (1 - f), and that of tanh (f + 1) (1 - f).
      const T shift = layer.fills_missing() ? 1 : 0;
      ISOKERN_FLATTEN
      for (int j = 0; j < Count; ++j) {
        ISOKERN_SIMD
        for (int lane = 0; lane < lanes; ++lane)
          errors[j][lane] *= (activations[j][lane] + shift) * (1 - activations[j][lane]);
      }
    }
    write(layer.output_row + first, count, sample, errors);
  }

  /// Starts the backward pass at one output. Only the first `training` samples take part in it.
  ISOKERN_INLINE void compare(const Layer& layer, int neuron, Index sample, Index training,
                              Index total, SquaredErrors& squares) const {
    const Pack outputs = read(layer.output_row + neuron, sample);
    const Pack wanted = backend::load_wide<lanes>(targets.at(neuron, sample));
    const auto lanes_below = [&](Index end) {
      return static_cast<int>(backend::max<Index>(backend::min<Index>(end - sample, lanes), 0));
    };
    const int trained = lanes_below(training);
    const int present = lanes_below(total);
    Pack errors[1];
    Pack of_training;
    Pack of_validation;
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) {
      const T error = wanted[lane] - outputs[lane];
      errors[0][lane] = lane < trained ? error : 0;
      of_training[lane] = lane < trained ? error * error : 0;
      of_validation[lane] = ((lane >= trained) & (lane < present)) ? error * error : 0;
    }
    squares.training += backend::lane_sum(of_training);
    squares.validation += backend::lane_sum(of_validation);
    take_errors(layer, neuron, sample, errors);
  }

  /// Passes a layer's local gradients down to one block of the neurons below.
  ISOKERN_INLINE void backward(const Layer& layer, const Layer& below, int block,
                               Index sample) const {
    Pack errors[neuron_block] = {};
    const T* rows_of[neuron_block];
    ISOKERN_FLATTEN
    for (int i = 0; i < neuron_block; ++i)
      rows_of[i] = weights + layer.first_weight +
                   backend::min(block * neuron_block + i, layer.inputs) * layer.pitch;
    constexpr int depth = backward_reads;
    static_assert(neuron_block % depth == 0);
    ISOKERN_NO_UNROLL
    for (int first = 0; first < layer.neurons; first += depth) {
      Pack gradients[depth];
      read(layer.output_row + first, layer.neurons - first, sample, gradients);
      backend::Pack<T, depth> of_input[neuron_block];
      ISOKERN_FLATTEN
      for (int i = 0; i < neuron_block; ++i)
        of_input[i] = backend::load_wide<depth>(rows_of[i] + first);
      ISOKERN_FLATTEN
      for (int j = 0; j < depth; ++j) {
        if (j > 0 && first + j >= layer.neurons) break;
        ISOKERN_FLATTEN
        for (int i = 0; i < neuron_block; ++i) {
          ISOKERN_SIMD
          for (int lane = 0; lane < lanes; ++lane)
            backend::add_product(errors[i][lane], of_input[i][j], gradients[j][lane]);
        }
      }
    }
    take_errors(below, block * neuron_block, sample, errors);
  }

  /// The gradients of one input's bias and weight for being present, summed over samples `first`,
  /// `first + step`, ... below `end`.
  ISOKERN_INLINE backend::Pack<T, 2> missing_gradients(const Layer& layer, int input, Index first,
                                                       Index step, Index end) const {
    backend::Pack<T, 2> sums{};
    if (!input_ranges[input].may_be_missing) return sums;
    for (Index sample = first; sample < end; sample += step) {
      const T value = *inputs.at(input, sample);
      const T gradient = *rows.at(layer.output_row + input, sample);
      sums[0] += backend::is_nan(value) ? 0 : gradient;
      sums[1] += backend::is_nan(value) ? 0 : gradient * value;
    }
    return sums;
  }
};

}  // namespace isokern::detail::network
