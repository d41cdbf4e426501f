// A team sums the gradient of one part of a network's rows, a tile at a time. Where the part is a
// whole batch, the team also moves the weights, and goes on to the next batch.
#pragma once

#include "core/src/network/fused/fused_tile.hpp"
#include "core/src/network/layered/near_network.hpp"
#include "core/src/network/layered/updates.hpp"

namespace isokern::detail::network {

template <class Space, class T>
struct PartPass {
  using Team = backend::Team<Space>;
  static constexpr int lanes = fused_lanes;
  static constexpr int registers = sizeof(T) == sizeof(float) ? 80 : 128;
  static constexpr bool fuses = true;

  struct Scratch {
    alignas(16) T tile[backend::Tuning<Space>::Network::fused_bytes / sizeof(T)];
    NearNetwork<T> near;
  };

  const LayeredNetwork<T>* networks;
  Lesson<T> lesson;
  Chunk first_chunk;
  FusedTiling tiling;
  int parts;
  bool goes_back;
  /// The batches that AdamW follows. With 0 the team takes one part, and moves no weight.
  int updates;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const auto number = static_cast<unsigned>(team.index());
    if (!scratch.near.fetch(team, networks[number / parts])) return;
    const LayeredNetwork<T>& network = scratch.near.network;
    const int first = number % parts * part_rows;
    const int end = backend::min(network.rows_in(first_chunk), first + part_rows);
    if (end <= first) return;
    Chunk chunk = first_chunk;
    const RowSteps<T> steps{network, lesson, chunk, scratch.near.epochs, goes_back};
    const auto tile_at = [&](int top) {
      return FusedTile<Space, T>{team,    steps,
                                 network, scratch.near.stages,
                                 tiling,  {scratch.tile, tiling.rows + 1},
                                 top,     backend::min(end - top, tiling.rows)};
    };
    ISOKERN_NO_UNROLL
    do {
      const int rank = backend::anew(team.rank());
      ISOKERN_NO_UNROLL
      for (int row = first + rank; row < end; row += Team::size) steps.draw(row);
      if (first == 0 && rank == Team::size - 1) steps.set_pace();
      team.barrier();
      ISOKERN_NO_UNROLL
      for (int top = first; top < end; top += tiling.rows) tile_at(top).run();
      if (goes_back) tile_at(first).join_bias_chains();
      if (updates == 0) return;
      team.barrier();
      move_weights(team, network);
      team.barrier();
    } while (++chunk.update < first_chunk.update + updates);
  }

  ISOKERN_INLINE static void move_weights(const Team& team, const LayeredNetwork<T>& network) {
    const Pace<T> pace = *network.pace;
    const NetworkState<T> state = network;
    const T* const gradients = network.gradients_of_part(0);
    ISOKERN_NO_UNROLL
    for (int index = backend::anew(team.rank()) * lanes; index < state.weight_count;
         index += Team::size * lanes) {
      WeightPack<AdamW, T, lanes>::read(state, index)
          .update(state, index, backend::load_wide<lanes>(gradients + index), {}, pace,
                  network.kind_of(index));
    }
  }
};

}  // namespace isokern::detail::network
