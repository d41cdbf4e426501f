// A team takes tiles of samples through all layers and back, in scratch memory.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/network/training/update.hpp"

namespace isokern::detail::network {

template <class Space, class T>
struct TileScratch {
  static constexpr int values_per_layer = sizeof(Layer) / sizeof(T);
  static constexpr int capacity = backend::Tuning<Space>::Network::scratch_bytes / sizeof(T);

  /// The layers, the weights, and then the rows of a tile.
  alignas(16) T values[capacity];
  /// Read from here at each step, it takes no registers in between.
  DeviceNetwork<T> network;
  ErrorSums<Space> errors;
};

/// A team that `IsAlone` on its multiprocessor has the registers to keep more reads in flight. That
/// changes the order of no sum.
template <class Space, class T, bool IsAlone>
class TilePass {
  using Team = backend::Team<Space>;
  using Steps = LayerSteps<Space, T, int>;
  using Pack = typename Steps::Pack;
  using Tuning = typename backend::Tuning<Space>::Network;
  static constexpr int lanes = Steps::lanes;
  /// A square of weights whose gradients a few threads sum together, each over some samples.
  static constexpr int square = Tuning::gradient_square;
  static constexpr int forward_depth = Tuning::forward_reads[IsAlone];
  static constexpr int gradient_depth = Tuning::gradient_reads[IsAlone];
  /// How many threads that may be.
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  static constexpr int small_group = std::min(4, warp);
  static constexpr int usual_group = std::min(8, warp);
  static constexpr int large_group = std::min(square * square, warp);

 public:
  /// Brings the network into scratch memory.
  ISOKERN_INLINE TilePass(const Team& team, TileScratch<Space, T>& scratch,
                          const DeviceNetwork<T>& network)
      : team_(team), scratch_(scratch), network_(scratch.network) {
    if (team.rank() == 0) scratch.network = network;
    team.barrier();
    const T* const current = network.array(current_weights);
    for (int i = team.rank() * neuron_block; i < network.weight_count;
         i += Team::size * neuron_block) {
      backend::store_wide(weights() + i, backend::load_wide<neuron_block>(current + i));
    }
    ISOKERN_NO_UNROLL
    for (int l = 0; l < network.layer_count; ++l) {
      const Layer layer = network.layers[l];
      if (team.rank() == 0)
        memcpy(scratch.values + l * scratch.values_per_layer, &layer, sizeof(Layer));
      T* const ones = rows().at(layer.output_row + layer.neurons, 0);
      for (int sample = team.rank(); sample < network.tile; sample += Team::size) ones[sample] = 1;
    }
  }

  ISOKERN_INLINE T* weights() const {
    return scratch_.values + network_.layer_count * scratch_.values_per_layer;
  }

  /// Takes the samples from `first` to `end`, and if given `gradients`, leaves their sums there.
  /// The last thread, which has least else to do, calls report(their errors) meanwhile.
  template <class Report>
  ISOKERN_INLINE void run(std::int64_t first, std::int64_t end, T* gradients,
                          const Report& report) const {
    SquaredErrors squares;
    ISOKERN_NO_UNROLL
    for (std::int64_t start = first; start < end; start += network_.tile) {
      const auto within_tile = [&](std::int64_t limit) {
        return static_cast<int>(backend::max<std::int64_t>(
            backend::min<std::int64_t>(limit - start, network_.tile), 0));
      };
      const int total = within_tile(end);
      forward(start, total);
      const int training = within_tile(network_.samples.training);
      const Layer last = layer_at(network_.layer_count - 1);
      share(last.neurons, total, [&](int neuron, int sample) {
        steps_at(start).compare(last, neuron, sample, training, total, squares);
      });
      if (start + total < end) {
        team_.barrier();
      } else {
        scratch_.errors.gather(team_, squares);
        if (team_.rank() == Team::size - 1) report(scratch_.errors.total());
      }
      if (gradients != nullptr && training > 0) backward(start, training, gradients, start > first);
    }
  }

 private:
  ISOKERN_INLINE Panel<T, int> rows() const {
    return {weights() + network_.weight_count, network_.tile};
  }

