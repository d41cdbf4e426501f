// What the library and the model files must agree on. This needs no Kokkos.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "isokern/model.hpp"
#include "isokern/text.hpp"

namespace isokern::detail::network {

/// Neurons that a thread works on at once. Rows of weights are padded with zeros to a multiple.
inline constexpr int neuron_block = 4;

struct TopologyFault {
  std::string member;
  std::string found;
  std::string expected;
};

inline double padded_weights_in(const std::vector<int>& widths) {
  double weights = 0;
  for (std::size_t l = 1; l < widths.size(); ++l)
    weights += (widths[l - 1] + 1.0) * (widths[l] + neuron_block);
  return weights;
}

inline std::optional<TopologyFault> fault_of(const Encoding& encoding, int inputs) {
  using std::to_string;
  constexpr int limit = 1 << 24;
  if (encoding == Encoding()) return std::nullopt;
  if (encoding.columns < 1 || encoding.columns > limit)
    return TopologyFault{"encoding.columns", "is " + to_string(encoding.columns), "1 to 2^24"};
  if (encoding.inputs() != inputs) {
    return TopologyFault{"encoding", "gives " + to_string(encoding.inputs()) + " inputs",
                         to_string(inputs) + ", the first of the widths"};
  }
  const auto is_column = [&](int column) { return column >= 0 && column < encoding.columns; };
  for (const Embedding& embedding : encoding.embeddings) {
    if (is_column(embedding.column) && embedding.categories >= 1 && embedding.categories <= limit)
      continue;
    return TopologyFault{"encoding.embeddings",
                         "holds one of column " + to_string(embedding.column),
                         "a column of the table, with 1 to 2^24 categories"};
  }
  for (const Feature& feature : encoding.features) {
    if (is_column(feature.column) && std::isfinite(feature.high - feature.low + feature.mean) &&
        feature.kind >= Feature::Kind::squashed && feature.kind <= Feature::Kind::missing &&
        (feature.kind != Feature::Kind::ramp || feature.low < feature.high))
      continue;
    return TopologyFault{"encoding.features", "holds one of column " + to_string(feature.column),
                         "a column of the table, a kind, finite values, and ramps that rise"};
  }
  return std::nullopt;
}

inline std::optional<TopologyFault> fault_of(const Topology& topology) {
  using std::to_string;
  constexpr int width_limit = 1 << 24;
  constexpr double weight_limit = 0x1p29;
  const std::vector<int>& widths = topology.widths;
  if (widths.size() < 2) {
    return TopologyFault{"widths", "has " + to_string(widths.size()) + " entries",
                         "the inputs, any hidden layers and the outputs"};
  }
  for (const std::vector<int>* given : {&widths, &topology.space_hidden}) {
    for (const int width : *given) {
      if (width >= 1 && width <= width_limit) continue;
      return TopologyFault{given == &widths ? "widths" : "space_hidden",
                           "holds " + to_string(width), "widths from 1 to 2^24"};
    }
  }
  const auto layers = static_cast<int>(widths.size()) - 1;
  std::set<int> gated;
  for (const int layer : topology.gated) {
    if (layer >= 1 && layer <= layers && gated.insert(layer).second) continue;
    return TopologyFault{"gated", "holds " + to_string(layer),
                         "layers from 1 to " + to_string(layers) + ", each once"};
  }
  if (gated.empty() && !topology.space_hidden.empty())
    return TopologyFault{"space_hidden", "is not empty", "none, since no layer is gated"};
  if (auto fault = fault_of(topology.encoding, widths[0])) return fault;
  const double embedded =
      Embedding::width * static_cast<double>(topology.encoding.embedded_categories());
  // Within the limit, the count of gates cannot overflow.
  double weights = padded_weights_in(widths) + embedded;
  if (weights <= weight_limit && !gated.empty())
    weights += padded_weights_in(topology.space_widths()) + embedded;
  if (weights <= weight_limit) return std::nullopt;
  return TopologyFault{"widths", "gives " + to_text(weights) + " weights or more", "at most 2^29"};
}

/// Calls visit(name, values, size, columns) for each array of weights, with the size that it should
/// have. `weights` must have as many layers as the topology.
template <class Given, class Visit>
void for_each_array(const Topology& topology, bool has_missing, Given& weights,
                    const Visit& visit) {
  const auto visit_chain = [&](const std::string& name, const std::vector<int>& widths,
                               auto& chain) {
    for (std::size_t l = 1; l < widths.size(); ++l) {
      const std::size_t columns = widths[l - 1] + std::size_t{1};
      visit(name + std::to_string(l), chain.layers[l - 1], widths[l] * columns, columns);
    }
    const std::size_t chains = widths.empty() ? 0 : 1;
    visit(name + "missing", chain.missing, has_missing ? chains * 2 * topology.widths[0] : 0, 2);
    visit(name + "factors", chain.factors, chains * topology.encoding.features.size(), 1);
    visit(name + "embeddings", chain.embeddings,
          chains * Embedding::width * topology.encoding.embedded_categories(), Embedding::width);
  };
  visit_chain("main.", topology.widths, weights.main);
  visit_chain("space.", topology.space_widths(), weights.space);
}

/// As many layers as the topology has, all empty.
template <class T>
Weights<T> empty_weights(const Topology& topology) {
  Weights<T> weights;
  weights.main.layers.resize(topology.widths.size() - 1);
  weights.space.layers.resize(std::max<std::size_t>(topology.space_widths().size(), 1) - 1);
  return weights;
}

/// How the weights fail to fit a sound topology, if they do.
template <class T>
std::optional<TopologyFault> misfit_of(const Weights<T>& weights, const Topology& topology,
                                       bool has_missing) {
  using std::to_string;
  const Weights<T> empty = empty_weights<T>(topology);
  for (const bool is_main : {true, false}) {
    const std::size_t given = (is_main ? weights.main : weights.space).layers.size();
    const std::size_t wanted = (is_main ? empty.main : empty.space).layers.size();
    if (given == wanted) continue;
    return TopologyFault{is_main ? "main" : "space", "has " + to_string(given) + " layers",
                         to_string(wanted)};
  }
  std::optional<TopologyFault> fault;
  for_each_array(topology, has_missing, weights,
                 [&](const std::string& name, const auto& values, std::size_t size, std::size_t) {
                   if (!fault && values.size() != size)
                     fault = {name, "has " + to_string(values.size()) + " values", to_string(size)};
                 });
  return fault;
}

/// The arrays of a TrainState, in the order in which they lie on the device and in a file.
template <class State>
auto arrays_of(State& state) {
  return std::array{&state.current, &state.best,      &state.validated,
                    &state.steps,   &state.gradients, &state.velocities};
}

}  // namespace isokern::detail::network
