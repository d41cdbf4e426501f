// A team takes tiles of patterns through all layers and back, in scratch memory.
#pragma once

#include <cstdint>

#include "backends/team.hpp"
#include "core/src/network/update.hpp"

namespace isokern::detail {

template <class Space, class T>
struct TileScratch {
  static constexpr int values_per_layer = sizeof(Layer) / sizeof(T);
  static constexpr int capacity = backend::Traits<Space>::network_scratch_bytes / sizeof(T);

  /// The layers, the weights, and then the rows of a tile.
  alignas(16) T values[capacity];
  /// Read from here at each step, it takes no registers in between.
  Trainee<T> trainee;
  ErrorSums<Space> errors;
};

/// A team that `IsAlone` on its multiprocessor has the registers to keep more reads in flight. That
/// changes the order of no sum.
template <class Space, class T, bool IsAlone>
class TilePass {
  using Team = backend::Team<Space>;
  using Steps = LayerSteps<Space, T, int>;
  using Pack = typename Steps::Pack;
  static constexpr int lanes = Steps::lanes;
  /// A square of weights whose gradients a few threads sum together, each over some patterns.
  static constexpr int square = backend::Traits<Space>::gradient_square;
  static constexpr int forward_depth = Team::size == 1 ? 1 : IsAlone ? 8 : 4;
  static constexpr int gradient_depth = Team::size == 1 ? 1 : IsAlone ? 4 : 1;
  static constexpr int fewest_sharers = Team::size > 1 ? 4 : 1;
  static constexpr int usual_sharers = Team::size > 1 ? 8 : 1;
  static constexpr int most_sharers = Team::size > 1 ? square* square : 1;

 public:
  /// Brings the network into scratch memory.
  ISOKERN_INLINE TilePass(const Team& team, TileScratch<Space, T>& scratch,
                          const Trainee<T>& trainee)
      : team_(team), scratch_(scratch), trainee_(scratch.trainee) {
    if (team.rank() == 0) scratch.trainee = trainee;
    team.barrier();
    const T* const current = trainee.array(current_weights);
    for (int i = team.rank() * neuron_block; i < trainee.weight_count;
         i += Team::size * neuron_block) {
      backend::store_wide(weights() + i, backend::load_wide<neuron_block>(current + i));
    }
    ISOKERN_NO_UNROLL
    for (int l = 0; l < trainee.layer_count; ++l) {
      const Layer layer = trainee.layers[l];
      if (team.rank() == 0)
        memcpy(scratch.values + l * scratch.values_per_layer, &layer, sizeof(Layer));
      T* const ones = rows().at(layer.output_row + layer.neurons, 0);
      for (int pattern = team.rank(); pattern < trainee.tile; pattern += Team::size)
        ones[pattern] = 1;
    }
  }

  ISOKERN_INLINE T* weights() const {
    return scratch_.values + trainee_.layer_count * scratch_.values_per_layer;
  }

