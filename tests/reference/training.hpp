// Multiple Back-Propagation, a sample at a time. It shares only the plain data types of a model.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "isokern/model.hpp"
#include "tests/reference/grid.hpp"

namespace reference {

using Values = std::vector<double>;
using Chain = isokern::ChainWeights<double>;
using Weights = isokern::Weights<double>;

/// Every weight, in one order.
template <class T>
std::vector<T*> places_of(isokern::Weights<T>& weights) {
  std::vector<T*> places;
  for (auto* chain : {&weights.main, &weights.space}) {
    for (auto& layer : chain->layers) {
      for (T& weight : layer) places.push_back(&weight);
    }
    for (auto* array : {&chain->missing, &chain->factors, &chain->embeddings}) {
      for (T& weight : *array) places.push_back(&weight);
    }
  }
  return places;
}

template <class T>
Values flat(isokern::Weights<T> weights) {
  Values values;
  for (const T* weight : places_of(weights)) values.push_back(*weight);
  return values;
}

template <class T>
Weights widened(const isokern::Weights<T>& weights) {
  const auto wide = [](const std::vector<T>& values) {
    return Values(values.begin(), values.end());
  };
  const auto chain = [&](const isokern::ChainWeights<T>& given) {
    Chain result{{}, wide(given.missing), wide(given.factors), wide(given.embeddings)};
    for (const auto& layer : given.layers) result.layers.push_back(wide(layer));
    return result;
  };
  return {chain(weights.main), chain(weights.space)};
}

/// One sample's way through the main network or the space network.
struct Pass {
  Values inputs;
  /// For the inputs and each layer. The gates of an ungated layer are 1.
  std::vector<Values> outputs, activations{{}}, gates{{}};

  Pass(const Chain& chain, Values given, const std::vector<bool>& may_be_missing,
       const std::vector<int>& gated, const Values& all_gates)
      : inputs(std::move(given)), outputs{inputs} {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (may_be_missing[i])
        outputs[0][i] =
            std::isnan(inputs[i])
                ? 0
                : std::tanh(chain.missing[2 * i] + chain.missing[2 * i + 1] * inputs[i]);
    }
    auto gate = all_gates.begin();
    for (const Values& layer : chain.layers) {
      const Values below = outputs.back();
      const bool is_gated = std::count(gated.begin(), gated.end(), outputs.size()) > 0;
      for (auto* rows : {&outputs, &activations, &gates}) rows->emplace_back();
      for (auto weight = layer.begin(); weight != layer.end();) {
        double sum = *weight++;
        for (const double value : below) sum += *weight++ * value;
        activations.back().push_back(1 / (1 + std::exp(-sum)));
        gates.back().push_back(is_gated ? *gate++ : 1);
        outputs.back().push_back(gates.back().back() * activations.back().back());
      }
    }
  }

  /// Adds to the gradient, and returns the errors that reach the gates.
  Values backward(const Chain& chain, Values errors, const std::vector<bool>& may_be_missing,
                  const std::vector<int>& gated, Chain& gradient) const {
    Values at_gates;
    for (std::size_t l = chain.layers.size(); l > 0; --l) {
      const std::size_t width = outputs[l - 1].size();
      Values below(width);
      Values own_gates;
      for (std::size_t j = 0; j < errors.size(); ++j) {
        const double f = activations[l][j];
        const double delta = errors[j] * gates[l][j] * f * (1 - f);
        own_gates.push_back(errors[j] * f);
        gradient.layers[l - 1][j * (width + 1)] += delta;
        for (std::size_t i = 0; i < width; ++i) {
          gradient.layers[l - 1][j * (width + 1) + i + 1] += delta * outputs[l - 1][i];
          below[i] += delta * chain.layers[l - 1][j * (width + 1) + i + 1];
        }
      }
      if (std::count(gated.begin(), gated.end(), l) > 0)
        at_gates.insert(at_gates.begin(), own_gates.begin(), own_gates.end());
      errors = below;
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!may_be_missing[i] || std::isnan(inputs[i])) continue;
      const double delta = errors[i] * (1 - outputs[0][i] * outputs[0][i]);
      gradient.missing[2 * i] += delta;
      gradient.missing[2 * i + 1] += delta * inputs[i];
    }
    return at_gates;
  }
};

