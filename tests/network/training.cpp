#include <numeric>

#include "tests/network/tables.hpp"

namespace test {
namespace {

constexpr Regime all_regimes[] = {Regime::small, Regime::tall, Regime::wide, Regime::layered};

template <class T>
int check_training(const Table& table, const Topology& topology, const TrainOptions& options,
                   int epochs, const Placement& placement = right) {
  CAPTURE(topology.widths, topology.gated, topology.space_hidden, table.inputs.rows, options.regime,
          placement.name);
  const double bound = by_type<T>(2e-5, 1e-12);
  auto trainer = trainer_of<T>(table, {{topology, 5}}, options, placement);
  auto serial = trainer_of<T, ReferenceSpace>(table, {{topology, 5}}, options);
  const auto exact = reference::train(widened(trainer.state().current), topology.gated,
                                      table.inputs, table.targets, options, epochs);
  trainer.train(epochs, 0);
  serial.train(epochs, 0);
  std::vector<double> errors;
  for (const auto& epoch : trainer.history()) errors.push_back(epoch.training);
  CHECK(largest_difference(errors, exact.errors) <= bound);
  CHECK(largest_difference(flat(trainer.state().current), flat(exact.weights)) <=
        bound * std::max(options.step, 1.0));
  CHECK(largest_difference(flat(serial.state().current), flat(exact.weights)) <=
        bound * std::max(options.step, 1.0));
  CHECK(trainer.status().rollbacks == exact.rollbacks);
  if (options.regime == Regime::layered || (has_serial_bits && options.regime != Regime::wide))
    CHECK(is_same_state(trainer.state(), serial.state()));

  const auto model = trainer.model();
  const auto best =
      reference::evaluate(widened(model.weights), topology.gated, table.inputs, table.targets);
  CHECK_THAT(trainer.status().error, WithinAbs(best.error, bound));
  CHECK(trainer.status().error <= *std::min_element(errors.begin(), errors.end()));
  CHECK(largest_difference(predictions<T>({model}, table.inputs, placement), best.outputs.values) <=
        bound);
  CHECK(largest_difference(predictions<T, ReferenceSpace>({model}, table.inputs),
                           best.outputs.values) <= bound);
  return exact.rollbacks;
}

TEMPLATE_TEST_CASE("one gated neuron trains as the specification says", "[network]", float,
                   double) {
  for (const Regime regime : all_regimes) {
    auto trainer =
        trainer_of<TestType>({Grid(1, 1, 0.5), Grid(1, 1, 1)}, {{{{1, 1}, {1}}}}, unscaled(regime));
    isokern::Weights<TestType> weights;
    weights.main.layers.push_back({TestType(0.1), TestType(0.4)});
    weights.space.layers.push_back({TestType(-0.2), TestType(0.6)});
    trainer.set_weights(weights);
    const double bound = by_type<TestType>(1e-7, 1e-9);
    trainer.train(1);
    CHECK(largest_difference(flat(trainer.state().current),
                             {0.150194667, 0.425097334, -0.143971114, 0.628014443}) < bound);
    trainer.train(1);
    CHECK(largest_difference(flat(trainer.state().current),
                             {0.252340641, 0.476170320, -0.030009829, 0.684995086}) < bound);
    CHECK_THAT(trainer.history()[0].training, WithinAbs(1 - 0.301570366, bound));
    CHECK(trainer.model().weights == trainer.state().current);
  }
}

TEST_CASE("every kind of weight has the gradient that central differences give", "[network]") {
  Random random(71);
  const Topology topology{{3, 5, 18, 2}, {3, 1}, {4}};
  const Table table = random_table(random, topology, 21, true);
  for (const Regime regime : all_regimes) {
    auto trainer = trainer_of<double>(table, {{topology, 1}}, unscaled(regime));
    reference::Weights weights = trainer.state().current;
    trainer.train(1);
    std::vector<double> slopes;
    for (double* weight : reference::places_of(weights)) {
      const auto energy_at = [&, given = *weight](double shift) {
        *weight = given + shift;
        return std::pow(
                   reference::evaluate(weights, topology.gated, table.inputs, table.targets).error,
                   2) *
               2 / 2;
      };
      slopes.push_back((energy_at(-1e-5) - energy_at(1e-5)) / 2e-5);
      energy_at(0);
    }
    CHECK(largest_difference(flat(trainer.state().gradients), slopes) < 1e-10);
    CHECK(std::abs(trainer.state().gradients.space.missing[1]) > 1e-7);
  }
}

TEMPLATE_TEST_CASE("each regime matches the oracle for awkward networks", "[network]", float,
                   double) {
  Random random(72);
  const Topology topologies[] = {{{1, 1}},
                                 {{2, 30, 10, 1}, {1}},
                                 {{7, 3, 5}, {2}, {3, 2}},
                                 {{33, 17, 4, 19, 3}, {1, 3, 4}},
                                 {{45, 41, 2}}};
  for (const Topology& topology : topologies) {
    for (const Regime regime : all_regimes) {
      for (const bool has_missing : {false, true}) {
        const Table table = random_table(
            random, topology, random.pick(Extents{2, 3, 17, 64, 195, 257, 700}), has_missing);
        check_training<TestType>(table, topology, unscaled(regime), 4, random.pick(placements));
      }
    }
  }
}

TEST_CASE("more than 65,535 samples, and layers too wide for scratch memory", "[network]") {
  Random random(73);
  const Topology narrow{{2, 3, 1}, {1}};
  const Table tall = random_table(random, narrow, 70'001);
  for (const Regime regime : all_regimes) check_training<float>(tall, narrow, unscaled(regime), 2);
  const Topology wide{{300, 200, 20, 3}};
  const Table table = random_table(random, wide, 40);
  for (const Regime regime : {Regime::wide, Regime::layered})
    check_training<double>(table, wide, unscaled(regime), 2);
  CHECK(trainer_of<float>(table, {{wide}}, {}).regime() == Regime::layered);
  CHECK(trainer_of<float>(tall, {{{{2, 300, 300, 1}}}}, {}).regime() == Regime::wide);
  CHECK(trainer_of<float>(tall, {{{{2, 30, 1}}}, {narrow}}, {}).regime() == Regime::layered);
  CHECK(trainer_of<float>(tall, {{narrow}}, {}).regime() == Regime::tall);
  CHECK(trainer_of<float>(tall.rows(0, 99), {{narrow}}, {}).regime() == Regime::small);
  CHECK_THAT(error_of([&] { trainer_of<float>(table, {{wide}}, unscaled(Regime::small)); }),
             has("options.regime needs networks[0] to fit"));
}

TEST_CASE("weights that a listener sets train as if they were set between calls", "[network]") {
  Random random(79);
  const Topology topology{{3, 4, 1}, {1}};
  const Table table = random_table(random, topology, 50);
  const auto weights = isokern::random_model<float>(topology, 9).weights;
  for (const Regime regime : all_regimes) {
    auto between = trainer_of<float>(table, {{topology}}, unscaled(regime));
    between.set_weights(weights);
    between.train(7, 0);
    auto within = trainer_of<float>(table, {{topology}}, unscaled(regime));
    int reports = 0;
    within.on_progress(
        [&](const auto& /*statuses*/) {
          if (++reports == 1) within.set_weights(weights);
          return true;
        },
        5);
    within.train(12, 0);
    CHECK(is_same_state(within.state(), between.state()));
    CHECK(within.history().size() == 7);
  }
}

TEST_CASE("a step that is far too long is rolled back", "[network]") {
  Random random(74);
  const Topology topology{{3, 4, 1}, {1}};
  const Table table = random_table(random, topology, 50);
  for (const Regime regime : all_regimes) {
    TrainOptions options = unscaled(regime);
    options.step = options.max_step = 2000;
    CHECK(check_training<double>(table, topology, options, 12) >= 2);
  }
}

TEMPLATE_TEST_CASE("huge inputs and steps leave every weight finite, and are reported", "[network]",
                   float, double) {
  Random random(75);
  const Topology topology{{2, 4, 1}};
  for (const Regime regime : all_regimes) {
    for (const double size : {1.0, 1e30}) {
      Table table = random_table(random, topology, 30);
      for (int64_t row = 0; row < 30; ++row) table.inputs(row, 0) *= size;
      TrainOptions options = unscaled(regime);
      options.robust = false;
      options.step = options.max_step = std::numeric_limits<TestType>::max();
      auto trainer = trainer_of<TestType>(table, {{topology}}, options);
      CHECK(trainer.train(20)[0].has_diverged);
      const auto weights = flat(trainer.state().current);
      CHECK(std::all_of(weights.begin(), weights.end(),
                        [](double weight) { return std::isfinite(weight); }));
      CHECK_FALSE(trainer_of<TestType>(table, {{topology}}, {}).train(20)[0].has_diverged);
    }
  }
}

TEST_CASE("a network trained among many, or in pieces, has the bits of one trained alone",
          "[network]") {
  Random random(76);
  const Table table = random_table(random, {{5, 2}}, 300, true);
  const std::vector<NetworkSetup> networks{{{{5, 9, 2}}, 1},
                                           {{{5, 20, 6, 2}, {1}}, 1},
                                           {{{5, 9, 2}}, 2, {299, 4, 17, 4}},
                                           {{{5, 2}, {1}}, 3, {0}}};
  for (const Regime regime : all_regimes) {
    TrainOptions options;
    options.regime = regime;
    auto many = trainer_of<float>(table, networks, options);
    many.train(20);
    for (std::size_t which = 0; which < networks.size(); ++which) {
      auto first = trainer_of<float>(table, {networks[which]}, options, left);
      auto second = trainer_of<float>(table, {networks[which]}, options);
      first.train(7);
      second.restore(first.state());
      for (auto* trainer : {&first, &second}) {
        trainer->train(13);
        CHECK(is_same_state(trainer->state(), many.state(which)));
      }
    }
    CHECK(many.status(many.best()).validation_error ==
          std::min(many.status(2).validation_error, many.status(3).validation_error));
    const auto a = predictions<float>({many.model(0)}, table.inputs);
    std::vector<double> mean = predictions<float>({many.model(1)}, table.inputs);
    for (std::size_t i = 0; i < mean.size(); ++i) mean[i] = (mean[i] + a[i]) / 2;
    CHECK(largest_difference(predictions<float>({many.model(0), many.model(1)}, table.inputs),
                             mean) < 2e-7);
  }
}

TEST_CASE("more networks than a GPU has multiprocessors have the bits of one alone", "[network]") {
  Random random(79);
  const NetworkSetup network{{{37, 9, 5, 2}, {1}}, 3};
  const Table table = random_table(random, network.topology, 150, true);
  auto many = trainer_of<float>(table, std::vector(200, network), unscaled(Regime::small));
  auto alone = trainer_of<float>(table, {network}, unscaled(Regime::small));
  many.train(5);
  alone.train(5);
  CHECK(is_same_state(many.state(199), alone.state()));
}

TEST_CASE("training stops at the exact epoch of its goal, its patience or its listener",
          "[network]") {
  Random random(77);
  const Topology topology{{4, 12, 1}};
  const Table table = random_table(random, topology, 60);
  for (const Regime regime : all_regimes) {
    TrainOptions options = unscaled(regime);
    options.patience = 0;
    NetworkSetup network{topology, 1, Extents(30)};
    std::iota(network.held_out.begin(), network.held_out.end(), 30);
    auto whole = trainer_of<double>(table, {network}, options);
    whole.train(300, 0);
    const auto& history = whole.history();
    REQUIRE(history.size() == 300);

    auto to_goal = trainer_of<double>(table, {network}, options);
    const double goal = history[270].training;
    CHECK(to_goal.train(300, goal)[0].stop == Stop::goal);
    CHECK(to_goal.status().epochs ==
          std::find_if(history.begin(), history.end(), [&](const auto& e) {
            return e.training <= goal;
          }) - history.begin());

    options.patience = 25;
    const Table training = table.rows(0, 30);
    const Table validation = table.rows(30, 30);
    Trainer<double> patient(ExecutionSpace(), Placed<double>(training.inputs).matrix(),
                            Placed<double>(training.targets).matrix(),
                            Placed<double>(validation.inputs).matrix(),
                            Placed<double>(validation.targets).matrix(), {{topology, 1}}, options);
    const isokern::TrainStatus status = patient.train(300, 0)[0];
    CHECK(status.stop == Stop::patience);
    CHECK(status.epochs == status.best_epoch + 25);
    CHECK(status.validation_error == history[status.best_epoch].validation);
    CHECK_THAT(
        reference::evaluate(patient.model().weights, {}, validation.inputs, validation.targets)
            .error,
        WithinAbs(status.validation_error, 1e-12));

    const std::size_t bytes = whole.workspace_bytes();
    whole.on_progress([](const auto& statuses) { return statuses[0].epochs < 320; }, 10);
    CHECK(whole.train(1000, 0)[0].epochs == 320);
    CHECK(whole.workspace_bytes() == bytes);
  }
}

TEST_CASE("the default goal follows the spread of each network's training targets", "[network]") {
  Table table{Grid(1001, 1), Grid(1001, 1)};
  std::iota(table.inputs.values.begin(), table.inputs.values.end(), 0);
  for (int64_t row = 0; row < 1000; ++row) table.targets(row, 0) = static_cast<double>(row % 2);
  table.targets(1000, 0) = 1000;
  auto trainer = trainer_of<double>(table, {{{{1, 2, 1}}, 1}, {{{1, 2, 1}}, 1, {1000}}}, {});
  const double mean = 1500.0 / 1001;
  const double deviation = std::sqrt((500 + 1e6) / 1001 - mean * mean);
  const auto& statuses = trainer.train(1);
  CHECK_THAT(statuses[0].goal, WithinRel(0.1 * deviation / 1000, 1e-12));
  CHECK(statuses[1].goal == 0.02);
  CHECK(trainer.train(1, 0.25)[0].goal == 0.25);
}

TEST_CASE("scaling follows the training rows, and a model undoes it", "[network]") {
  Table table{Grid(4, 3), Grid(4, 1)};
  table.inputs.values = {10, 5, 1, 30, 5, NAN, 14, 5, 3, 1e30, NAN, 9};
  table.targets.values = {100, 300, 140, -1e6};
  auto trainer = trainer_of<float>(table, {{{{3, 6, 1}}, 1, {3}}}, {});
  trainer.train(50);
  const auto model = trainer.model();
  using Ranges = std::vector<isokern::ColumnRange>;
  CHECK(model.scaling.inputs == Ranges{{10, 30, 18, false}, {5, 5, 5, false}, {1, 3, 2, true}});
  CHECK(model.scaling.targets == Ranges{{100, 300, 180, false}});
  CHECK(std::isfinite(trainer.status().validation_error));

  Grid given(2, 3);
  Grid scaled(2, 3);
  given.values = {NAN, 77, 3, 25, 5, NAN};
  scaled.values = {-0.2, 0, 1, 0.5, 0, NAN};
  std::vector<double> exact =
      reference::evaluate(widened(model.weights), {}, scaled, Grid(2, 1)).outputs.values;
  for (double& output : exact) output = 100 + 200 * output;
  CHECK(largest_difference(predictions<float>({model}, given), exact) < 1e-4);
}

TEST_CASE("a gated network tells the two spirals apart", "[network][long]") {
  const auto [inputs, classes] = reference::two_spirals();
  TrainOptions options;
  options.up = 1.1;
  options.down = 0.9;
  auto trainer = trainer_of<float>({inputs, classes}, {{{{2, 30, 10, 1}, {1}}, 1}}, options);
  CHECK(trainer.train(30'000)[0].stop == Stop::goal);
  CHECK(largest_difference(predictions<float>({trainer.model()}, inputs), classes.values) < 0.5);
}

TEST_CASE("training and predicting refuse bad arguments by name", "[network]") {
  Random random(78);
  const Topology topology{{3, 4, 2}};
  const Table good = random_table(random, topology, 9);
  const auto refusal = [&](const auto& spoil) {
    Table table = good;
    std::vector<NetworkSetup> networks{{topology}, {topology}};
    TrainOptions options;
    spoil(table, networks[1], options);
    return error_of([&] { trainer_of<float>(table, networks, options, left); });
  };
  CHECK(refusal([](auto& t, auto&, auto&) { t.targets(7, 1) = NAN; }) ==
        "isokern::Trainer: targets(7, 1) is nan; expected a finite value, since a target cannot be "
        "missing");
  CHECK_THAT(refusal([](auto& t, auto&, auto&) { t.inputs(2, 0) = HUGE_VAL; }),
             has("inputs(2, 0) is inf"));
  CHECK_THAT(refusal([](auto& t, auto&, auto&) { t = t.rows(0, 0); }), has("inputs has 0 rows"));
  CHECK_THAT(refusal([](auto& t, auto&, auto&) { t.targets = Grid(8, 2); }),
             has("targets has shape 8 x 2"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.topology.widths[0] = 4; }),
             has("networks[1].topology has 4 inputs and 2 outputs"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.topology.widths[1] = 0; }),
             has("widths holds 0"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.topology.gated.push_back(3); }),
             has("gated holds 3; expected layers from 1 to 2"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.held_out.push_back(9); }),
             has("held_out holds 9"));
  CHECK_THAT(refusal([](auto& t, auto& n, auto&) {
               t = t.rows(0, 1);
               n.held_out.push_back(0);
             }),
             has("holds every row"));
  CHECK_THAT(refusal([](auto&, auto&, auto& o) { o.step = 0; }), has("options.step is 0"));
  CHECK_THAT(refusal([](auto&, auto&, auto& o) { o.momentum = 1; }), has("options.momentum is 1"));

  auto trainer = trainer_of<float>(good, {{topology}}, {});
  auto model = trainer.model();
  CHECK_THAT(error_of([&] { trainer.train(-1); }), has("epochs is -1"));
  CHECK_THAT(error_of([&] { trainer.model(1); }), has("which is 1"));
  CHECK_THAT(error_of([&] { predictions<float>({model}, Grid(2, 4)); }),
             has("inputs has shape 2 x 4; expected 2 x 3"));
  CHECK(predictions<float>({model}, Grid(0, 3)).empty());
  model.weights.main.layers[1].pop_back();
  CHECK_THAT(error_of([&] { trainer.set_weights(model.weights); }),
             has("weights.main.2 has 9 values; expected 10"));
}

}  // namespace
}  // namespace test
