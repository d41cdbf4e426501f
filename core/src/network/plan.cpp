#include "core/src/network/plan.hpp"

#include <algorithm>
#include <cmath>

#include "backends/kernel.hpp"
#include "core/src/common/random.hpp"

namespace isokern {
namespace detail::network {
namespace {

/// The place of a layer's n-th weight, as users order them, among the packed ones.
int packed_place(const Layer& layer, int n) {
  if (layer.fills_missing()) return layer.first_weight + n;
  const int column = n % (layer.inputs + 1);
  return layer.first_weight + (column == 0 ? layer.inputs : column - 1) * layer.pitch +
         n / (layer.inputs + 1);
}

int weights_in(const Layer& layer) {
  return layer.fills_missing() ? 2 * layer.inputs : layer.neurons * (layer.inputs + 1);
}

}  // namespace

void check_topology(const Call& call, const std::string& name, const Topology& topology) {
  if (const auto fault = fault_of(topology))
    call.fail(name + "." + fault->member, fault->found, fault->expected);
}

Plan::Plan(const Call& call, const std::string& name, const Topology& topology, bool has_missing) {
  check_topology(call, name, topology);
  if (!topology.gated.empty()) add_chain(topology.space_widths(), {}, has_missing);
  space_layers_ = layers_.size();
  add_chain(topology.widths, topology.gated, has_missing);
}

void Plan::add_chain(const std::vector<int>& widths, const std::vector<int>& gated,
                     bool has_missing) {
  int next_gate = layers_.empty() ? Layer::none : layers_.back().output_row;
  int input_row = Layer::none;
  for (int l = has_missing ? 0 : 1; l < static_cast<int>(widths.size()); ++l) {
    const int inputs = widths[std::max(l - 1, 0)];
    const int pitch =
        l == 0 ? 0 : static_cast<int>(backend::divide_up(widths[l], neuron_block)) * neuron_block;
    Layer layer{inputs,    widths[l], weight_count_, pitch,
                input_row, rows_,     Layer::none,   Layer::none};
    input_row = rows_;
    rows_ += layer.neurons + 1;
    weight_count_ +=
        l == 0 ? static_cast<int>(backend::divide_up(std::int64_t{2} * inputs, neuron_block)) *
                     neuron_block
               : (inputs + 1) * pitch;
    if (std::count(gated.begin(), gated.end(), l) > 0) {
      layer.activation_row = rows_;
      layer.gate_row = next_gate;
      rows_ += layer.neurons;
      next_gate += layer.neurons;
    }
    layers_.push_back(layer);
  }
}

template <class Given, class Visit>
void Plan::for_each_layer(Given& weights, const Visit& visit) const {
  std::size_t next = 0;
  for (std::size_t l = 0; l < layers_.size(); ++l) {
    auto& chain = l < space_layers_ ? weights.space : weights.main;
    if (l == space_layers_) next = 0;
    visit(layers_[l], layers_[l].fills_missing() ? chain.missing : chain.layers[next++]);
  }
}

template <class T>
Weights<T> Plan::unpack(const T* packed) const {
  Weights<T> weights;
  for (std::size_t l = 0; l < layers_.size(); ++l) {
    if (!layers_[l].fills_missing())
      (l < space_layers_ ? weights.space : weights.main).layers.emplace_back();
  }
  for_each_layer(weights, [&](const Layer& layer, std::vector<T>& values) {
    values.resize(weights_in(layer));
    for (int n = 0; n < weights_in(layer); ++n) values[n] = packed[packed_place(layer, n)];
  });
  return weights;
}

template <class T>
std::vector<T> Plan::pack(const Call& call, const std::string& name,
                          const Weights<T>& weights) const {
  std::vector<T> packed(weight_count_);
  const Weights<T> expected = unpack(packed.data());
  const auto check_chain = [&](const std::string& member, const ChainWeights<T>& given,
                               const ChainWeights<T>& wanted) {
    const auto sizes_of = [](const ChainWeights<T>& chain) {
      std::vector<std::int64_t> sizes;
      for (const auto& layer : chain.layers)
        sizes.push_back(static_cast<std::int64_t>(layer.size()));
      return "layers of " + position_text(sizes) + " values and " +
             std::to_string(chain.missing.size()) + " for missing inputs";
    };
    if (sizes_of(given) != sizes_of(wanted))
      call.fail(name + member, "has " + sizes_of(given), sizes_of(wanted));
  };
  check_chain(".main", weights.main, expected.main);
  check_chain(".space", weights.space, expected.space);
  for_each_layer(weights, [&](const Layer& layer, const std::vector<T>& values) {
    for (int n = 0; n < weights_in(layer); ++n) {
      if (!std::isfinite(values[n]))
        call.fail(name, "holds " + to_text(values[n]), "finite values");
      packed[packed_place(layer, n)] = values[n];
    }
  });
  return packed;
}

bool has_missing(const Scaling& scaling) {
  return std::any_of(scaling.inputs.begin(), scaling.inputs.end(),
                     [](const ColumnRange& column) { return column.may_be_missing; });
}

template <class T>
void add_missing_weights(Model<T>& model) {
  for (ChainWeights<T>* chain : {&model.weights.main, &model.weights.space}) {
    if (chain->layers.empty() || !chain->missing.empty()) continue;
    for (int input = 0; input < model.topology.widths[0]; ++input)
      chain->missing.insert(chain->missing.end(), {0, 1});
  }
}

template std::vector<float> Plan::pack(const Call&, const std::string&,
                                       const Weights<float>&) const;
template std::vector<double> Plan::pack(const Call&, const std::string&,
                                        const Weights<double>&) const;
template Weights<float> Plan::unpack(const float*) const;
template Weights<double> Plan::unpack(const double*) const;
template void add_missing_weights(Model<float>&);
template void add_missing_weights(Model<double>&);

}  // namespace detail::network

template <class T>
Model<T> random_model(const Topology& topology, std::uint64_t seed) {
  // Not through Call, since this needs no Kokkos.
  if (const auto fault = detail::network::fault_of(topology)) {
    throw Error("isokern::random_model", "topology." + fault->member,
                " " + fault->found + "; expected " + fault->expected);
  }
  std::uint64_t drawn = 0;
  const auto random_chain = [&](const std::vector<int>& widths) {
    ChainWeights<T> chain;
    for (std::size_t l = 1; l < widths.size(); ++l) {
      for (T& weight : chain.layers.emplace_back(std::size_t{1} * widths[l] * (widths[l - 1] + 1)))
        weight = 2 * detail::random_unit(seed, drawn++) - 1;
    }
    return chain;
  };
  return {topology,
          {random_chain(topology.widths), random_chain(topology.space_widths())},
          {std::vector<ColumnRange>(topology.widths.front()),
           std::vector<ColumnRange>(topology.widths.back(), {0, 1})}};
}

template Model<float> random_model(const Topology&, std::uint64_t);
template Model<double> random_model(const Topology&, std::uint64_t);

}  // namespace isokern