struct Evaluation {
  Grid outputs;
  /// The root mean square.
  double error = 0;
  Values gradient;
};

/// Takes data that is already scaled.
inline Evaluation evaluate(const Weights& weights, const std::vector<int>& gated,
                           const Grid& inputs, const Grid& targets) {
  std::vector<bool> may_be_missing(inputs.columns);
  for (std::size_t at = 0; at < inputs.values.size(); ++at) {
    if (std::isnan(inputs.values[at])) may_be_missing[at % inputs.columns] = true;
  }
  Weights gradient = weights;
  for (double* sum : places_of(gradient)) *sum = 0;
  Evaluation result{targets, 0, {}};
  for (std::int64_t p = 0; p < inputs.rows; ++p) {
    const Values sample(inputs.values.begin() + p * inputs.columns,
                        inputs.values.begin() + (p + 1) * inputs.columns);
    const std::vector<bool> for_space =
        gated.empty() ? std::vector<bool>(inputs.columns) : may_be_missing;
    const Pass space(weights.space, sample, for_space, {}, {});
    const Pass main(weights.main, sample, may_be_missing, gated, space.outputs.back());
    Values errors;
    for (std::int64_t j = 0; j < targets.columns; ++j) {
      result.outputs(p, j) = main.outputs.back()[j];
      errors.push_back(targets(p, j) - result.outputs(p, j));
      result.error += errors.back() * errors.back();
    }
    space.backward(weights.space,
                   main.backward(weights.main, errors, may_be_missing, gated, gradient.main),
                   for_space, {}, gradient.space);
  }
  result.error = std::sqrt(result.error / static_cast<double>(targets.values.size()));
  result.gradient = flat(gradient);
  for (double& sum : result.gradient) sum /= static_cast<double>(inputs.rows);
  return result;
}

struct Trained {
  Weights weights;
  Values errors{};
  int rollbacks = 0;
};

inline Trained train(const Weights& start, const std::vector<int>& gated, const Grid& inputs,
                     const Grid& targets, const isokern::TrainOptions& options, int epochs) {
  Trained trained{start};
  const std::vector<double*> weights = places_of(trained.weights);
  Values best = flat(start);
  double best_error = HUGE_VAL;
  Values steps(best.size(), options.step);
  Values last(best.size());
  Values velocity(best.size());
  for (int epoch = 0; epoch < epochs; ++epoch) {
    const Evaluation now = evaluate(trained.weights, gated, inputs, targets);
    trained.errors.push_back(now.error);
    const bool rolls_back = options.robust && !(now.error < 1.001 * best_error);
    if (now.error < best_error) {
      best_error = now.error;
      best = flat(trained.weights);
    }
    trained.rollbacks += rolls_back ? 1 : 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const double g = now.gradient[i];
      steps[i] = rolls_back ? steps[i] / 2
                            : std::min(options.max_step,
                                       steps[i] * (g * last[i] > 0 ? options.up : options.down));
      last[i] = rolls_back ? 0 : g;
      velocity[i] = rolls_back ? 0 : g + options.momentum * velocity[i];
      *weights[i] = rolls_back ? best[i] : *weights[i] + steps[i] * velocity[i];
    }
  }
  return trained;
}

/// Inputs, then the class of each.
inline std::pair<Grid, Grid> two_spirals() {
  Grid inputs(194, 2);
  Grid classes(194, 1);
  for (std::int64_t row = 0; row < inputs.rows; ++row) {
    const double i = std::floor(static_cast<double>(row) / 2);
    const double radius = (row % 2 == 0 ? 6.5 : -6.5) * (104 - i) / 104;
    inputs(row, 0) = radius * std::cos(i * M_PI / 16);
    inputs(row, 1) = radius * std::sin(i * M_PI / 16);
    classes(row, 0) = row % 2 == 0 ? 1 : 0;
  }
  return {inputs, classes};
}

}  // namespace reference
