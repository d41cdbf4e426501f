#include "isokern/network.hpp"
#include "tests/reference/network.hpp"
#include "tests/support/data.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

using reference::Grid;

struct Problem {
  Grid inputs;
  Grid weights;
  Grid targets;
  Grid gates;
  bool is_gated = true;

  reference::Layer exact() const {
    return reference::output_layer(inputs, weights, targets,
                                   is_gated ? gates : Grid(gates.rows, gates.columns, 1));
  }
};

Problem random_problem(Random& random, int64_t samples, int64_t inputs, int64_t neurons) {
  const double spread = 3 / std::sqrt(static_cast<double>(inputs + 1));
  return {random.grid(samples, inputs, -1, 1), random.grid(neurons, inputs + 1, -spread, spread),
          random.grid(samples, neurons, 0, 1), random.grid(samples, neurons, 0, 1),
          random.below(3) > 0};
}

template <class T, class Space = ExecutionSpace>
struct LayerRun {
  Placed<T, Space> outputs;
  Placed<T, Space> gradient;
  Placed<T, Space> gate_gradient;
  double squared_error;

  explicit LayerRun(const Problem& problem, const Placement& of_inputs = right,
                    const Placement& of_rest = right)
      : outputs(problem.targets, of_rest),
        gradient(problem.targets, of_inputs),
        gate_gradient(problem.targets, of_rest) {
    const Placed<T, Space> inputs(problem.inputs, of_inputs);
    const Placed<T, Space> weights(problem.weights, of_rest);
    const Placed<T, Space> targets(problem.targets, of_rest);
    const Placed<T, Space> gates(problem.gates, of_inputs);
    squared_error =
        problem.is_gated
            ? isokern::output_layer(Space(), inputs.matrix(), weights.matrix(), targets.matrix(),
                                    gates.matrix(), outputs.matrix(), gradient.matrix(),
                                    gate_gradient.matrix())
            : isokern::output_layer(Space(), inputs.matrix(), weights.matrix(), targets.matrix(),
                                    outputs.matrix(), gradient.matrix());
  }

  void check(const reference::Layer& exact, bool is_gated) const {
    const double bound = by_type<T>(1e-5, 1e-12);
    CHECK_THAT(outputs.matrix(),
               IsCloseTo(Placed<T>(exact.outputs).matrix(), Tolerance::absolute(bound)));
    CHECK_THAT(gradient.matrix(),
               IsCloseTo(Placed<T>(exact.gradient).matrix(), Tolerance::absolute(bound)));
    if (is_gated)
      CHECK_THAT(gate_gradient.matrix(),
                 IsCloseTo(Placed<T>(exact.gate_gradient).matrix(), Tolerance::absolute(bound)));
    CHECK_THAT(squared_error,
               WithinRel(exact.squared_error, bound) || WithinAbs(exact.squared_error, bound));
  }

  template <class Other>
  bool is_identical_to(const Other& other) const {
    return identical(outputs.values(), other.outputs.values()) &&
           identical(gradient.values(), other.gradient.values()) &&
           identical(gate_gradient.values(), other.gate_gradient.values()) &&
           squared_error == other.squared_error;
  }
};

TEMPLATE_TEST_CASE("one gated neuron gives the specification's numbers", "[network]", float,
                   double) {
  Grid weights(1, 2);
  weights.values = {0.1, 0.4};
  const LayerRun<TestType> run({Grid(1, 1, 0.5), weights, Grid(1, 1, 1), Grid(1, 1, 0.524979187)});
  const double margin = by_type<TestType>(1e-7, 1e-9);
  CHECK_THAT(run.outputs.values()[0], WithinAbs(0.301570366, margin));
  CHECK_THAT(run.gradient.values()[0], WithinAbs(0.089633334, margin));
  CHECK_THAT(run.gate_gradient.values()[0], WithinAbs(0.100051582, margin));
  CHECK_THAT(run.squared_error, WithinAbs(std::pow(1 - 0.301570366, 2), 2 * margin));
}

