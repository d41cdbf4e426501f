// Any network's outputs and loss, a row at a time, and AdamW. Gradients are central differences.
#pragma once

#include <cmath>
#include <vector>

#include "tests/reference/training.hpp"

namespace reference {

inline double activated(isokern::Activation activation, double x) {
  switch (activation) {
    case isokern::Activation::sigmoid:
      return 1 / (1 + std::exp(-x));
    case isokern::Activation::tanh:
      return std::tanh(x);
    case isokern::Activation::relu:
      return std::max(x, 0.0);
    case isokern::Activation::silu:
      return x / (1 + std::exp(-x));
    default:
      return x;
  }
}

inline Values encoded(const isokern::Encoding& encoding, const Chain& chain, const Values& row) {
  using Kind = isokern::Feature::Kind;
  if (encoding.columns == 0) return row;
  Values inputs;
  std::size_t first = 0;
  for (const auto& [column, categories] : encoding.embeddings) {
    const double x = row[column];
    const bool is_known = x >= 0 && x < categories && x == std::floor(x);
    for (int n = 0; n < 16; ++n)
      inputs.push_back(is_known ? chain.embeddings[(first + std::lround(x)) * 16 + n] : 0);
    first += categories;
  }
  for (std::size_t n = 0; n < encoding.features.size(); ++n) {
    const auto& [kind, column, low, high, mean] = encoding.features[n];
    const double x = std::isnan(row[column]) ? 0 : row[column];
    const double value = kind == Kind::squashed ? x / std::sqrt(1 + x * x / 9)
                         : kind == Kind::ramp
                             ? std::clamp((x - low) / (double{high} - low), 0.0, 1.0)
                         : kind == Kind::category ? static_cast<double>(row[column] == low)
                                                  : static_cast<double>(std::isnan(row[column]));
    inputs.push_back(chain.factors[n] * (value - mean));
  }
  return inputs;
}

/// For cross-entropy, the probabilities. Inputs may be missing only in an encoding.
inline Values outputs_of(const isokern::Topology& topology, const Weights& weights,
                         const Values& row) {
  using isokern::Activation;
  const auto through = [](const Values& layer, const Values& below, Activation activation) {
    Values above;
    for (auto weight = layer.begin(); weight != layer.end();) {
      double sum = *weight++;
      for (const double value : below) sum += *weight++ * value;
      above.push_back(activated(activation, sum));
    }
    return above;
  };
  Values gates = topology.gated.empty() ? row : encoded(topology.encoding, weights.space, row);
  for (const Values& layer : weights.space.layers)
    gates = through(layer, gates, Activation::sigmoid);
  auto gate = gates.begin();
  const Activation last = topology.loss == isokern::Loss::sigmoid_squared_error
                              ? Activation::sigmoid
                              : Activation::linear;
  Values values = encoded(topology.encoding, weights.main, row);
  const auto& layers = weights.main.layers;
  for (std::size_t l = 1; l <= layers.size(); ++l) {
    values = through(layers[l - 1], values, l < layers.size() ? topology.activation : last);
    if (std::count(topology.gated.begin(), topology.gated.end(), l) == 0) continue;
    for (double& value : values) value *= *gate++;
  }
  if (topology.loss != isokern::Loss::cross_entropy) return values;
  double sum = 0;
  for (double& value : values) sum += value = std::exp(value);
  for (double& value : values) value /= sum;
  return values;
}

inline Values outputs_of(const isokern::Topology& topology, const Weights& weights,
                         const Grid& inputs) {
  Values all;
  for (auto row = inputs.values.begin(); row != inputs.values.end(); row += inputs.columns) {
    const Values own = outputs_of(topology, weights, Values(row, row + inputs.columns));
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

/// The mean over the rows of the cross-entropy, or of half the sum of squared errors.
inline double energy_of(const isokern::Topology& topology, const Weights& weights,
                        const Grid& inputs, const Grid& targets, const Values& row_weights = {}) {
  const Values outputs = outputs_of(topology, weights, inputs);
  const int width = topology.widths.back();
  double sum = 0;
  double total = 0;
  for (std::int64_t row = 0; row < inputs.rows; ++row) {
    const double weight = row_weights.empty() ? 1 : row_weights[row];
    total += weight;
    if (topology.loss == isokern::Loss::cross_entropy) {
      sum -= weight * std::log(outputs[row * width + std::lround(targets(row, 0))]);
      continue;
    }
    for (int j = 0; j < width; ++j)
      sum += weight * std::pow(outputs[row * width + j] - targets(row, j), 2) / 2;
  }
  return sum / total;
}

/// The way downhill.
template <class Energy>
Values central_differences(Weights weights, const Energy& energy) {
  constexpr double shift = 1e-6;
  Values slopes;
  for (double* weight : places_of(weights)) {
    const double given = *weight;
    *weight = given - shift;
    const double before = energy(weights);
    *weight = given + shift;
    slopes.push_back((before - energy(weights)) / (2 * shift));
    *weight = given;
  }
  return slopes;
}

/// Full batches, for a whole schedule.
template <class Energy>
Weights adamw(const isokern::NetworkSetup& network, Weights weights, int updates,
              const Energy& energy) {
  enum class Kind { plain, bias, factor };
  std::vector<Kind> kinds;
  const auto add_kinds = [&](const Chain& chain, const std::vector<int>& widths) {
    for (std::size_t l = 0; l < chain.layers.size(); ++l) {
      for (std::size_t n = 0; n < chain.layers[l].size(); ++n)
        kinds.push_back(n % (widths[l] + 1) == 0 ? Kind::bias : Kind::plain);
    }
    kinds.insert(kinds.end(), chain.factors.size(), Kind::factor);
    kinds.insert(kinds.end(), chain.embeddings.size(), Kind::plain);
  };
  add_kinds(weights.main, network.topology.widths);
  add_kinds(weights.space, network.topology.space_widths());
  const std::vector<double*> places = places_of(weights);
  Values means(places.size());
  Values squares(places.size());
  for (int t = 1; t <= updates; ++t) {
    const double along = (t - 0.5) / updates;
    const double share =
        along < 0.05 ? along / 0.05 : (1 + std::cos(M_PI * (along - 0.05) / 0.95)) / 2;
    const Values gradient = central_differences(weights, energy);
    for (std::size_t i = 0; i < places.size(); ++i) {
      means[i] = 0.9 * means[i] + 0.1 * gradient[i];
      squares[i] = 0.95 * squares[i] + 0.05 * gradient[i] * gradient[i];
      const double rate = network.rate * share * (kinds[i] == Kind::factor ? 20 : 1);
      double& weight = *places[i];
      if (kinds[i] == Kind::plain) weight *= 1 - rate * network.decay;
      weight += rate * means[i] / (1 - std::pow(0.9, t)) /
                (std::sqrt(squares[i] / (1 - std::pow(0.95, t))) + 1e-8);
      if (kinds[i] == Kind::factor)
        weight = std::copysign(std::max(std::abs(weight) - 0.1 * rate, 0.0), weight);
    }
  }
  return weights;
}

}  // namespace reference
