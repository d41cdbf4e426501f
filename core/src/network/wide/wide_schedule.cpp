// The wide schedule: all samples at once, layer by layer. Wide layers are matrix products; narrow
// ones, which a product would make and then read again, are fused with their element-wise step.
#include <algorithm>

#include "backends/kernel.hpp"
#include "backends/runtime/gemm.hpp"
#include "core/src/network/training/schedules.hpp"

namespace isokern::detail::network {
namespace {

constexpr int widest_fused_layer = 16;

enum class WideStep { fill_missing, forward, activate, backward, take_errors };

/// One step on every pack of samples, for each neuron or block of neurons.
template <class Space, class T, WideStep Step>
struct EachPack {
  using Steps = LayerSteps<Space, T, std::int64_t>;
  using Pack = typename Steps::Pack;
  static constexpr bool takes_blocks = Step == WideStep::forward || Step == WideStep::backward;
  static constexpr int registers = Step == WideStep::forward ? 128 : takes_blocks ? 64 : 40;
  static constexpr bool fuses = true;

  /// A narrow layer has few threads, so each keeps many reads in flight.
  static constexpr int depth = backend::Tuning<Space>::Network::narrow_layer_reads;

  Steps steps;
  Layer layer;
  Layer below;
  std::int64_t packs;
  const T* errors;

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    const auto row = static_cast<int>(item / packs);
    const std::int64_t sample = (item - row * packs) * Steps::lanes;
    if (Step == WideStep::fill_missing) steps.fill_missing(layer, row, sample);
    if (Step == WideStep::forward) steps.template forward<depth>(layer, row, sample);
    if (Step == WideStep::activate) {
      Pack net_inputs[]{steps.read(layer.output_row + row, sample)};
      steps.activate(layer, row, sample, net_inputs);
    }
    if (Step == WideStep::backward) steps.backward(layer, below, row, sample);
    if (Step == WideStep::take_errors) {
      Pack reaching[]{backend::load_wide<Steps::lanes>(errors + row * steps.rows.pitch + sample)};
      steps.take_errors(below, row, sample, reaching);
    }
    if (row == 0 && (Step == WideStep::fill_missing || Step == WideStep::forward ||
                     Step == WideStep::activate)) {
      steps.write(layer.output_row + layer.neurons, sample, backend::broadcast<Steps::lanes>(T{1}));
    }
  }
};

template <class Space, class T>
struct CompareAll {
  using Team = backend::Team<Space>;
  using Steps = LayerSteps<Space, T, std::int64_t>;
  using Scratch = ErrorSums<Space>;

  Steps steps;
  Layer last;
  DeviceNetwork<T> network;
  EpochParts parts;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& sums) const {
    if (team.thread() == 0) *parts.before = *network.status;
    const Samples<T>& samples = network.samples;
    const std::int64_t packs = backend::divide_up(samples.total, Steps::lanes);
    const std::int64_t each = backend::divide_up(packs * last.neurons, parts.error_parts);
    const std::int64_t end = backend::min((team.index() + 1) * each, packs * last.neurons);
    SquaredErrors own;
    for (std::int64_t item = team.index() * each + team.rank(); item < end; item += Team::size) {
      steps.compare(last, static_cast<int>(item / packs), item % packs * Steps::lanes,
                    samples.training, samples.total, own);
    }
    sums.gather(team, own);
    if (team.rank() == 0) parts.squares[team.index()] = sums.total();
  }
};

/// A team to an input.
template <class Space, class T>
struct SumMissingGradients {
  using Team = backend::Team<Space>;
  using Scratch = ErrorSums<Space>;

