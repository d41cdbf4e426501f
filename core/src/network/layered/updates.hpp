// Ends an update or an epoch: decides on the errors, sums the gradient's parts and moves the
// weights.
#pragma once

#include "core/src/common/reductions.hpp"
#include "core/src/network/layered/stages.hpp"
#include "core/src/network/ordered_join.hpp"

namespace isokern::detail::network {

/// The states of neighbouring weights of one kind.
template <class Optimizer, class T, int Lanes>
struct WeightPack {
  using Pack = backend::Pack<T, Lanes>;

  Pack weight;
  Pack step;
  Pack last_gradient;
  Pack velocity;

  ISOKERN_INLINE static WeightPack read(const NetworkState<T>& network, int index) {
    const auto from = [&](StateArray array) {
      return backend::load_wide<Lanes>(network.array(array) + index);
    };
    return {from(current_weights), from(step_sizes),
            Optimizer::keeps_gradients ? from(last_gradients) : Pack{}, from(velocities)};
  }

  ISOKERN_INLINE void update(const NetworkState<T>& network, int index, const Pack& gradient,
                             const UpdateRule<T> rule, const Pace<T> pace, WeightKind kind) {
    const Pace<T> own = AdamW::for_kind(pace, kind);
    // Under ISOKERN_SIMD, GCC would keep these structs in memory, and not vectorise.
    ISOKERN_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      const WeightState<T> next = Optimizer::updated(
          WeightState<T>{weight[lane], step[lane], last_gradient[lane], velocity[lane]},
          gradient[lane], rule, own);
      weight[lane] = next.weight;
      step[lane] = next.step;
      last_gradient[lane] = next.last_gradient;
      velocity[lane] = next.velocity;
    }
    backend::store_wide(network.array(current_weights) + index, weight);
    backend::store_wide(network.array(step_sizes) + index, step);
    if (Optimizer::keeps_gradients)
      backend::store_wide(network.array(last_gradients) + index, last_gradient);
    backend::store_wide(network.array(velocities) + index, velocity);
  }
};

/// When the errors are looked at.
enum class Moment { first_batch, after_batches, before_update, only_evaluated };

/// A team to a network.
template <class Space, class T>
struct Decide {
  using Scratch = OrderedJoin<Space, Total>;

  const LayeredNetwork<T>* networks;
  Lesson<T> lesson;
  Moment moment;
  /// The epoch's place in the history.
  int slot;

  ISOKERN_INLINE void operator()(const backend::Team<Space>& team, Scratch& join) const {
    const LayeredNetwork<T>& network = networks[team.index()];
    TrainStatus status = *network.status;
    const auto error_of = [&](int first, int count, double weight) {
      double error =
          join(team, count,
               [&](Total& sum, std::int64_t n) { sum.value += network.losses[first + n]; })
              .value /
          weight;
      Losses::with(lesson.loss, [&](auto loss) { error = decltype(loss)::error_of(error); });
      return backend::with_plain_nan(error);
    };
    const bool is_validated = network.validation_weight > 0;
    const double updates = moment == Moment::after_batches ? lesson.epoch_updates : 1;
    const EpochErrors errors{
        error_of(0, network.batch_rows, network.mean_weight * network.batch_rows * updates),
        is_validated
            ? error_of(network.batch_rows, network.validation_rows, network.validation_weight)
            : backend::infinity<double>};
    if (team.rank() != 0) return;
    *network.decision = {};
    if (status.stop != Stop::not_yet) return;
    if (moment == Moment::first_batch) {
      // The first weights are the ones to beat, so a run that diverges at once keeps them.
      if (status.epochs > 0) return;
      status.error = status.first_error = errors.training;
      status.validation_error = errors.validation;
    } else {
      *network.decision = moment == Moment::after_batches
                              ? decide_after_batches(status, errors, is_validated, lesson.rule)
                              : decide_on_update(status, errors, is_validated, lesson.rule,
                                                 moment == Moment::only_evaluated);
      network.note(slot, errors);
    }
    *network.status = status;
  }
};

enum class WeightTask {
  /// More chunks of the batch will follow.
  keep_sum,
  update,
  follow_decision,
};

/// A team takes a run of one network's weights.
template <class Space, class T>
struct MoveWeights {
  using Team = backend::Team<Space>;
  static constexpr int lanes = backend::product_lanes<Space>;
  static constexpr int run = 1024;
  static constexpr bool fuses = true;
  using Pack = backend::Pack<T, lanes>;

  const LayeredNetwork<T>* networks;
  Lesson<T> lesson;
  Chunk chunk;
  WeightTask task;
  int runs;

  ISOKERN_INLINE void operator()(const Team& team) const {
    const auto number = static_cast<unsigned>(team.index());
    const LayeredNetwork<T>& network = networks[number / runs];
    Decision decision;
    decision.updates = !network.has_stopped();
    if (task == WeightTask::follow_decision) decision = *network.decision;
    const int first = number % runs * run;
    const int end = backend::min(first + run, network.weight_count);
    for (int index = first + team.rank() * lanes; index < end; index += Team::size * lanes) {
      const auto copy = [&](StateArray to, StateArray from) {
        backend::store_wide(network.array(to) + index,
                            backend::load_wide<lanes>(network.array(from) + index));
      };
      if (decision.saves_best) copy(best_weights, current_weights);
      if (decision.saves_validated) copy(validated_weights, current_weights);
      if (decision.rolls_back) roll_back(network, index);
      if (decision.updates) move(network, index);
    }
  }

  ISOKERN_INLINE void roll_back(const NetworkState<T>& network, int first) const {
    Decision decision;
    decision.rolls_back = true;
    for (int index = first; index < first + lanes; ++index)
      network.apply(index, network.read(index, decision), decision, 0, lesson.rule);
  }

  ISOKERN_INLINE void move(const LayeredNetwork<T>& network, int index) const {
    constexpr int depth = backend::Tuning<Space>::Network::part_reads;
    T* const sums = backend::on_device(network.gradients) + index;
    const int parts = (network.rows_in(chunk) + part_rows - 1) / part_rows;
    Pack gradient = chunk.first > 0 ? backend::load_wide<lanes>(sums) : Pack{};
    for (int part = 0; part < parts; part += depth) {
      Pack read[depth] = {};
      ISOKERN_UNROLL
      for (int n = 0; n < depth; ++n) {
        if (part + n < parts)
          read[n] =
              backend::load_wide<lanes>(network.gradients_of_part((part + n) * part_rows) + index);
      }
      ISOKERN_UNROLL
      for (int n = 0; n < depth; ++n) gradient += read[n];
    }
    if (task == WeightTask::keep_sum) return backend::store_wide(sums, gradient);
    const WeightKind kind = network.kind_of(index);
    Optimizers::with(lesson.optimizer, [&](auto optimizer) {
      WeightPack<decltype(optimizer), T, lanes>::read(network, index)
          .update(network, index, gradient, lesson.rule, *network.pace, kind);
    });
  }
};

}  // namespace isokern::detail::network
