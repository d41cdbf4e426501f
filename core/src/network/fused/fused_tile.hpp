// A team takes a tile of rows forward and back in scratch memory, and adds to their part's
// gradient.
#pragma once

#include "core/src/network/fused/own_sums.hpp"
#include "core/src/network/layered/row_steps.hpp"

namespace isokern::detail::network {

template <class Space, class T>
struct FusedTile {
  using Team = backend::Team<Space>;
  static constexpr int lanes = fused_lanes;
  using Pack = backend::Pack<T, lanes>;

  const Team& team;
  const RowSteps<T>& steps;
  const LayeredNetwork<T>& network;
  const Stage* stages;
  const FusedTiling& tiling;
  Columns<T> all;
  /// Within the chunk.
  int top;
  int rows;

  ISOKERN_INLINE void run() const {
    read_inputs();
    team.barrier();
    ISOKERN_NO_UNROLL
    for (int number = 0; number < network.stage_count; ++number) {
      forward(number);
      team.barrier();
    }
    const Stage& last = stages[network.stage_count - 1];
    ISOKERN_NO_UNROLL
    for (int row = rank(); row < rows; row += Team::size)
      steps.compare(top + row, outputs(last).row(row), slopes(last).row(row), nullptr);
    team.barrier();
    ISOKERN_NO_UNROLL
    for (int number = network.stage_count - 1; steps.goes_back; --number) {
      add_to_biases(stages[number]);
      add_to_weights(number);
      team.barrier();
      if (number == 0) break;
      backward(number);
      team.barrier();
    }
  }

  /// After the part's last tile.
  ISOKERN_INLINE void join_bias_chains() const {
    int left = rank() * lanes;
    ISOKERN_NO_UNROLL
    for (int number = 0; number < network.stage_count; ++number) {
      const Stage& stage = stages[number];
      ISOKERN_NO_UNROLL
      for (; left < stage.pitch; left += Team::size * lanes) {
        Pack sums{};
        ISOKERN_UNROLL
        for (int chain = 0; chain < bias_chains; ++chain)
          sums += backend::load_wide<lanes>(chains_of(stage)[chain] + left);
        backend::store_wide(gradients_of(stage)[stage.inputs] + left, sums);
      }
      left -= stage.pitch;
    }
  }

 private:
  ISOKERN_INLINE unsigned rank() const { return backend::anew(team.rank()); }
  ISOKERN_INLINE bool starts_part() const { return top % part_rows == 0; }
  /// The last row stands in for those that are missing.
  ISOKERN_INLINE int padded_rows() const {
    return (rows + FusedTiling::row_block - 1) & -FusedTiling::row_block;
  }

  ISOKERN_INLINE Columns<T> outputs(const Stage& stage) const {
    return all.from(tiling.outputs_of(stage));
  }
  ISOKERN_INLINE Columns<T> slopes(const Stage& stage) const {
    return all.from(tiling.slopes_of(stage));
  }
  ISOKERN_INLINE Columns<T> inputs(int number) const {
    return all.from(number == 0 ? 0 : tiling.outputs_of(stages[number - 1]));
  }

  // The sums go on in device memory, from where the last tile left them.
  ISOKERN_INLINE Values<T> gradients_of(const Stage& stage) const {
    return {network.gradients_of_part(top) + stage.first_weight, stage.pitch};
  }
  ISOKERN_INLINE Values<T> chains_of(const Stage& stage) const {
    const Values<T> chains{backend::on_device(network.values), tiling.columns};
    return {chains[top / part_rows * bias_chains] + tiling.outputs_of(stage), chains.pitch};
  }