  LayerSteps<Space, T, std::int64_t> steps;
  Layer layer;
  std::int64_t samples;
  T* gradients;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& sums) const {
    const auto input = static_cast<int>(team.index());
    const auto own = steps.missing_gradients(layer, input, team.rank(), Team::size, samples);
    sums.gather(team, {own[0], own[1]});
    if (team.rank() != 0) return;
    const auto [of_bias, of_weight] = sums.total();
    gradients[input] = static_cast<T>(of_bias);
    gradients[layer.plane() + input] = static_cast<T>(of_weight);
  }
};

/// Copies a layer's local gradients into a row for each sample. The BLAS then sums the weights'
/// gradients a fifth faster. A warp takes a few blocks of neurons, so that both sides are near.
template <class Space, class T>
struct TransposeGradients {
  using Steps = LayerSteps<Space, T, std::int64_t>;
  static constexpr int side_by_side = 4;
  static constexpr int run = 8;

  Steps steps;
  Layer layer;
  std::int64_t packs;
  T* transposed;

  ISOKERN_INLINE std::int64_t groups() const {
    return backend::divide_up(layer.blocks(), side_by_side);
  }

  ISOKERN_INLINE void operator()(std::int64_t item) const {
    const std::int64_t rest = item / (side_by_side * run);
    const auto first =
        static_cast<int>(rest % groups() * side_by_side + item % side_by_side) * neuron_block;
    const std::int64_t pack = rest / groups() * run + item / side_by_side % run;
    if (first >= layer.neurons || pack >= packs) return;
    typename Steps::Pack read[neuron_block];
    ISOKERN_UNROLL
    for (int j = 0; j < neuron_block; ++j)
      read[j] = steps.read(layer.output_row + backend::min(first + j, layer.neurons - 1),
                           pack * Steps::lanes);
    ISOKERN_UNROLL
    for (int lane = 0; lane < Steps::lanes; ++lane) {
      typename Steps::Block block;
      ISOKERN_UNROLL
      for (int j = 0; j < neuron_block; ++j) block[j] = read[j][lane];
      backend::store_wide(transposed + (pack * Steps::lanes + lane) * layer.pitch + first, block);
    }
  }

  std::int64_t items() const {
    return backend::divide_up(packs, run) * groups() * side_by_side * run;
  }
};

template <class Space, class T>
class WidePass {
  using Steps = LayerSteps<Space, T, std::int64_t>;
  using Factor = backend::Rows<const T>;
  using Result = backend::Rows<T>;

 public:
  WidePass(const Space& exec, const T* weights, const Samples<T>& samples,
           const Panel<T, std::int64_t>& rows)
      : exec_(exec),
        samples_(samples),
        steps_{rows,
               weights,
               {samples.inputs, samples.pitch},
               {samples.targets, samples.pitch},
               samples.input_ranges} {}

  const Steps& steps() const { return steps_; }

  void forward(const Layer& layer) const {
    if (layer.fills_missing())
      return launch<WideStep::fill_missing>(layer, layer, layer.neurons, samples_.total);
    if (layer.neurons <= widest_fused_layer)
      return launch<WideStep::forward>(layer, layer, layer.blocks(), samples_.total);
    const std::int64_t columns = padded(samples_.total);
    backend::gemm(
        exec_, backend::Product::a_transposed_b, weights_of(layer, layer.inputs + 1),
        inputs_of(layer, columns),
        Result{steps_.rows.at(layer.output_row, 0), layer.neurons, columns, steps_.rows.pitch});
    launch<WideStep::activate>(layer, layer, layer.neurons, samples_.total);
  }

  void sum_gradients(const Layer& layer, T* gradients, T* spare) const {
    T* const own = gradients + layer.first_weight;
    if (layer.fills_missing()) {
      return backend::for_each_team(
          exec_, "isokern::network::sum_missing", layer.neurons,
          SumMissingGradients<Space, T>{steps_, layer, samples_.training, own});
    }
    const std::int64_t columns = padded(samples_.training);
    const TransposeGradients<Space, T> transpose{steps_, layer, columns / Steps::lanes, spare};
    backend::for_each(exec_, "isokern::network::transpose_gradients", transpose.items(), transpose);
    backend::gemm(exec_, backend::Product::a_b, inputs_of(layer, columns),
                  Factor{spare, columns, layer.neurons, layer.pitch},
                  Result{own, layer.inputs + 1, layer.neurons, layer.pitch});
  }

