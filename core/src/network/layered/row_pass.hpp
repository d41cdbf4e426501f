// A team takes a tile of rows through a run of phases. With L stages they are:
//
//   0: draw the rows    1 to L: forward    L + 1: compare    L + 2 to 2L: backward
//
// With many rows, one launch runs them all. With few, a launch for each phase lets teams share the
// neurons too.
#pragma once

#include "core/src/network/layered/assignment.hpp"
#include "core/src/network/layered/near_network.hpp"
#include "core/src/network/layered/row_steps.hpp"

namespace isokern::detail::network {

struct Phases {
  int first;
  int end;
  /// Teams that share each tile of rows.
  int splits;
  bool goes_back;
};

template <class Space, class T, backend::TileShape Shape>
struct RowPass {
  using Team = backend::Team<Space>;
  using Product = backend::TileProduct<Space, T, Shape>;
  using Run = typename Product::Run;
  static constexpr int lanes = Product::lanes;
  static constexpr int registers = Product::registers;
  static constexpr bool fuses = true;

  struct Scratch {
    typename Product::Scratch product;
    NearNetwork<T> near;
  };

  const LayeredNetwork<T>* networks;
  int network_count;
  Lesson<T> lesson;
  Chunk chunk;
  Phases phases;
  int tiles;

  /// What one team works on.
  struct Share {
    const Team& team;
    const LayeredNetwork<T>& network;
    const std::int64_t& epochs;
    int top;
    int rows;
    int split;
  };

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const auto own = Assignment<Space>::of(team.index(), network_count, tiles * phases.splits);
    if (!scratch.near.fetch(team, networks[own.network])) return;
    const LayeredNetwork<T>& network = scratch.near.network;
    const int top = own.piece / phases.splits * Product::rows;
    const Share share{team,
                      network,
                      scratch.near.epochs,
                      top,
                      backend::min(network.rows_in(chunk) - top, +Product::rows),
                      static_cast<int>(own.piece % phases.splits)};
    if (share.rows <= 0) return;
    const int count = network.stage_count;
    const int end = backend::min(phases.end, (phases.goes_back ? 2 * count : count + 1) + 1);
    ISOKERN_NO_UNROLL
    for (int phase = phases.first; phase < end; ++phase) {
      if (phase == 0) {
        draw(share);
      } else if (phase <= count && network.stages[phase - 1].kind != Stage::Kind::dense) {
        prepare_inputs(share, network.stages[phase - 1]);
      } else if (phase <= count) {
        forward(share, scratch, phase - 1);
      } else if (phase == count + 1) {
        compare(share);
      } else if (!network.stages[2 * count + 1 - phase].is_first) {
        backward(share, scratch, 2 * count + 1 - phase);
      }
      team.barrier();
    }
  }

  ISOKERN_INLINE RowSteps<T> steps_of(const Share& share) const {
    return {share.network, lesson, chunk, share.epochs, phases.goes_back};
  }

  template <class Visit>
  ISOKERN_INLINE void for_each_row(const Share& share, const Visit& visit) const {
    for (int n = share.split * Team::size + share.team.rank(); n < share.rows;
         n += phases.splits * Team::size)
      visit(share.top + n);
  }

  ISOKERN_INLINE void draw(const Share& share) const {
    for_each_row(share, [&](int row) { steps_of(share).draw(row); });
    if (share.top + share.split == 0 && share.team.rank() == Team::size - 1)
      steps_of(share).set_pace();
  }