  /// Takes the patterns from `first` to `end`, and if given `gradients`, leaves their sums there.
  /// The last thread, which has least else to do, calls report(their errors) meanwhile.
  template <class Report>
  ISOKERN_INLINE void run(std::int64_t first, std::int64_t end, T* gradients,
                          const Report& report) const {
    SquaredErrors squares;
    ISOKERN_NO_UNROLL
    for (std::int64_t start = first; start < end; start += trainee_.tile) {
      const auto within_tile = [&](std::int64_t limit) {
        return static_cast<int>(backend::max<std::int64_t>(
            backend::min<std::int64_t>(limit - start, trainee_.tile), 0));
      };
      const int total = within_tile(end);
      forward(start, total);
      const int training = within_tile(trainee_.patterns.training);
      const Layer last = layer_at(trainee_.layer_count - 1);
      share(last.neurons, total, [&](int neuron, int pattern) {
        steps_at(start).compare(last, neuron, pattern, training, total, squares);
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
    return {weights() + trainee_.weight_count, trainee_.tile};
  }

  ISOKERN_INLINE Layer layer_at(int l) const {
    return backend::bit_cast<Layer>(backend::load_wide<TileScratch<Space, T>::values_per_layer>(
        scratch_.values + l * scratch_.values_per_layer));
  }

  ISOKERN_INLINE Steps steps_at(std::int64_t start) const {
    const Patterns<T>& patterns = trainee_.patterns;
    return {rows(),
            weights(),
            {backend::on_device(patterns.inputs) + start, patterns.pitch},
            {backend::on_device(patterns.targets) + start, patterns.pitch},
            patterns.input_ranges};
  }

  /// Shares visit(row, pattern) over the packs of so many rows.
  template <class Visit>
  ISOKERN_INLINE void share(int count, int patterns, const Visit& visit) const {
    const unsigned packs = (patterns + lanes - 1) / lanes;
    ISOKERN_NO_UNROLL
    for (unsigned item = team_.rank(); item < count * packs; item += Team::size)
      visit(item / packs, item % packs * lanes);
  }

  ISOKERN_INLINE void forward(std::int64_t start, int patterns) const {
    team_.barrier();
    ISOKERN_NO_UNROLL
    for (int l = 0; l < trainee_.layer_count; ++l) {
      const Layer layer = layer_at(l);
      if (layer.fills_missing()) {
        share(layer.neurons, patterns,
              [&](int input, int pattern) { steps_at(start).fill_missing(layer, input, pattern); });
      } else {
        share(layer.blocks(), patterns, [&](int block, int pattern) {
          steps_at(start).template forward<forward_depth>(layer, block, pattern);
        });
      }
      team_.barrier();
    }
  }

  ISOKERN_INLINE void backward(std::int64_t start, int patterns, T* gradients, bool adds) const {
    ISOKERN_NO_UNROLL
    for (int l = trainee_.layer_count - 1; l >= 0; --l) {
      sum_layer_gradients(steps_at(start), layer_at(l), patterns, gradients, adds);
      if (layer_at(l).input_row == Layer::none) continue;
      team_.barrier();
      const Layer layer = layer_at(l);
      const Layer below = layer_at(l - 1);
      share(
          (below.neurons + neuron_block - 1) / neuron_block, patterns,
          [&](int block, int pattern) { steps_at(start).backward(layer, below, block, pattern); });
      team_.barrier();
    }
  }

  ISOKERN_INLINE void sum_layer_gradients(const Steps& steps, const Layer& layer, int patterns,
                                          T* gradients, bool adds) const {
    if (layer.fills_missing())
      return sum_missing_gradients(steps, layer, patterns, gradients + layer.first_weight, adds);
    steps.with_inputs(layer, [&](const auto& inputs) {
      // NOLINTNEXTLINE(bugprone-branch-clone): all are one on a CPU.
      if (squares_in(layer) * most_sharers <= Team::size) {
        sum_gradients<most_sharers>(inputs, layer, patterns, gradients + layer.first_weight, adds);
      } else if (squares_in(layer) * usual_sharers <= 3 * Team::size) {
        sum_gradients<usual_sharers>(inputs, layer, patterns, gradients + layer.first_weight, adds);
      } else {
        sum_gradients<fewest_sharers>(inputs, layer, patterns, gradients + layer.first_weight,
                                      adds);
      }
    });
  }

  /// Calls visit(item, sharer, is_real) with `Sharers` threads to an item, and with whole gangs.
  template <int Sharers, class Visit>
  ISOKERN_INLINE void share_in_groups(int items, const Visit& visit) const {
    constexpr int per_gang = backend::Traits<Space>::gang_size / Sharers;
    ISOKERN_NO_UNROLL
    for (int item = team_.rank() / Sharers; item / per_gang * per_gang < items;
         item += Team::size / Sharers) {
      visit(backend::min(item, items - 1), team_.rank() % Sharers, item < items);
    }
  }

  ISOKERN_INLINE void sum_missing_gradients(const Steps& steps, const Layer& layer, int patterns,
                                            T* gradients, bool adds) const {
    share_in_groups<usual_sharers>(layer.neurons, [&](int input, int sharer, bool is_real) {
      const auto sums = steps.missing_gradients(layer, input, sharer, usual_sharers, patterns);
      ISOKERN_UNROLL
      for (int n = 0; n < 2; ++n) {
        const T sum = backend::gang_sum<usual_sharers>(sums[n]);
        if (is_real && sharer == 0)
          gradients[2 * input + n] = (adds ? gradients[2 * input + n] : 0) + sum;
      }
    });
  }

  ISOKERN_INLINE static int squares_across(const Layer& layer) {
    return (layer.neurons + square - 1) / square;
  }
  ISOKERN_INLINE static int squares_in(const Layer& layer) {
    return (layer.inputs + square) / square * squares_across(layer);
  }

  template <int Sharers, class Inputs>
  ISOKERN_INLINE void sum_gradients(const Inputs& inputs, const Layer& layer, int patterns,
                                    T* gradients, bool adds) const {
    // A GPU's lanes cost a register each, so it adds them up as it goes.
    constexpr int kept_lanes = Team::size > 1 ? 1 : lanes;
    constexpr int step = Sharers * lanes;
    const int across = squares_across(layer);
    share_in_groups<Sharers>(squares_in(layer), [&](int item, int sharer, bool is_real) {
      const int top = item / across * square;
      // Neighbouring items take neighbouring rows, which lie in different banks.
      const int left = item % across;
      const T* input_rows[square];
      const T* gradient_rows[square];
      ISOKERN_FLATTEN
      for (int n = 0; n < square; ++n) {
        input_rows[n] = inputs.at(backend::min(top + n, layer.inputs), sharer * lanes);
        gradient_rows[n] = rows().at(
            layer.output_row + backend::min(left + n * across, layer.neurons - 1), sharer * lanes);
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
      // The data lies far off, so a GPU reads several steps of it at once.
      constexpr int depth = sizeof(inputs.pitch) > sizeof(int) ? gradient_depth : 1;
      ISOKERN_NO_UNROLL
      for (int left_over = patterns - sharer * lanes; left_over > 0; left_over -= depth * step) {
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
      const auto own = backend::gang_sum_and_split<Sharers>(totals, sharer);
      constexpr int each = square * square / Sharers;
      ISOKERN_FLATTEN
      for (int n = 0; n < each; ++n) {
        const int input = top + (sharer * each + n) / square;
        const int neuron = left + (sharer * each + n) % square * across;
        if (!is_real || input > layer.inputs || neuron >= layer.neurons) continue;
        T& sum = backend::on_device(gradients)[input * layer.pitch + neuron];
        sum = (adds ? sum : 0) + own[n];
      }
    });
  }

  const Team& team_;
  TileScratch<Space, T>& scratch_;
  const Trainee<T>& trainee_;
};

}  // namespace isokern::detail
