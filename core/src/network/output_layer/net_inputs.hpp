// Weighted sums of a tile of samples for a few neurons, at the speed of reading the samples.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/detail/array.hpp"

namespace isokern::detail::network {

/// A thread reads square blocks, `side` samples by `side` inputs, which are whole packs in either
/// dense layout. A few threads share the inputs of each `side` samples.
template <class Space, class T, bool IsColumnMajor>
class NetInputs {
 public:
  using Team = backend::Team<Space>;
  static constexpr int side = backend::pack_lanes<Space, T>;
  /// Enough that neighbouring threads read whole cache lines, in either layout.
  static constexpr int group_size =
      backend::divide_up(backend::Tuning<Space>::threads_per_row, IsColumnMajor ? 4 : 2);
  static constexpr int tile_samples = Team::size / group_size * side;
  /// The most neurons whose sums fit in registers. More take further passes.
  static constexpr int pass_neurons = 12;
  static constexpr int chunk_inputs = 1024 / sizeof(T);

  using Pack = backend::Pack<T, side>;
  using Weights = T[pass_neurons][chunk_inputs];
  using Tile = T[pass_neurons][tile_samples + 1];

  ISOKERN_INLINE NetInputs(const Team& team, std::int64_t tile_first, int neurons)
      : group_rank_(team.rank() / spacing % group_size),
        in_tile_((team.rank() / (spacing * group_size) * spacing + team.rank() % spacing) * side),
        first_(tile_first + in_tile_),
        neurons_(neurons) {}

  static bool is_wide(const Matrix<const T>& inputs) {
    const Matrix<const T> along = IsColumnMajor ? inputs.transposed() : inputs;
    return along.column_stride == 1 &&
           backend::allows_wide_access<Space>(along.data, along.row_stride);
  }

  /// Adds the inputs from `chunk` on. Weights past the last input or neuron must be zero.
  ISOKERN_INLINE void add(const Matrix<const T>& inputs, bool is_wide, std::int64_t chunk,
                          const Weights& weights) {
    const auto count =
        static_cast<int>(backend::min<std::int64_t>(chunk_inputs, inputs.columns - chunk));
    int k = group_rank_ * side;
    if (is_wide && first_ + side <= inputs.rows) {
      // Two blocks a step keep enough reads under way to hide the latency of memory.
      ISOKERN_NO_UNROLL
      for (; k + block_step + side <= count; k += 2 * block_step) {
        const Block one = load<true>(inputs, chunk + k);
        const Block two = load<true>(inputs, chunk + k + block_step);
        add_block(one, weights, k);
        add_block(two, weights, k + block_step);
      }
    }
    ISOKERN_NO_UNROLL
    for (; k < count; k += block_step) add_block(load<false>(inputs, chunk + k), weights, k);
  }

  /// The whole team must call.
  ISOKERN_INLINE void store(const Team& team, Tile& tile) const {
    ISOKERN_UNROLL
    for (int neuron = 0; neuron < pass_neurons; ++neuron) {
      if (neuron >= neurons_) break;
      ISOKERN_UNROLL
      for (int p = 0; p < side; ++p) {
        const T sum = backend::warp_sum<group_size, spacing>(team, sums_[neuron][p]);
        if (group_rank_ == 0) tile[neuron][in_tile_ + p] = sum;
      }
    }
  }

 private:
  /// Neighbouring threads go along whichever way the inputs are contiguous.
  static constexpr int spacing = IsColumnMajor ? backend::Tuning<Space>::warp_size / group_size : 1;
  static constexpr int neurons_per_check = 2;
  static constexpr int block_step = group_size * side;

  struct Block {
    Pack input[side];
  };

  template <bool IsWhole>
  ISOKERN_INLINE Block load(const Matrix<const T>& inputs, std::int64_t k) const {
    const std::int64_t start = inputs.offset(first_, k);
    const std::int64_t samples_left = inputs.rows - first_;
    const std::int64_t inputs_left = inputs.columns - k;
    Block block;
    ISOKERN_UNROLL
    for (int i = 0; i < side; ++i) {
      if constexpr (IsColumnMajor) {
        const std::int64_t offset = start + i * inputs.column_stride;
        block.input[i] = IsWhole ? backend::load_once<side, side>(inputs.data + offset)
                                 : backend::load_some<side>(inputs.data, offset, inputs.row_stride,
                                                            i < inputs_left ? samples_left : 0);
      } else {
        const std::int64_t offset = start + i * inputs.row_stride;
        const Pack row = IsWhole
                             ? backend::load_once<side, side>(inputs.data + offset)
                             : backend::load_some<side>(inputs.data, offset, inputs.column_stride,
                                                        i < samples_left ? inputs_left : 0);
        ISOKERN_UNROLL
        for (int j = 0; j < side; ++j) block.input[j][i] = row[j];
      }
    }
    return block;
  }

  ISOKERN_INLINE void add_block(const Block& block, const Weights& weights, int k) {
    ISOKERN_UNROLL
    for (int neuron = 0; neuron < pass_neurons; ++neuron) {
      if (neuron % neurons_per_check == 0 && neuron >= neurons_) break;
      const Pack weight = backend::load_wide<side>(&weights[neuron][k]);
      ISOKERN_SIMD
      for (int p = 0; p < side; ++p) {
        T sum = sums_[neuron][p];
        for (int i = 0; i < side; ++i) backend::add_product(sum, weight[i], block.input[i][p]);
        sums_[neuron][p] = sum;
      }
    }
  }

  int group_rank_;
  int in_tile_;
  std::int64_t first_;
  int neurons_;
  Pack sums_[pass_neurons] = {};
};

}  // namespace isokern::detail::network
