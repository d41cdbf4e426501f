// A team takes tiles of patterns through all layers and back, in scratch memory.
#pragma once

#include <cstdint>

#include "backends/team.hpp"
#include "core/src/network/update.hpp"

namespace isokern::detail {

template <class Space>
using TileTeam = backend::Team<Space, backend::Traits<Space>::network_team_size>;

template <class Space, class T>
struct TileScratch {
  static constexpr int capacity = backend::Traits<Space>::network_scratch_bytes / sizeof(T);

  /// The weights, and then the rows of a tile.
  alignas(16) T values[capacity];
  ErrorSums<Space, TileTeam<Space>> errors;
};

template <class Space, class T>
class TilePass {
  using Team = TileTeam<Space>;
  using Steps = LayerSteps<Space, T, int>;
  using Pack = typename Steps::Pack;
  static constexpr int lanes = Steps::lanes;
  /// A square of weights whose gradients a few threads sum together, each over some patterns.
  static constexpr int square = backend::Traits<Space>::gradient_square;
  static constexpr int fewest_sharers = Team::size > 1 ? 8 : 1;
  static constexpr int most_sharers = Team::size > 1 ? square* square : 1;

 public:
  /// Brings the weights into scratch memory.
  ISOKERN_INLINE TilePass(const Team& team, TileScratch<Space, T>& scratch,
                          const Trainee<T>& trainee)
      : team_(team),
        trainee_(trainee),
        errors_(scratch.errors),
        weights_(scratch.values),
        rows_{scratch.values + trainee.weight_count, trainee.tile} {
    const T* const weights = trainee.array(current_weights);
    for (int i = team.rank() * neuron_block; i < trainee.weight_count;
         i += Team::size * neuron_block) {
      backend::store_wide(weights_ + i, backend::load_wide<neuron_block>(weights + i));
    }
    for (int l = 0; l < trainee.layer_count; ++l) {
      T* const ones = rows_.at(trainee.layers[l].output_row + trainee.layers[l].neurons, 0);
      for (int pattern = team.rank(); pattern < trainee.tile; pattern += Team::size)
        ones[pattern] = 1;
    }
  }

  ISOKERN_INLINE T* weights() const { return weights_; }

  /// Takes the patterns from `first` to `end`, and if given `gradients`, leaves their sums there.
  /// The last thread, which has least else to do, calls report(their errors) meanwhile.
  template <class Report>
  ISOKERN_INLINE void run(std::int64_t first, std::int64_t end, T* gradients,
                          const Report& report) const {
    const Patterns<T>& patterns = trainee_.patterns;
    SquaredErrors squares;
    ISOKERN_NO_UNROLL
    for (std::int64_t start = first; start < end; start += trainee_.tile) {
      const auto within_tile = [&](std::int64_t limit) {
        return static_cast<int>(backend::min<std::int64_t>(limit - start, trainee_.tile));
      };
      const Steps steps{rows_,
                        weights_,
                        {patterns.inputs + start, patterns.pitch},
                        {patterns.targets + start, patterns.pitch},
                        patterns.input_ranges};
      const int total = within_tile(end);
      const int training = start < patterns.training ? within_tile(patterns.training) : 0;
      forward(steps, total);
      const Layer last = trainee_.layers[trainee_.layer_count - 1];
      share(last.neurons, total, [&](int neuron, int pattern) {
        steps.compare(last, neuron, pattern, training, total, squares);
      });
      if (start + total < end) {
        team_.barrier();
      } else {
        errors_.gather(team_, squares);
        if (team_.rank() == Team::size - 1) report(errors_.total());
      }
      if (gradients != nullptr && training > 0) backward(steps, training, gradients, start > first);
    }
  }

 private:
  /// Waits for the step before, then shares visit(row, pattern) over the packs of so many rows.
  template <class Visit>
  ISOKERN_INLINE void share(int rows, int patterns, const Visit& visit) const {
    const int packs = (patterns + lanes - 1) / lanes;
    team_.barrier();
    ISOKERN_NO_UNROLL
    for (int item = team_.rank(); item < rows * packs; item += Team::size)
      visit(item / packs, item % packs * lanes);
  }

  ISOKERN_INLINE void forward(const Steps& steps, int patterns) const {
    ISOKERN_NO_UNROLL
    for (int l = 0; l < trainee_.layer_count; ++l) {
      const Layer layer = trainee_.layers[l];
      if (layer.fills_missing()) {
        share(layer.neurons, patterns,
              [&](int input, int pattern) { steps.fill_missing(layer, input, pattern); });
      } else {
        share(layer.blocks(), patterns, [&](int block, int pattern) {
          steps.template forward<backend::Traits<Space>::strip_depth>(layer, block, pattern);
        });
      }
    }
  }

  ISOKERN_INLINE void backward(const Steps& steps, int patterns, T* gradients, bool adds) const {
    ISOKERN_NO_UNROLL
    for (int l = trainee_.layer_count - 1; l >= 0; --l) {
      const Layer layer = trainee_.layers[l];
      if (l + 1 < trainee_.layer_count) team_.barrier();
      if (layer.fills_missing()) {
        sum_missing_gradients(steps, layer, patterns, gradients + layer.first_weight, adds);
        continue;
      }
      steps.with_inputs(layer, [&](const auto& inputs) {
        if (squares_in(layer) * most_sharers <= Team::size) {
          sum_gradients<most_sharers>(inputs, layer, patterns, gradients + layer.first_weight,
                                      adds);
        } else {
          sum_gradients<fewest_sharers>(inputs, layer, patterns, gradients + layer.first_weight,
                                        adds);
        }
      });
      if (layer.input_row == Layer::none) continue;
      const Layer below = trainee_.layers[l - 1];
      share((below.neurons + neuron_block - 1) / neuron_block, patterns,
            [&](int block, int pattern) { steps.backward(layer, below, block, pattern); });
    }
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
    share_in_groups<fewest_sharers>(layer.neurons, [&](int input, int sharer, bool is_real) {
      const auto sums = steps.missing_gradients(layer, input, sharer, fewest_sharers, patterns);
      ISOKERN_UNROLL
      for (int n = 0; n < 2; ++n) {
        const T sum = backend::gang_sum<fewest_sharers>(sums[n]);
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
      const int left = item % across * square;
      const T* input_rows[square];
      const T* gradient_rows[square];
      ISOKERN_FLATTEN
      for (int n = 0; n < square; ++n) {
        input_rows[n] = inputs.at(backend::min(top + n, layer.inputs), sharer * lanes);
        gradient_rows[n] =
            rows_.at(layer.output_row + backend::min(left + n, layer.neurons - 1), sharer * lanes);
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
              sums[i * square + j][lane % kept_lanes] += of_input[i][lane] * of_neuron[lane];
          }
        }
      };
      // The data lies far off, so a GPU reads several steps of it at once.
      constexpr int depth = Team::size > 1 && sizeof(inputs.pitch) > sizeof(int) ? 4 : 1;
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
        const int neuron = left + (sharer * each + n) % square;
        if (!is_real || input > layer.inputs || neuron >= layer.neurons) continue;
        T& sum = gradients[input * layer.pitch + neuron];
        sum = (adds ? sum : 0) + own[n];
      }
    });
  }

  const Team& team_;
  const Trainee<T>& trainee_;
  ErrorSums<Space, Team>& errors_;
  T* weights_;
  Panel<T, int> rows_;
};

}  // namespace isokern::detail