  ISOKERN_INLINE Layer layer_at(int l) const {
    return backend::bit_cast<Layer>(backend::load_wide<TileScratch<Space, T>::values_per_layer>(
        scratch_.values + l * scratch_.values_per_layer));
  }

  ISOKERN_INLINE Steps steps_at(std::int64_t start) const {
    const Samples<T>& samples = network_.samples;
    return {rows(),
            weights(),
            {backend::on_device(samples.inputs) + start, samples.pitch},
            {backend::on_device(samples.targets) + start, samples.pitch},
            samples.input_ranges};
  }

  /// Shares visit(row, sample) over the packs of so many rows.
  template <class Visit>
  ISOKERN_INLINE void share(int count, int samples, const Visit& visit) const {
    const unsigned packs = (samples + lanes - 1) / lanes;
    ISOKERN_NO_UNROLL
    for (unsigned item = team_.rank(); item < count * packs; item += Team::size)
      visit(item / packs, item % packs * lanes);
  }

  ISOKERN_INLINE void forward(std::int64_t start, int samples) const {
    team_.barrier();
    ISOKERN_NO_UNROLL
    for (int l = 0; l < network_.layer_count; ++l) {
      const Layer layer = layer_at(l);
      if (layer.fills_missing()) {
        share(layer.neurons, samples,
              [&](int input, int sample) { steps_at(start).fill_missing(layer, input, sample); });
      } else {
        share(layer.blocks(), samples, [&](int block, int sample) {
          steps_at(start).template forward<forward_depth>(layer, block, sample);
        });
      }
      team_.barrier();
    }
  }

  ISOKERN_INLINE void backward(std::int64_t start, int samples, T* gradients, bool adds) const {
    ISOKERN_NO_UNROLL
    for (int l = network_.layer_count - 1; l >= 0; --l) {
      sum_layer_gradients(steps_at(start), layer_at(l), samples, gradients, adds);
      if (layer_at(l).input_row == Layer::none) continue;
      team_.barrier();
      const Layer layer = layer_at(l);
      const Layer below = layer_at(l - 1);
      share((below.neurons + neuron_block - 1) / neuron_block, samples,
            [&](int block, int sample) { steps_at(start).backward(layer, below, block, sample); });
      team_.barrier();
    }
  }

  ISOKERN_INLINE void sum_layer_gradients(const Steps& steps, const Layer& layer, int samples,
                                          T* gradients, bool adds) const {
    if (layer.fills_missing())
      return sum_missing_gradients(steps, layer, samples, gradients + layer.first_weight, adds);
    steps.with_inputs(layer, [&](const auto& inputs) {
      // NOLINTNEXTLINE(bugprone-branch-clone): all are one where a warp is small.
      if (squares_in(layer) * large_group <= Team::size) {
        sum_gradients<large_group>(inputs, layer, samples, gradients + layer.first_weight, adds);
      } else if (squares_in(layer) * usual_group <= 3 * Team::size) {
        sum_gradients<usual_group>(inputs, layer, samples, gradients + layer.first_weight, adds);
      } else {
        sum_gradients<small_group>(inputs, layer, samples, gradients + layer.first_weight, adds);
      }
    });
  }

  /// Calls visit(item, group_rank, is_real) with `GroupSize` threads to an item, and with whole
  /// warps.
  template <int GroupSize, class Visit>
  ISOKERN_INLINE void share_in_groups(int items, const Visit& visit) const {
    constexpr int per_warp = warp / GroupSize;
    ISOKERN_NO_UNROLL
    for (int item = team_.rank() / GroupSize; item / per_warp * per_warp < items;
         item += Team::size / GroupSize) {
      visit(backend::min(item, items - 1), team_.rank() % GroupSize, item < items);
    }
  }

  ISOKERN_INLINE void sum_missing_gradients(const Steps& steps, const Layer& layer, int samples,
                                            T* gradients, bool adds) const {
    share_in_groups<usual_group>(layer.neurons, [&](int input, int group_rank, bool is_real) {
      const auto sums = steps.missing_gradients(layer, input, group_rank, usual_group, samples);
      ISOKERN_UNROLL
      for (int n = 0; n < 2; ++n) {
        const T sum = backend::warp_sum<usual_group>(team_, sums[n]);
        T& total = gradients[n * layer.plane() + input];
        if (is_real && group_rank == 0) total = (adds ? total : 0) + sum;
      }
    });
  }