TEMPLATE_TEST_CASE("the output layer matches the oracle and Serial, and repeats", "[network]",
                   float, double) {
  Random random(12);
  const auto check = [&](int64_t samples, int64_t inputs, int64_t neurons,
                         const Placement& of_inputs) {
    const Problem problem = random_problem(random, samples, inputs, neurons);
    const Placement& of_rest = random.pick(placements);
    CAPTURE(samples, inputs, neurons, problem.is_gated, of_inputs.name, of_rest.name);
    const reference::Layer exact = problem.exact();
    const LayerRun<TestType> run(problem, of_inputs, of_rest);
    const LayerRun<TestType, ReferenceSpace> serial(problem, of_inputs, of_rest);
    run.check(exact, problem.is_gated);
    serial.check(exact, problem.is_gated);
    CHECK((has_serial_bits ? run.is_identical_to(serial)
                           : run.is_identical_to(LayerRun<TestType>(problem, of_inputs, of_rest))));
  };
  for (const int64_t size : awkward_sizes()) {
    for (const Placement& placement : {right, left, random.pick(placements)}) {
      check(size, 1 + random.below(20), 1 + random.below(14), placement);
      if (size < 3000) check(4 * (1 + random.below(12)), size, 1 + random.below(14), placement);
    }
  }
  for (const int64_t neurons : {0, 1, 11, 12, 13, 24, 25}) {
    for (const Placement& placement : placements) check(600, 260, neurons, placement);
  }
  // Enough for a GPU's teams to take several tiles each.
  for (const Placement& placement : {right, left}) check(150'000, 4, 2, placement);
}

TEMPLATE_TEST_CASE("the sigmoid saturates without NaN", "[network]", float, double) {
  Grid biases(4, 1);
  biases.values = {-89, 89, -1662.7, 3212.5};
  Grid limits(1, 4);
  limits.values = {0, 1, 0, 1};
  const LayerRun<TestType> run({Grid(1, 0), biases, Grid(1, 4, 0.5), Grid(1, 4, 1), false});
  CHECK_THAT(run.outputs.matrix(),
             IsCloseTo(Placed<TestType>(limits).matrix(), Tolerance::absolute(1e-38)));
  CHECK_THAT(run.gradient.matrix(),
             IsCloseTo(Placed<TestType>(Grid(1, 4)).matrix(), Tolerance::absolute(1e-38)));
}

TEST_CASE("the output layer refuses wrong shapes and overlaps", "[network]") {
  Random random(13);
  Problem problem = random_problem(random, 5, 4, 3);
  problem.is_gated = true;
  problem.gates = Grid(5, 2);
  CHECK_THAT(error_of([&] { LayerRun<float>{problem}; }),
             has("gates has shape 5 x 2; expected 5 x 3"));
  problem.weights = Grid(3, 4);
  CHECK(error_of([&] { LayerRun<float>{problem}; }) ==
        "isokern::output_layer: weights has shape 3 x 4; expected 3 x 5 (a bias, then a weight for "
        "each input)");

  const Placed<float> inputs(Grid(5, 2));
  const Placed<float> weights(Grid(3, 3));
  const Placed<float> targets(Grid(5, 3));
  const Placed<float> results(Grid(5, 3, 9));
  CHECK_THAT(error_of([&] {
               isokern::output_layer(ExecutionSpace(), inputs.matrix(), weights.matrix(),
                                     targets.matrix(), results.matrix(), results.matrix());
             }),
             has("gradient overlaps outputs"));
  CHECK(results.values() == std::vector<float>(15, 9));
}

TEMPLATE_TEST_CASE("the output layer gives the expected results on real digits", "[.][data]", float,
                   double) {
  const Problem problem{golden("layer_inputs"), golden("layer_weights"), golden("layer_targets"),
                        golden("layer_gates")};
  const reference::Layer expected{golden("layer_outputs"), golden("layer_gradient"),
                                  golden("layer_gate_gradient"), problem.exact().squared_error};
  for (const Placement& placement : {right, left})
    LayerRun<TestType>(problem, placement, placement).check(expected, true);
}

}  // namespace
}  // namespace test
