// Sums the gradient over one part of a chunk's rows. A team takes a tile of one stage's weights.
#pragma once

#include "core/src/network/layered/assignment.hpp"
#include "core/src/network/layered/near_network.hpp"
#include "core/src/network/layered/updates.hpp"

namespace isokern::detail::network {

template <class Space, class T, backend::TileShape Shape>
struct SumGradients {
  using Team = backend::Team<Space>;
  using Product = backend::TileProduct<Space, T, Shape>;
  using Pack = typename Product::Sums;
  static constexpr int lanes = Product::lanes;
  static constexpr int columns = Product::columns;
  static constexpr int registers = Product::registers;
  static constexpr bool fuses = true;
  /// The embedded categories that a team takes.
  static constexpr int categories = 256;

  struct EmbeddingSums {
    alignas(16) T sums[categories][Embedding::width];
    int places[part_rows];
  };
  struct Scratch {
    union {
      typename Product::Scratch product;
      EmbeddingSums embedding;
    };
    alignas(16) T chain_sums[bias_chains][columns];
    NearNetwork<T> near;
  };

  const LayeredNetwork<T>* networks;
  int network_count;
  Lesson<T> lesson;
  Chunk chunk;
  /// Where one part is the whole batch, AdamW takes the sums while they are in registers.
  bool updates_at_once;
  int parts;
  int tasks;

  ISOKERN_INLINE static int across(const Stage& stage) {
    return (stage.neurons + columns - 1) / columns;
  }
  ISOKERN_INLINE static int tasks_in(const Stage& stage, int embedded_categories) {
    if (stage.kind == Stage::Kind::dense)
      return (stage.inputs + Product::rows - 1) / Product::rows * across(stage);
    return across(stage) + (embedded_categories + categories - 1) / categories;
  }

  struct Part {
    const Team& team;
    const LayeredNetwork<T>& network;
    int top;
    int rows;
    bool updates_at_once;

    /// Takes the sums of `count` packs of weights, from `index` on and `step` apart.
    template <int Most>
    ISOKERN_INLINE void deliver(int index, int step, int count, const Pack (&sums)[Most],
                                WeightKind kind) const {
      if (!updates_at_once) {
        T* const to = network.gradients_of_part(top) + index;
        ISOKERN_UNROLL
        for (int n = 0; n < Most && n < count; ++n) backend::store_wide(to + n * step, sums[n]);
        return;
      }
      using State = WeightPack<AdamW, T, lanes>;
      const NetworkState<T> own = network;
      const Pace<T> pace = *network.pace;
      State states[Most];
      ISOKERN_UNROLL
      for (int n = 0; n < Most; ++n)
        states[n] = State::read(own, index + backend::min(n, count - 1) * step);
      ISOKERN_UNROLL
      for (int n = 0; n < Most && n < count; ++n)
        states[n].update(own, index + n * step, sums[n], {}, pace, kind);
    }

    ISOKERN_INLINE backend::Lines<T> of(const backend::Lines<T>& all) const {
      if (all.picked != nullptr) return {all.data, all.pitch, all.picked + top};
      return {all[top], all.pitch};
    }
  };

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const auto own = Assignment<Space>::of(team.index(), network_count, parts * tasks);
    if (!scratch.near.fetch(team, networks[own.network])) return;
    const LayeredNetwork<T>& network = scratch.near.network;
    const int top = own.piece / tasks * part_rows;
    const Part part{team, network, top, backend::min(network.rows_in(chunk) - top, +part_rows),
                    updates_at_once};
    if (part.rows <= 0) return;
    auto task = static_cast<int>(own.piece % tasks);
    int stage = 0;
    for (; task >= tasks_in(network.stages[stage], network.embedded_categories); ++stage) {
      if (stage + 1 == network.stage_count) return;
      task -= tasks_in(network.stages[stage], network.embedded_categories);
    }
    run(part, scratch, stage, task);
  }

