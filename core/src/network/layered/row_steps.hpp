// What happens to a row between the products. The layered and the fused schedule share it, and
// with it their bits.
#pragma once

#include "core/src/network/layered/draws.hpp"
#include "core/src/network/layered/stages.hpp"

namespace isokern::detail::network {

/// Rows are counted within the chunk.
template <class T>
struct RowSteps {
  const LayeredNetwork<T>& network;
  const Lesson<T>& lesson;
  const Chunk& chunk;
  const std::int64_t& epochs;
  bool goes_back;

  ISOKERN_INLINE std::int64_t update() const {
    return epochs * lesson.epoch_updates + chunk.update;
  }

  ISOKERN_INLINE void draw(int row) const {
    int place = chunk.first + row;
    if (chunk.of == Chunk::Of::validation) place += network.training_rows;
    if (chunk.of == Chunk::Of::batch)
      place = drawn_row(network.seed, update() * network.batch_rows + place, network.training_rows);
    network.rows[row] = network.order[place];
  }

  ISOKERN_INLINE void set_pace() const {
    *network.pace =
        AdamW::pace<T>(network.rate, network.decay, static_cast<double>(update()),
                       static_cast<double>(lesson.rule.schedule_epochs) * lesson.epoch_updates);
  }

  /// Turns net inputs, less their biases, into outputs, and gives their slopes. The n-th pack is
  /// for row `top + n * step`, and the neurons of stage `number` from `left` on.
  template <int Lanes, int Run>
  ISOKERN_INLINE void activate(const Stage& stage, int number, int top, int step, int left,
                               backend::Pack<T, Lanes> (&values)[Run],
                               backend::Pack<T, Lanes> (&slopes)[Run]) const {
    const auto biases = backend::load_wide<Lanes>(network.weights(stage)[stage.inputs] + left);
    const int real = stage.neurons - left;
    Activations::with(stage.activation, [&](auto activation) {
      ISOKERN_UNROLL
      for (int n = 0; n < Run; ++n) {
        const auto respond = [&](int lane) {
          const Response<T> response = decltype(activation)::of(values[n][lane] + biases[lane]);
          values[n][lane] = lane < real ? response.value : 0;
          slopes[n][lane] = lane < real ? response.slope : 0;
        };
        ISOKERN_SIMD
        for (int lane = 0; lane < Lanes; ++lane) respond(lane);
      }
    });
    if (!stage.is_hidden || network.dropout == 0 || chunk.of == Chunk::Of::validation) return;
    const Dropout<T> dropout(network.dropout, network.seed, update(), number);
    ISOKERN_UNROLL
    for (int n = 0; n < Run; ++n) {
      const auto row = static_cast<unsigned>(chunk.first + top + n * step);
      dropout.apply(row * stage.neurons + left, values[n], slopes[n]);
    }
  }

  /// Notes the row's loss, and multiplies the last stage's slopes, and any partner's, by the error.
  template <class Line>
  ISOKERN_INLINE void compare(int row, const Line& outputs, const Line& slopes, T* partner) const {
    const auto per_row = static_cast<T>(1 / (network.mean_weight * network.batch_rows));
    const int given = network.rows[row];
    const T weight = network.row_weights != nullptr ? network.row_weights[given] : 1;
    const auto target = [&](int j) {
      return scaled<T>(network.targets(given, j), network.target_ranges[j], Column::target);
    };
    const auto pass_back = [&](int j, T error) {
      if (!goes_back) return;
      slopes[j] *= unless_tiny(error * weight * per_row);
      if (partner != nullptr) partner[j] *= unless_tiny(error * weight * per_row);
    };
    const int neurons = network.stages[network.stage_count - 1].neurons;
    const bool is_validation = chunk.of == Chunk::Of::validation;
    T& total = network.losses[(is_validation ? network.batch_rows : 0) + chunk.first + row];
    Losses::with(lesson.loss, [&](auto loss) {
      const T own = decltype(loss)::compare(outputs, neurons, target, pass_back);
      total = (chunk.update > 0 ? total : 0) + (weight > 0 ? weight * own : 0);
    });
  }
};

}  // namespace isokern::detail::network