  ISOKERN_INLINE void read_inputs() const {
    const backend::Lines<T> given = network.inputs;
    const unsigned packs = (stages[0].inputs + lanes - 1) / lanes;
    const unsigned items = padded_rows() * packs;
    constexpr int at_once = 2;
    ISOKERN_NO_UNROLL
    for (unsigned first = rank(); first < items; first += at_once * Team::size) {
      Pack read[at_once];
      T* places[at_once];
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        const unsigned item = backend::min(first + n * Team::size, items - 1);
        const int row = item / packs;
        const int left = item % packs * lanes;
        places[n] = all.from(left).row(row).data;
        read[n] = backend::load_wide<lanes>(given[top + backend::min(row, rows - 1)] + left);
      }
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        if (first + n * Team::size < items) backend::store_wide(places[n], read[n]);
      }
    }
  }

  /// Shares out a product of `height` by `width`, and calls use(sums, run, left) with zeros for
  /// each pack of each run of rows. Four neighbours take a square, so that each two read the same
  /// values.
  template <bool GoesAcross, class Use>
  ISOKERN_INLINE void share_out(unsigned height, unsigned width, const Use& use) const {
    const unsigned across = (width + lanes - 1) / lanes;
    const auto with = [&](auto zeros) {
      const unsigned down = (height + zeros.run - 1) / zeros.run;
      const unsigned in_turn = ((GoesAcross ? across : down) + 1) / 2;
      const unsigned items = (down + 1) / 2 * ((across + 1) / 2) * 4;
      ISOKERN_NO_UNROLL
      for (unsigned item = rank(); item < items; item += Team::size) {
        const unsigned fast = item / 4 % in_turn * 2 + item % 2;
        const unsigned slow = item / 4 / in_turn * 2 + item / 2 % 2;
        const unsigned run = GoesAcross ? slow : fast;
        const unsigned pack = GoesAcross ? fast : slow;
        if (run < down && pack < across) use(zeros, run, pack * lanes);
      }
    };
    constexpr unsigned few = backend::Tuning<Space>::Network::fused_small_packs;
    if (height * across <= few) return with(OwnSums<T, 1>());
    with(OwnSums<T, 4>());
  }

  template <class Sums>
  ISOKERN_INLINE static int first_row(const Sums& /*sums*/, unsigned run) {
    return run / Sums::row_step * Sums::row_step * Sums::run + run % Sums::row_step;
  }

  ISOKERN_INLINE void forward(int number) const {
    const Stage& stage = stages[number];
    share_out<false>(padded_rows(), stage.pitch, [&](auto sums, unsigned run, int left) {
      const int row = first_row(sums, run);
      sums.add_a_b(inputs(number).row(row), network.weights(stage)[0] + left, stage.pitch,
                   stage.inputs);
      Pack own_slopes[sums.run] = {};
      steps.activate(stage, number, top + row, sums.row_step, left, sums.of, own_slopes);
      const auto put = [&](const Columns<T>& to, const Pack* packs) {
        ISOKERN_UNROLL
        for (int n = 0; n < sums.run; ++n)
          backend::store_wide(to.from(left).row(row + n * sums.row_step).data, packs[n]);
      };
      put(outputs(stage), sums.of);
      if (tiling.has_slopes(stage)) put(slopes(stage), own_slopes);
    });
  }

  ISOKERN_INLINE void backward(int number) const {
    const Stage& stage = stages[number];
    const Stage& before = stages[number - 1];
    share_out<false>(padded_rows(), stage.inputs, [&](auto errors, unsigned run, int left) {
      const int row = first_row(errors, run);
      // Lines past the last input are the network's own state, and their sums are dropped.
      errors.add_a_bt(slopes(stage).row(row), network.weights(stage)[left], stage.pitch,
                      stage.neurons);
      const Columns<T> own = slopes(before).from(left).row(row);
      Pack held[errors.run];
      ISOKERN_UNROLL
      for (int n = 0; n < errors.run; ++n)
        held[n] = backend::load_wide<lanes>(own.row(n * errors.row_step).data);
      if (!tiling.keeps_slopes) find_slopes(before.activation, held);
      const int real = stage.inputs - left;
      ISOKERN_UNROLL
      for (int n = 0; n < errors.run; ++n) {
        ISOKERN_UNROLL
        for (int lane = 0; lane < lanes; ++lane)
          held[n][lane] = lane < real ? held[n][lane] * errors.of[n][lane] : 0;
        backend::store_wide(own.row(n * errors.row_step).data, held[n]);
      }
    });
  }

  /// In place of the outputs.
  template <int Run>
  ISOKERN_INLINE static void find_slopes(Activation id, Pack (&held)[Run]) {
    Activations::with(id, [&](auto activation) {
      if constexpr (tells_slope<decltype(activation)>) {
        ISOKERN_UNROLL
        for (int n = 0; n < Run * lanes; ++n)
          held[n / lanes][n % lanes] = activation.slope_at(held[n / lanes][n % lanes]);
      }
    });
  }

  ISOKERN_INLINE void add_to_weights(int number) const {
    const Stage& stage = stages[number];
    share_out<true>(stage.inputs, stage.pitch, [&](auto sums, unsigned run, int left) {
      const int input = run * sums.run;
      const int count = stage.inputs - input;
      const int pitch = stage.pitch;
      T* const kept = gradients_of(stage)[input] + left;
      ISOKERN_UNROLL
      for (int n = 0; n < sums.run; ++n) {
        if (n < count && !starts_part()) sums.of[n] = backend::load_wide<lanes>(kept + n * pitch);
      }
      sums.add_at_b(&inputs(number)[input], slopes(stage).from(left).data, rows);
      ISOKERN_UNROLL
      for (int n = 0; n < sums.run; ++n) {
        if (n < count) backend::store_wide(kept + n * pitch, sums.of[n]);
      }
    });
  }

  /// The last threads come first, since they have the least of the weights.
  ISOKERN_INLINE void add_to_biases(const Stage& stage) const {
    static_assert(FusedTiling::row_block % bias_chains == 0);
    const unsigned packs = stage.pitch / lanes;
    ISOKERN_NO_UNROLL
    for (unsigned item = Team::size - 1 - rank(); item < bias_chains * packs; item += Team::size) {
      const int chain = item / packs;
      const int left = item % packs * lanes;
      T* const kept = chains_of(stage)[chain] + left;
      const Columns<T> own = slopes(stage).from(left);
      Pack sums = starts_part() ? Pack{} : backend::load_wide<lanes>(kept);
      ISOKERN_NO_UNROLL
      for (int row = chain; row < rows; row += bias_chains)
        sums += backend::load_wide<lanes>(own.row(row).data);
      backend::store_wide(kept, sums);
    }
  }
};

}  // namespace isokern::detail::network
