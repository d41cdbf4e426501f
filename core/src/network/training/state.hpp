// A network's weights and status on the device, and what is decided about them in each epoch.
#pragma once

#include <cstdint>

#include "core/src/network/formulas.hpp"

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

struct Decision {
  bool saves_best = false;
  bool saves_validated = false;
  bool rolls_back = false;
  bool updates = false;
  EpochErrors errors{};

  ISOKERN_INLINE bool ends_epoch() const { return rolls_back || updates; }
};

template <class T>
struct NetworkState {
  T* state;
  int weight_count;
  TrainStatus* status;
  /// For the epochs since the host last looked. Each has the errors of all networks side by side.
  EpochErrors* history;
  int history_step;

  ISOKERN_INLINE void note(std::int64_t slot, const EpochErrors& errors) const {
    history[slot * history_step] = errors;
  }
  ISOKERN_INLINE T* array(StateArray which) const {
    return backend::on_device(state) + std::int64_t{which} * weight_count;
  }

  ISOKERN_INLINE WeightState<T> read(int index, const Decision& decision) const {
    return {array(decision.rolls_back ? best_weights : current_weights)[index],
            array(step_sizes)[index], array(last_gradients)[index], array(velocities)[index]};
  }

  /// Carries out a decision on one weight by adaptive steps, and returns its new value.
  ISOKERN_INLINE T apply(int index, const WeightState<T>& old, const Decision& decision, T gradient,
                         const UpdateRule<T>& rule) const {
    if (decision.saves_best) array(best_weights)[index] = old.weight;
    if (decision.saves_validated)
      array(validated_weights)[index] =
          decision.rolls_back ? array(current_weights)[index] : old.weight;
    if (!decision.ends_epoch()) return old.weight;
    const WeightState<T> next = decision.rolls_back ? AdaptiveSteps::restarted(old.weight, old.step)
                                                    : AdaptiveSteps::updated(old, gradient, rule);
    array(current_weights)[index] = next.weight;
    array(step_sizes)[index] = next.step;
    array(last_gradients)[index] = next.last_gradient;
    array(velocities)[index] = next.velocity;
    return next.weight;
  }
};

/// Notes the errors in the status, and whether the network should stop.
template <class T>
ISOKERN_INLINE Decision take_note(TrainStatus& status, const EpochErrors& errors, bool is_validated,
                                  const UpdateRule<T>& rule) {
  Decision decision;
  decision.errors = errors;
  decision.saves_best = errors.training < status.error;
  decision.saves_validated = errors.validation < status.validation_error;
  if (decision.saves_best) status.error = errors.training;
  if (decision.saves_validated) {
    status.validation_error = errors.validation;
    status.best_epoch = status.epochs;
  }
  status.latest_error = errors.training;
  if (errors.training <= status.goal) {
    status.stop = Stop::goal;
  } else if (is_validated && rule.patience > 0 &&
             status.epochs - status.best_epoch >= rule.patience) {
    status.stop = Stop::patience;
  } else if (rule.schedule_epochs > 0 && status.epochs >= rule.schedule_epochs) {
    status.stop = Stop::finished;
  }
  return decision;
}

/// Decides between a full batch's forward pass and its update. With `only_evaluates` no epoch
/// passes, and a later one is evaluated just as if this had not been called; so stopping and going
/// on changes no bit.
template <class T>
ISOKERN_INLINE Decision decide_on_update(TrainStatus& status, const EpochErrors& errors,
                                         bool is_validated, const UpdateRule<T>& rule,
                                         bool only_evaluates) {
  constexpr double tolerated_rise = 1.001;
  const double error = errors.training;
  const bool has_risen = rule.robust && !(error < tolerated_rise * status.error);
  if (status.epochs == 0) status.first_error = error;
  Decision decision = take_note(status, errors, is_validated, rule);
  status.has_diverged =
      !(error <= status.first_error) && !(rule.robust && status.error < status.first_error);
  if (status.stop != Stop::not_yet || only_evaluates) return decision;
  decision.rolls_back = has_risen;
  decision.updates = !has_risen;
  status.rollbacks += has_risen ? 1 : 0;
  ++status.epochs;
  return decision;
}

/// Decides after an epoch of batches. Their errors are noisy, so only a great rise is divergence.
/// `first_error` is that of the very first batch.
template <class T>
ISOKERN_INLINE Decision decide_after_batches(TrainStatus& status, const EpochErrors& errors,
                                             bool is_validated, const UpdateRule<T>& rule) {
  constexpr double tolerated_rise = 3;
  ++status.epochs;
  status.has_diverged = !(errors.training <= tolerated_rise * status.first_error);
  return take_note(status, errors, is_validated, rule);
}

}  // namespace isokern::detail::network
