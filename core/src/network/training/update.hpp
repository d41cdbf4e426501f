// What is decided after each forward pass, and the adaptive step of one weight.
#pragma once

#include <cmath>
#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/network/layer_steps.hpp"
#include "core/src/network/samples.hpp"

namespace isokern::detail::network {

/// The arrays of a TrainState, which lie one after another, each packed as weights are.
enum StateArray {
  current_weights,
  best_weights,
  validated_weights,
  step_sizes,
  last_gradients,
  velocities,
  state_arrays
};

/// One network in device memory.
template <class T>
struct DeviceNetwork {
  const Layer* layers;
  int layer_count;
  int outputs;
  int weight_count;
  /// The samples that a team takes through the layers at once.
  int tile;
  Samples<T> samples;
  T* state;
  TrainStatus* status;
  /// For the epochs since the host last looked.
  EpochErrors* history;
  /// Sums over samples. A tall problem has such an array for each part.
  T* gradients;

  ISOKERN_INLINE T* array(StateArray which) const {
    return backend::on_device(state) + std::int64_t{which} * weight_count;
  }
};

template <class T>
struct UpdateRule {
  T up;
  T down;
  T max_step;
  T momentum;
  bool robust;
  std::int64_t patience;
};

struct Decision {
  bool saves_best = false;
  bool saves_validated = false;
  bool rolls_back = false;
  bool updates = false;
  EpochErrors errors{};

  ISOKERN_INLINE bool ends_epoch() const { return rolls_back || updates; }
};

/// Advances the status. With `only_evaluates` no epoch passes, and a later one is evaluated just as
/// if this had not been called; so stopping and going on changes no bit.
template <class T>
ISOKERN_INLINE Decision decide(TrainStatus& status, const SquaredErrors& squares,
                               const DeviceNetwork<T>& network, const UpdateRule<T>& rule,
                               bool only_evaluates) {
  constexpr double tolerated_rise = 1.001;
  const auto training = static_cast<double>(network.samples.training * network.outputs);
  const auto validation =
      static_cast<double>((network.samples.total - network.samples.training) * network.outputs);
  const double error = std::sqrt(squares.training / training);
  Decision decision;
  decision.errors = {error, validation > 0 ? std::sqrt(squares.validation / validation)
                                           : backend::infinity<double>};
  decision.saves_best = error < status.error;
  decision.saves_validated = decision.errors.validation < status.validation_error;
  const bool has_risen =
      rule.robust && !decision.saves_best && !(error < tolerated_rise * status.error);
  if (status.epochs == 0) status.first_error = error;
  if (decision.saves_best) status.error = error;
  if (decision.saves_validated) {
    status.validation_error = decision.errors.validation;
    status.best_epoch = status.epochs;
  }
  status.latest_error = error;
  status.has_diverged =
      !(error <= status.first_error) && !(rule.robust && status.error < status.first_error);
  if (error <= status.goal) {
    status.stop = Stop::goal;
  } else if (validation > 0 && rule.patience > 0 &&
             status.epochs - status.best_epoch >= rule.patience) {
    status.stop = Stop::patience;
  } else if (!only_evaluates) {
    decision.rolls_back = has_risen;
    decision.updates = !has_risen;
    status.rollbacks += has_risen ? 1 : 0;
    ++status.epochs;
  }
  return decision;
}

template <class T>
struct WeightState {
  T weight;
  T step;
  T last_gradient;
  T velocity;

  ISOKERN_INLINE static WeightState read(const DeviceNetwork<T>& network, int index,
                                         const Decision& decision) {
    return {network.array(decision.rolls_back ? best_weights : current_weights)[index],
            network.array(step_sizes)[index], network.array(last_gradients)[index],
            network.array(velocities)[index]};
  }

  ISOKERN_INLINE WeightState restarted() const {
    return {weight, backend::max(step / 2, backend::least_normal<T>), 0, 0};
  }

  ISOKERN_INLINE WeightState updated(T gradient, const UpdateRule<T>& rule) const {
    const bool keeps_sign =
        ((gradient > 0) & (last_gradient > 0)) | ((gradient < 0) & (last_gradient < 0));
    const T new_step =
        backend::max(backend::min(rule.max_step, step * (keeps_sign ? rule.up : rule.down)),
                     backend::least_normal<T>);
    const T new_velocity = backend::fused_multiply_add(rule.momentum, velocity, gradient);
    const T new_weight = backend::fused_multiply_add(new_step, new_velocity, weight);
    return backend::is_finite(new_weight)
               ? WeightState{new_weight, new_step, gradient, new_velocity}
               : WeightState{weight, new_step, 0, 0}.restarted();
  }

  /// Carries out a decision on this weight, and returns its new value.
  ISOKERN_INLINE T apply(const DeviceNetwork<T>& network, int index, const Decision& decision,
                         T gradient, const UpdateRule<T>& rule) const {
    if (decision.saves_best) network.array(best_weights)[index] = weight;
    if (decision.saves_validated)
      network.array(validated_weights)[index] =
          decision.rolls_back ? network.array(current_weights)[index] : weight;
    if (!decision.ends_epoch()) return weight;
    const WeightState next = decision.rolls_back ? restarted() : updated(gradient, rule);
    network.array(current_weights)[index] = next.weight;
    network.array(step_sizes)[index] = next.step;
    network.array(last_gradients)[index] = next.last_gradient;
    network.array(velocities)[index] = next.velocity;
    return next.weight;
  }
};

/// Sums the errors of a team's threads in a fixed order.
template <class Space>
struct ErrorSums {
  using Team = backend::Team<Space>;
  static constexpr int warp = backend::Tuning<Space>::warp_size;
  SquaredErrors of_warp[Team::size / warp];

  /// The whole team must call. It ends in a barrier, and another must come before the next call.
  ISOKERN_INLINE void gather(const Team& team, const SquaredErrors& own) {
    const SquaredErrors sums{backend::warp_sum<warp>(team, own.training),
                             backend::warp_sum<warp>(team, own.validation)};
    if (team.rank() % warp == 0) of_warp[team.rank() / warp] = sums;
    team.barrier();
  }

  ISOKERN_INLINE SquaredErrors total() const {
    SquaredErrors all;
    ISOKERN_UNROLL
    for (const SquaredErrors& part : of_warp)
      all = {all.training + part.training, all.validation + part.validation};
    return all;
  }
};

}  // namespace isokern::detail::network
