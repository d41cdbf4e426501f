// What the library and the model files must agree on. This needs no Kokkos.
#pragma once

#include <array>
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
  // Within the limit, the count of gates cannot overflow.
  double weights = padded_weights_in(widths);
  if (weights <= weight_limit) weights += padded_weights_in(topology.space_widths());
  if (weights <= weight_limit) return std::nullopt;
  return TopologyFault{"widths", "gives " + to_text(weights) + " weights or more", "at most 2^29"};
}

/// The arrays of a TrainState, in the order in which they lie on the device and in a file.
template <class State>
auto arrays_of(State& state) {
  return std::array{&state.current, &state.best,      &state.validated,
                    &state.steps,   &state.gradients, &state.velocities};
}

}  // namespace isokern::detail::network
