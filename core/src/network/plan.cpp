#include "core/src/network/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/src/common/random.hpp"
#include "core/src/network/formulas.hpp"

namespace isokern {
namespace detail::network {

void check_topology(const Call& call, const std::string& name, const Topology& topology) {
  if (const auto fault = fault_of(topology))
    call.fail(name + "." + fault->member, fault->found, fault->expected);
  if (!Activations::has(topology.activation))
    call.fail(name + ".activation", "is unknown", "a value of Activation");
  if (!Losses::has(topology.loss)) call.fail(name + ".loss", "is unknown", "a value of Loss");
}

Plan::Plan(Topology topology, bool has_missing, int block)
    : topology_(std::move(topology)), has_missing_(has_missing), block_(block) {
  if (!topology_.gated.empty()) add_chain(topology_.space_widths(), {});
  space_layers_ = layers_.size();
  add_chain(topology_.widths, topology_.gated);
}

void Plan::add_chain(const std::vector<int>& widths, const std::vector<int>& gated) {
  const int input_weights =
      has_missing_ ? 2 * padded(widths[0])
                   : padded(Embedding::width * topology_.encoding.embedded_categories() +
                            static_cast<std::int64_t>(topology_.encoding.features.size()));
  int next_gate = layers_.empty() ? Layer::none : layers_.back().output_row;
  int input_row = Layer::none;
  for (int l = input_weights > 0 ? 0 : 1; l < static_cast<int>(widths.size()); ++l) {
    const int inputs = widths[std::max(l - 1, 0)];
    const int pitch = l == 0 ? 0 : padded(widths[l]);
    Layer layer{inputs,    widths[l], weight_count_, pitch,
                input_row, rows_,     Layer::none,   Layer::none};
    input_row = rows_;
    rows_ += layer.neurons + 1;
    weight_count_ += l == 0 ? input_weights : (inputs + 1) * pitch;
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
void Plan::for_each_weight(Given& weights, const Visit& visit) const {
  std::size_t next = 0;
  for (std::size_t l = 0; l < layers_.size(); ++l) {
    auto& chain = l < space_layers_ ? weights.space : weights.main;
    const Layer& layer = layers_[l];
    if (l == space_layers_) next = 0;
    if (layer.fills_missing()) {
      int place = layer.first_weight;
      for (std::size_t n = 0; n < chain.missing.size(); ++n)
        visit(chain.missing[n], place + n % 2 * padded(layer.inputs) + n / 2);
      for (auto& weight : chain.embeddings) visit(weight, place++);
      for (auto& weight : chain.factors) visit(weight, place++);
      continue;
    }
    auto weight = chain.layers[next++].begin();
    for (int place = layer.first_weight; place < layer.first_weight + layer.neurons; ++place) {
      visit(*weight++, place + layer.inputs * layer.pitch);
      for (int input = 0; input < layer.inputs; ++input)
        visit(*weight++, place + input * layer.pitch);
    }
  }
}

template <class T>
Weights<T> Plan::unpack(const T* packed) const {
  Weights<T> weights = empty_weights<T>(topology_);
  for_each_array(
      topology_, has_missing_, weights,
      [](const auto& /*name*/, auto& values, auto size, auto /*columns*/) { values.resize(size); });
  for_each_weight(weights, [&](T& weight, std::size_t place) { weight = packed[place]; });
  return weights;
}

template <class T>
std::vector<T> Plan::pack(const Call& call, const std::string& name,
                          const Weights<T>& weights) const {
  if (const auto fault = misfit_of(weights, topology_, has_missing_))
    call.fail(name + "." + fault->member, fault->found, fault->expected);
  std::vector<T> packed(weight_count_);
  for_each_weight(weights, [&](T weight, std::size_t place) { packed[place] = weight; });
  for (const T weight : packed) {
    if (!std::isfinite(weight)) call.fail(name, "holds " + to_text(weight), "finite values");
  }
  return packed;
}

bool has_missing(const Topology& topology, const Scaling& scaling) {
  return !topology.is_encoded() &&
         std::any_of(scaling.inputs.begin(), scaling.inputs.end(),
                     [](const ColumnRange& column) { return column.may_be_missing; });
}

Scaling plain_scaling(const Topology& topology) {
  return {std::vector<ColumnRange>(topology.input_columns(), {-1, 1, 0, topology.is_encoded()}),
          std::vector<ColumnRange>(topology.widths.back(), {0, 1})};
}

template <class T>
void add_missing_weights(const Topology& topology, Weights<T>& weights) {
  for (ChainWeights<T>* chain : {&weights.main, &weights.space}) {
    if (chain->layers.empty() || !chain->missing.empty()) continue;
    for (int input = 0; input < topology.widths[0]; ++input)
      chain->missing.insert(chain->missing.end(), {0, 1});
  }
}

template std::vector<float> Plan::pack(const Call&, const std::string&,
                                       const Weights<float>&) const;
template std::vector<double> Plan::pack(const Call&, const std::string&,
                                        const Weights<double>&) const;
template Weights<float> Plan::unpack(const float*) const;
template Weights<double> Plan::unpack(const double*) const;
template void add_missing_weights(const Topology&, Weights<float>&);
template void add_missing_weights(const Topology&, Weights<double>&);

}  // namespace detail::network

template <class T>
Model<T> random_model(const Topology& topology, std::uint64_t seed) {
  // Not through Call, since this needs no Kokkos.
  if (const auto fault = detail::network::fault_of(topology)) {
    throw Error("isokern::random_model", "topology." + fault->member,
                " " + fault->found + "; expected " + fault->expected);
  }
  const bool is_sigmoid =
      topology.activation == Activation::sigmoid && topology.loss == Loss::sigmoid_squared_error;
  std::uint64_t drawn = 0;
  const auto random_chain = [&](const std::vector<int>& widths) {
    ChainWeights<T> chain;
    if (widths.empty()) return chain;
    for (std::size_t l = 1; l < widths.size(); ++l) {
      const T limit = is_sigmoid ? 1 : 1 / std::sqrt(static_cast<T>(widths[l - 1]));
      for (T& weight : chain.layers.emplace_back(std::size_t{1} * widths[l] * (widths[l - 1] + 1)))
        weight = limit * (2 * detail::random_unit(seed, drawn++) - 1);
    }
    chain.factors.assign(topology.encoding.features.size(), 1);
    // So a category that training never sees has no say.
    chain.embeddings.assign(Embedding::width * topology.encoding.embedded_categories(), 0);
    return chain;
  };
  return {topology,
          {random_chain(topology.widths), random_chain(topology.space_widths())},
          detail::network::plain_scaling(topology)};
}

template Model<float> random_model(const Topology&, std::uint64_t);
template Model<double> random_model(const Topology&, std::uint64_t);

}  // namespace isokern
