#include "isokern/output_layer.hpp"

#include <algorithm>
#include <cstdint>

#include "core/src/common/call.hpp"
#include "core/src/common/reductions.hpp"
#include "core/src/network/formulas.hpp"
#include "core/src/network/output_layer/net_inputs.hpp"

namespace isokern::detail::network {
namespace {

/// A team takes a tile of samples at a time: it sums their net inputs into scratch memory, then
/// deals the results out again in the order in which the outputs lie.
template <class Space, class T, bool IsColumnMajor>
struct FusedOutputLayer {
  using Result = Total;
  using Team = backend::Team<Space>;
  using Sums = NetInputs<Space, T, IsColumnMajor>;
  static constexpr int registers = 128;
  static constexpr bool fuses = true;
  /// A thread reads this many cells before it writes one, so that the reads overlap.
  static constexpr int batch = std::min(Sums::tile_samples * Sums::pass_neurons / Team::size, 10);

  struct Scratch {
    typename Sums::Weights weights;
    typename Sums::Tile net_inputs;
  };

  /// Some samples and some neurons.
  struct Pass {
    std::int64_t first_sample;
    std::int64_t first_neuron;
    int samples;
    int neurons;
  };

  struct Cell {
    int sample;
    int neuron;
    bool exists;
    T bias;
    T target;
    T gate;
  };

  OutputLayer<T> layer;
  bool is_wide;

  ISOKERN_INLINE void stage_weights(const Team& team, Scratch& scratch, const Pass& pass,
                                    std::int64_t chunk) const {
    team.barrier();
    for (int neuron = 0; neuron < Sums::pass_neurons; ++neuron) {
      for (int k = team.rank(); k < Sums::chunk_inputs; k += Team::size) {
        const bool exists = neuron < pass.neurons && chunk + k < layer.inputs.columns;
        scratch.weights[neuron][k] =
            exists ? layer.weights(pass.first_neuron + neuron, 1 + chunk + k) : 0;
      }
    }
    team.barrier();
  }

  ISOKERN_INLINE Cell read_cell(const Pass& pass, int number) const {
    const bool by_column = layer.outputs.is_column_major();
    Cell cell{by_column ? number % Sums::tile_samples : number / pass.neurons,
              by_column ? number / Sums::tile_samples : number % pass.neurons,
              false,
              0,
              0,
              1};
    cell.exists = cell.sample < pass.samples && cell.neuron < pass.neurons;
    if (!cell.exists) return cell;
    const std::int64_t sample = pass.first_sample + cell.sample;
    const std::int64_t neuron = pass.first_neuron + cell.neuron;
    cell.bias = layer.weights(neuron, 0);
    cell.target = layer.targets(sample, neuron);
    if (layer.is_gated) cell.gate = layer.gates(sample, neuron);
    return cell;
  }

  /// Returns the squared error.
  ISOKERN_INLINE double write_cell(const Scratch& scratch, const Pass& pass,
                                   const Cell& cell) const {
    const std::int64_t sample = pass.first_sample + cell.sample;
    const std::int64_t neuron = pass.first_neuron + cell.neuron;
    const T activation =
        backend::quick_sigmoid(cell.bias + scratch.net_inputs[cell.neuron][cell.sample]);
    const T output = cell.gate * activation;
    const T error = cell.target - output;
    layer.outputs(sample, neuron) = output;
    layer.gradient(sample, neuron) = local_gradient(error, cell.gate, activation);
    if (layer.is_gated)
      layer.gate_gradient(sample, neuron) = gate_local_gradient(error, cell.gate, activation);
    return double{error} * error;
  }