  ISOKERN_INLINE void run(const Part& part, Scratch& scratch, int number, int task) const {
    const LayeredNetwork<T>& network = part.network;
    const Stage& stage = network.stages[number];
    const backend::Lines<T> slopes = part.of(network.slopes(stage, chunk).lines());
    const int top = task / across(stage) * Product::rows;
    const int left = task % across(stage) * columns;
    const int end = backend::min(left + columns, stage.neurons);
    if (stage.kind == Stage::Kind::dense) {
      const auto index_of = [&](int input, int neuron) {
        return stage.first_weight + input * stage.pitch + neuron;
      };
      if (top == 0)
        sum_columns(part, scratch, slopes, left, end, index_of(stage.inputs, 0), WeightKind::bias);
      Product::template multiply<backend::Form::at_b>(
          part.team, scratch.product,
          {part.of(network.inputs_of(number, chunk)), slopes, part.rows, lesson.allows_bfloat16},
          {top, backend::min(stage.inputs - top, +Product::rows), left, end - left},
          [&](int input, int count, int neuron, const typename Product::Run& sums) {
            part.deliver(index_of(input, neuron), stage.pitch, count, sums, WeightKind::plain);
          });
    } else if (top > 0) {
      sum_embeddings(part, scratch.embedding, slopes, stage.first_weight,
                     (task - across(stage)) * categories);
    } else if (stage.kind == Stage::Kind::encodes) {
      const int embedded = Embedding::width * network.embedding_count;
      sum_columns(part, scratch, slopes, backend::max(left, embedded), end,
                  stage.first_weight + Embedding::width * network.embedded_categories - embedded,
                  WeightKind::factor);
    } else {
      sum_columns(part, scratch, slopes, left, end, stage.first_weight, WeightKind::bias);
      part.team.barrier();
      sum_columns(part, scratch, part.of(network.partner(stage, chunk).lines()), left, end,
                  stage.first_weight + stage.pitch, WeightKind::bias);
    }
  }

  /// The sum of column j is the gradient of weight `first_weight + j`.
  ISOKERN_INLINE static void sum_columns(const Part& part, Scratch& scratch,
                                         const backend::Lines<T>& lines, int left, int end,
                                         int first_weight, WeightKind kind) {
    constexpr int packs = columns / lanes;
    for (int item = part.team.rank(); item < bias_chains * packs; item += Team::size) {
      const int j = item % packs * lanes;
      if (left + j >= end) continue;
      Pack sums{};
      constexpr int at_once = backend::Tuning<Space>::Network::part_reads;
      for (int row = item / packs; row < part.rows; row += at_once * bias_chains) {
        Pack read[at_once] = {};
        ISOKERN_UNROLL
        for (int n = 0; n < at_once; ++n) {
          if (row + n * bias_chains < part.rows)
            read[n] = backend::load_wide<lanes>(lines[row + n * bias_chains] + left + j);
        }
        ISOKERN_UNROLL
        for (int n = 0; n < at_once; ++n) sums += read[n];
      }
      backend::store_wide(&scratch.chain_sums[item / packs][j], sums);
    }
    part.team.barrier();
    for (int j = part.team.rank() * lanes; left + j < end; j += Team::size * lanes) {
      Pack sums[1] = {};
      for (const auto& chain : scratch.chain_sums) sums[0] += backend::load_wide<lanes>(chain + j);
      part.deliver(first_weight + left + j, 0, 1, sums, kind);
    }
  }

  /// For the categories from `first` on, counted through all embeddings.
  ISOKERN_INLINE static void sum_embeddings(const Part& part, EmbeddingSums& scratch,
                                            const backend::Lines<T>& slopes, int first_weight,
                                            int first) {
    constexpr int width = Embedding::width;
    const Team& team = part.team;
    const LayeredNetwork<T>& network = part.network;
    const int count = backend::min(network.embedded_categories - first, +categories);
    for (int at = team.rank(); at < count * width; at += Team::size)
      scratch.sums[at / width][at % width] = 0;
    for (int n = 0, start = -first; n < network.embedding_count && start < count;
         start += network.embeddings[n++].categories) {
      const Embedding embedding = network.embeddings[n];
      if (start + embedding.categories <= 0) continue;
      for (int row = team.rank(); row < part.rows; row += Team::size) {
        const int category =
            category_of(network.inputs[part.top + row][embedding.column], embedding.categories);
        scratch.places[row] = category < 0 ? -1 : start + category;
      }
      team.barrier();
      for (int j = team.rank() * lanes; j < width; j += Team::size * lanes) {
        for (int row = 0; row < part.rows; ++row) {
          if (scratch.places[row] < 0 || scratch.places[row] >= count) continue;
          T* const to = scratch.sums[scratch.places[row]] + j;
          Pack sums = backend::load_wide<lanes>(to);
          sums += backend::load_wide<lanes>(slopes[row] + n * width + j);
          backend::store_wide(to, sums);
        }
      }
      team.barrier();
    }
    for (int at = team.rank() * lanes; at < count * width; at += Team::size * lanes) {
      const Pack sums[] = {backend::load_wide<lanes>(&scratch.sums[at / width][at % width])};
      part.deliver(first_weight + first * width + at, 0, 1, sums, WeightKind::plain);
    }
  }
};

}  // namespace isokern::detail::network