  ISOKERN_INLINE static int squares_across(const Layer& layer) {
    return (layer.neurons + square - 1) / square;
  }
  ISOKERN_INLINE static int squares_in(const Layer& layer) {
    return (layer.inputs + square) / square * squares_across(layer);
  }

  template <int GroupSize, class Inputs>
  ISOKERN_INLINE void sum_gradients(const Inputs& inputs, const Layer& layer, int samples,
                                    T* gradients, bool adds) const {
    constexpr int kept_lanes = Tuning::keeps_packs ? lanes : 1;
    constexpr int step = GroupSize * lanes;
    const int across = squares_across(layer);
    share_in_groups<GroupSize>(squares_in(layer), [&](int item, int group_rank, bool is_real) {
      const int top = item / across * square;
      // Neighbouring items take neighbouring rows, which lie in different banks.
      const int left = item % across;
      const T* input_rows[square];
      const T* gradient_rows[square];
      ISOKERN_FLATTEN
      for (int n = 0; n < square; ++n) {
        input_rows[n] = inputs.at(backend::min(top + n, layer.inputs), group_rank * lanes);
        gradient_rows[n] =
            rows().at(layer.output_row + backend::min(left + n * across, layer.neurons - 1),
                      group_rank * lanes);
      }
      backend::Pack<T, kept_lanes> sums[square * square] = {};
      const auto add = [&](const Pack(&of_input)[square], int offset) {
        ISOKERN_FLATTEN
        for (int j = 0; j < square; ++j) {
          const Pack of_neuron = backend::load_wide<lanes>(gradient_rows[j] + offset);
          ISOKERN_FLATTEN
          for (int i = 0; i < square; ++i) {
            ISOKERN_SIMD
            for (int lane = 0; lane < lanes; ++lane)
              backend::add_product(sums[i * square + j][lane % kept_lanes], of_input[i][lane],
                                   of_neuron[lane]);
          }
        }
      };
      // The data lies far off, so several steps of it are read at once.
      constexpr int depth = sizeof(inputs.pitch) > sizeof(int) ? gradient_depth : 1;
      ISOKERN_NO_UNROLL
      for (int left_over = samples - group_rank * lanes; left_over > 0; left_over -= depth * step) {
        Pack of_input[depth][square];
        ISOKERN_FLATTEN
        for (int n = 0; n < depth * square; ++n) {
          if (n / square * step < left_over)
            of_input[n / square][n % square] =
                backend::load_wide<lanes>(input_rows[n % square] + n / square * step);
        }
        ISOKERN_FLATTEN
        for (int n = 0; n < depth; ++n) {
          if (n * step < left_over) add(of_input[n], n * step);
        }
        ISOKERN_FLATTEN
        for (int n = 0; n < square; ++n) {
          input_rows[n] += depth * step;
          gradient_rows[n] += depth * step;
        }
      }
      backend::Pack<T, square * square> totals;
      ISOKERN_FLATTEN
      for (int n = 0; n < square * square; ++n) totals[n] = backend::lane_sum(sums[n]);
      const auto own = backend::warp_sum_and_split<GroupSize>(team_, totals, group_rank);
      constexpr int each = square * square / GroupSize;
      ISOKERN_FLATTEN
      for (int n = 0; n < each; ++n) {
        const int input = top + (group_rank * each + n) / square;
        const int neuron = left + (group_rank * each + n) % square * across;
        if (!is_real || input > layer.inputs || neuron >= layer.neurons) continue;
        T& sum = backend::on_device(gradients)[input * layer.pitch + neuron];
        sum = (adds ? sum : 0) + own[n];
      }
    });
  }

  const Team& team_;
  TileScratch<Space, T>& scratch_;
  const DeviceNetwork<T>& network_;
};

}  // namespace isokern::detail::network