  ISOKERN_INLINE double run(const Team& team, Scratch& scratch, const Pass& pass,
                            bool weights_are_staged) const {
    Sums sums(team, pass.first_sample, pass.neurons);
    for (std::int64_t chunk = 0; chunk < layer.inputs.columns; chunk += Sums::chunk_inputs) {
      if (!weights_are_staged) stage_weights(team, scratch, pass, chunk);
      sums.add(layer.inputs, is_wide, chunk, scratch.weights);
    }
    team.barrier();
    sums.store(team, scratch.net_inputs);
    team.barrier();
    double squared_error = 0;
    ISOKERN_NO_UNROLL
    for (int first = team.rank(); first < Sums::tile_samples * pass.neurons;
         first += batch * Team::size) {
      Cell cells[batch];
      ISOKERN_UNROLL
      for (int i = 0; i < batch; ++i) cells[i] = read_cell(pass, first + i * Team::size);
      ISOKERN_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (cells[i].exists) squared_error += write_cell(scratch, pass, cells[i]);
      }
    }
    return squared_error;
  }

  /// A tile counts as one item for each thread of its team.
  ISOKERN_INLINE Total operator()(const Team& team, Scratch& scratch, backend::Share share) const {
    const std::int64_t neurons = layer.weights.rows;
    const bool weights_fit =
        neurons <= Sums::pass_neurons && layer.inputs.columns <= Sums::chunk_inputs;
    Total total;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      const std::int64_t first = item / Team::size * Sums::tile_samples;
      for (std::int64_t neuron = 0; neuron < neurons; neuron += Sums::pass_neurons) {
        const Pass pass{
            first, neuron,
            static_cast<int>(
                backend::min<std::int64_t>(Sums::tile_samples, layer.inputs.rows - first)),
            static_cast<int>(backend::min<std::int64_t>(Sums::pass_neurons, neurons - neuron))};
        total.value += run(team, scratch, pass, weights_fit && item != share.first);
      }
    }
    return total;
  }
};

template <bool IsColumnMajor, class Space, class T>
double launch(const Space& exec, const OutputLayer<T>& layer) {
  using Kernel = FusedOutputLayer<Space, T, IsColumnMajor>;
  using Sums = typename Kernel::Sums;
  const std::int64_t tiles = backend::divide_up(layer.inputs.rows, Sums::tile_samples);
  const auto tile_bytes =
      static_cast<std::int64_t>(Sums::tile_samples * layer.weights.columns * sizeof(T));
  return backend::ordered_reduce(exec, "isokern::network::output_layer", tiles * Kernel::Team::size,
                                 tile_bytes, Kernel{layer, Sums::is_wide(layer.inputs)})
      .value;
}

template <class T>
void check(const Call& call, const OutputLayer<T>& layer) {
  const Argument weights("weights", layer.weights);
  const Argument targets("targets", layer.targets);
  const Argument gates("gates", layer.gates);
  const Argument outputs("outputs", layer.outputs);
  const Argument gradient("gradient", layer.gradient);
  const Argument gate_gradient("gate_gradient", layer.gate_gradient);
  const auto check_per_neuron = [&](const Argument& argument) {
    call.check_extents(argument, layer.inputs.rows, layer.weights.rows, "samples x neurons");
  };
  call.check_extents(weights, layer.weights.rows, 1 + layer.inputs.columns,
                     "a bias, then a weight for each input");
  for (const Argument& argument : {targets, outputs, gradient}) check_per_neuron(argument);
  if (layer.is_gated) {
    check_per_neuron(gates);
    check_per_neuron(gate_gradient);
  }
  call.check_separate(Arguments{outputs, gradient, gate_gradient},
                      Arguments{Argument("inputs", layer.inputs), weights, targets, gates});
}

}  // namespace

template <class Space, class T>
double run_output_layer(const Space& exec, const OutputLayer<T>& layer) {
  const Call call("output_layer");
  check(call, layer);
  return layer.inputs.is_column_major() ? launch<true>(exec, layer) : launch<false>(exec, layer);
}

#define ISOKERN_INSTANTIATE(Space, T) \
  template double run_output_layer(const Space&, const OutputLayer<T>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
