#include "isokern/network.hpp"

#include "perf/bench.hpp"
#include "perf/data.hpp"
#include "tests/reference/network.hpp"

namespace isokern::perf {
namespace {

constexpr std::int64_t samples = scaled(1 << 20);
constexpr std::int64_t layer_inputs = 256;
constexpr std::int64_t neurons = 10;
constexpr std::int64_t checked_samples = 300;

/// The last rows of a matrix, as the oracle takes them.
template <class Layout>
reference::Grid last_rows(const Floats& matrix, std::int64_t columns,
                          std::int64_t count = checked_samples) {
  const auto rows = static_cast<std::int64_t>(matrix.size()) / columns;
  reference::Grid grid(count, columns);
  constexpr bool by_rows = std::is_same_v<Layout, Kokkos::LayoutRight>;
  for (std::int64_t run = 0; run < (by_rows ? count : columns); ++run) {
    const std::vector<float> values = by_rows
                                          ? matrix.to_host((rows - count + run) * columns, columns)
                                          : matrix.to_host((run + 1) * rows - count, count);
    for (std::size_t i = 0; i < values.size(); ++i)
      (by_rows ? grid(run, i) : grid(i, run)) = values[i];
  }
  return grid;
}

bool agree(const reference::Grid& found, const reference::Grid& exact) {
  return std::equal(found.values.begin(), found.values.end(), exact.values.begin(),
                    [](double a, double b) { return std::abs(a - b) <= 1e-5; });
}

double plain_squared_error(const Floats& targets, const Floats& outputs) {
  const float* target = targets.data();
  const float* output = outputs.data();
  return sum_of(
      samples * neurons,
      KOKKOS_LAMBDA(std::int64_t i) { return (target[i] - output[i]) * (target[i] - output[i]); });
}

template <class Layout>
void output_layer_case(Bench& bench, const std::string& name) {
  Floats data(0);
  Floats weights(0);
  enum Role { targets, gates, outputs, gradient, gate_gradient, roles };
  std::vector<Floats> per_neuron;
  double squared_error = 0;
  const auto prepare = [&] {
    data = random_floats(samples * layer_inputs, 1, -1, 1);
    weights = random_floats(neurons * (layer_inputs + 1), 2, -0.2F, 0.2F);
    for (int role = 0; role < roles; ++role)
      per_neuron.push_back(random_floats(samples * neurons, 3 + role));
  };
  const auto run = [&] {
    const auto of = [&](Role role) {
      return per_neuron[role].template matrix<Layout>(samples, neurons);
    };
    squared_error = output_layer(ExecutionSpace(), data.matrix<Layout>(samples, layer_inputs),
                                 weights.matrix<Layout>(neurons, layer_inputs + 1), of(targets),
                                 of(gates), of(outputs), of(gradient), of(gate_gradient));
  };
  const auto check = [&] {
    const auto of = [&](Role role) { return last_rows<Layout>(per_neuron[role], neurons); };
    const reference::Layer exact = reference::output_layer(
        last_rows<Layout>(data, layer_inputs),
        last_rows<Layout>(weights, layer_inputs + 1, neurons), of(targets), of(gates));
    return agree(of(outputs), exact.outputs) && agree(of(gradient), exact.gradient) &&
           agree(of(gate_gradient), exact.gate_gradient) &&
           sums_agree(squared_error, plain_squared_error(per_neuron[targets], per_neuron[outputs]));
  };
  bench.run({name, Traffic::read, sizeof(float) * samples * (layer_inputs + roles * neurons),
             prepare, run, check});
}

}  // namespace

void run_network_cases(Bench& bench) {
  output_layer_case<Kokkos::LayoutRight>(bench, "network.output_layer/right");
  output_layer_case<Kokkos::LayoutLeft>(bench, "network.output_layer/left");
}

}  // namespace isokern::perf