  void backward(const Layer& layer, const Layer& below, T* spare) const {
    if (layer.neurons <= widest_fused_layer) {
      return launch<WideStep::backward>(
          layer, below, backend::divide_up(below.neurons, neuron_block), samples_.training);
    }
    const std::int64_t columns = padded(samples_.training);
    backend::gemm(exec_, backend::Product::a_b, weights_of(layer, layer.inputs),
                  outputs_of(layer, columns),
                  Result{spare, layer.inputs, columns, steps_.rows.pitch});
    launch<WideStep::take_errors>(layer, below, below.neurons, samples_.training, spare);
  }

 private:
  static std::int64_t padded(std::int64_t samples) {
    return backend::divide_up(samples, Steps::lanes) * Steps::lanes;
  }

  Factor weights_of(const Layer& layer, int rows) const {
    return {steps_.weights + layer.first_weight, rows, layer.neurons, layer.pitch};
  }
  Factor outputs_of(const Layer& layer, std::int64_t columns) const {
    return {steps_.rows.at(layer.output_row, 0), layer.neurons, columns, steps_.rows.pitch};
  }
  Factor inputs_of(const Layer& layer, std::int64_t columns) const {
    if (layer.input_row == Layer::none)
      return {samples_.inputs, layer.inputs + 1, columns, samples_.pitch};
    return {steps_.rows.at(layer.input_row, 0), layer.inputs + 1, columns, steps_.rows.pitch};
  }

  template <WideStep Step>
  void launch(const Layer& layer, const Layer& below, std::int64_t rows, std::int64_t samples,
              const T* errors = nullptr) const {
    const std::int64_t packs = backend::divide_up(samples, Steps::lanes);
    backend::for_each(exec_, "isokern::network::wide_step", rows * packs,
                      EachPack<Space, T, Step>{steps_, layer, below, packs, errors});
  }

  const Space& exec_;
  Samples<T> samples_;
  Steps steps_;
};

}  // namespace

template <class Space, class T>
int Schedules<Space, T>::spare_rows(const Plan& plan) {
  int rows = 0;
  for (const Layer& layer : plan.layers()) {
    rows = std::max(rows, layer.pitch);
    if (layer.input_row != Layer::none && layer.neurons > widest_fused_layer)
      rows = std::max(rows, layer.inputs);
  }
  return rows;
}

template <class Space, class T>
void Schedules<Space, T>::run_wide(const DeviceNetwork<T>& network, const Plan& plan,
                                   const WideRows<T>& rows, const EpochParts& parts,
                                   int slot) const {
  const std::vector<Layer>& layers = plan.layers();
  const WidePass<Space, T> pass(exec, network.array(current_weights), network.samples, rows.rows);
  for (const Layer& layer : layers) pass.forward(layer);
  backend::for_each_team(exec, "isokern::network::compare", parts.error_parts,
                         CompareAll<Space, T>{pass.steps(), layers.back(), network, parts});
  for (auto layer = layers.rbegin(); slot >= 0 && layer != layers.rend(); ++layer) {
    pass.sum_gradients(*layer, network.gradients, rows.spare);
    if (layer->input_row != Layer::none) pass.backward(*layer, *std::next(layer), rows.spare);
  }
  update(network, parts, slot);
}

#define ISOKERN_INSTANTIATE(Space, T)                                               \
  template int Schedules<Space, T>::spare_rows(const Plan&);                        \
  template void Schedules<Space, T>::run_wide(const DeviceNetwork<T>&, const Plan&, \
                                              const WideRows<T>&, const EpochParts&, int) const;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