  /// A thread takes one input in a run of rows. It reads them first, so that the reads overlap.
  ISOKERN_INLINE void prepare_inputs(const Share& share, const Stage stage) const {
    constexpr int run = 8;
    const LayeredNetwork<T>& network = share.network;
    const T* const weights = network.array(current_weights) + stage.first_weight;
    const Values<T> outputs = network.outputs(stage, chunk);
    const Values<T> slopes = network.slopes(stage, chunk);
    const unsigned items = (share.rows + run - 1) / run * stage.pitch;
    ISOKERN_NO_UNROLL
    for (unsigned item = share.split * Team::size + share.team.rank(); item < items;
         item += phases.splits * Team::size) {
      const int input = item % stage.pitch;
      const int top = share.top + item / stage.pitch * run;
      const int count = backend::min(share.top + share.rows - top, +run);
      const auto fill = [&](int column, const auto& respond) {
        const backend::Lines<T> lines = network.inputs;
        T given[run];
        ISOKERN_UNROLL
        for (int n = 0; n < run; ++n) given[n] = lines[top + backend::min(n, count - 1)][column];
        ISOKERN_UNROLL
        for (int n = 0; n < run; ++n) {
          if (n >= count) break;
          const Response<T> response = respond(top + n, given[n]);
          outputs[top + n][input] = response.value;
          slopes[top + n][input] = response.slope;
        }
      };
      if (stage.kind == Stage::Kind::fills_missing) {
        const bool has_weights =
            input < stage.neurons && network.input_ranges[input].may_be_missing;
        const Values<T> partner = network.partner(stage, chunk);
        fill(input, [&](int row, T x) {
          const bool is_missing = backend::is_nan(x);
          const Response<T> response = has_weights && !is_missing
                                           ? Tanh::of(backend::fused_multiply_add(
                                                 weights[stage.pitch + input], x, weights[input]))
                                           : Response<T>{is_missing ? 0 : x, 0};
          partner[row][input] = is_missing ? 0 : response.slope * x;
          return response;
        });
      } else if (input < stage.neurons) {
        encode(network, weights, input, fill);
      } else {
        fill(0, [](int /*row*/, T /*x*/) { return Response<T>{}; });
      }
    }
  }

  /// The slope is that along the input's own weight.
  template <class Fill>
  ISOKERN_INLINE static void encode(const LayeredNetwork<T>& network, const T* weights, int input,
                                    const Fill& fill) {
    constexpr int width = Embedding::width;
    if (const int n = input - width * network.embedding_count; n >= 0) {
      const Feature feature = network.features[n];
      const T factor = weights[width * network.embedded_categories + n];
      return fill(feature.column, [&](int /*row*/, T x) {
        const T value = value_of(feature, x);
        return Response<T>{factor * value, value};
      });
    }
    for (int before = 0; before < input / width; ++before)
      weights += width * network.embeddings[before].categories;
    const Embedding embedding = network.embeddings[input / width];
    fill(embedding.column, [&](int /*row*/, T x) {
      const int category = category_of(x, embedding.categories);
      return Response<T>{category < 0 ? 0 : weights[width * category + input % width], 1};
    });
  }

  /// Calls multiply(tile) for this team's share of so many columns.
  template <class Multiply>
  ISOKERN_INLINE void for_each_tile(const Share& share, int columns,
                                    const Multiply& multiply) const {
    ISOKERN_NO_UNROLL
    for (int left = share.split * Product::columns; left < columns;
         left += phases.splits * Product::columns) {
      multiply(backend::Tile{share.top, share.rows, left,
                             backend::min(columns - left, +Product::columns)});
    }
  }

  ISOKERN_INLINE void forward(const Share& share, Scratch& scratch, int number) const {
    const LayeredNetwork<T>& network = share.network;
    for_each_tile(share, network.stages[number].neurons, [&](const backend::Tile& tile) {
      Product::template multiply<backend::Form::a_b>(
          share.team, scratch.product,
          {network.inputs_of(number, chunk), network.weights(network.stages[number]),
           network.stages[number].inputs, lesson.allows_bfloat16},
          tile, [&](int top, int count, int left, const Run& sums) {
            activate(share, number, top, count, left, sums);
          });
      if (network.stages[number].partner_value != Stage::none)
        apply_gates(share, network.stages[number], tile);
    });
  }

  ISOKERN_INLINE void activate(const Share& share, int number, int top, int count, int left,
                               const Run& sums) const {
    const Stage stage = share.network.stages[number];
    Run values;
    Run slopes = {};
    ISOKERN_UNROLL
    for (int n = 0; n < Product::run; ++n) values[n] = sums[n];
    steps_of(share).activate(stage, number, top, 1, left, values, slopes);
    T* const to_outputs = share.network.outputs(stage, chunk)[top] + left;
    T* const to_slopes = share.network.slopes(stage, chunk)[top] + left;
    ISOKERN_UNROLL
    for (int n = 0; n < Product::run && n < count; ++n) {
      backend::store_wide(to_outputs + n * stage.pitch, values[n]);
      if (phases.goes_back) backend::store_wide(to_slopes + n * stage.pitch, slopes[n]);
    }
  }

  ISOKERN_INLINE void apply_gates(const Share& share, const Stage& stage,
                                  const backend::Tile& tile) const {
    const Values<T> outputs = share.network.outputs(stage, chunk);
    const Values<T> slopes = share.network.slopes(stage, chunk);
    const Values<T> gate_slopes = share.network.partner(stage, chunk);
    // A stage's outputs lie just before its slopes.
    const Values<T> gates{gate_slopes[-chunk.capacity], gate_slopes.pitch};
    share.team.barrier();
    ISOKERN_NO_UNROLL
    for (int cell = share.team.rank(); cell < tile.rows * Product::columns; cell += Team::size) {
      if (cell % Product::columns >= tile.columns) continue;
      const int row = tile.top + cell / Product::columns;
      const int neuron = tile.left + cell % Product::columns;
      const T value = outputs[row][neuron];
      outputs[row][neuron] = gates[row][neuron] * value;
      if (!phases.goes_back) continue;
      slopes[row][neuron] *= gates[row][neuron];
      gate_slopes[row][neuron] *= value;
    }
  }

  ISOKERN_INLINE void compare(const Share& share) const {
    const LayeredNetwork<T>& network = share.network;
    const Stage stage = network.stages[network.stage_count - 1];
    for_each_row(share, [&](int row) {
      steps_of(share).compare(row, network.outputs(stage, chunk)[row],
                              network.slopes(stage, chunk)[row],
                              network.partner(stage, chunk)[row]);
    });
  }

  ISOKERN_INLINE void backward(const Share& share, Scratch& scratch, int number) const {
    const LayeredNetwork<T>& network = share.network;
    for_each_tile(share, network.stages[number].inputs, [&](const backend::Tile& tile) {
      Product::template multiply<backend::Form::a_bt>(
          share.team, scratch.product,
          {network.slopes(network.stages[number], chunk).lines(),
           network.weights(network.stages[number]), network.stages[number].neurons,
           lesson.allows_bfloat16},
          tile, [&](int top, int count, int left, const Run& errors) {
            take_errors(network, network.stages[number - 1], top, count, left, errors);
          });
    });
  }

  ISOKERN_INLINE void take_errors(const LayeredNetwork<T>& network, const Stage stage, int top,
                                  int count, int left, const Run& errors) const {
    T* const first = network.slopes(stage, chunk)[top] + left;
    const Values<T> partner = network.partner(stage, chunk);
    Run slopes;
    ISOKERN_UNROLL
    for (int n = 0; n < Product::run; ++n)
      slopes[n] = backend::load_wide<lanes>(first + backend::min(n, count - 1) * stage.pitch);
    ISOKERN_UNROLL
    for (int n = 0; n < Product::run && n < count; ++n) {
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) slopes[n][lane] *= errors[n][lane];
      backend::store_wide(first + n * stage.pitch, slopes[n]);
    }
    if (partner.data == nullptr) return;
    ISOKERN_UNROLL
    for (int n = 0; n < Product::run * lanes; ++n) {
      if (n / lanes < count && left + n % lanes < stage.neurons)
        partner[top + n / lanes][left + n % lanes] *= errors[n / lanes][n % lanes];
    }
  }
};

}  // namespace isokern::detail::network
