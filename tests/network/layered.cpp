// What only the layered schedule serves: other activations and losses, encodings, batches and
// AdamW.
#include <numeric>

#include "core/src/network/layered/draws.hpp"
#include "tests/network/tables.hpp"

namespace test {
namespace {

constexpr Activation all_activations[] = {Activation::sigmoid, Activation::tanh, Activation::relu,
                                          Activation::silu, Activation::linear};
constexpr Loss all_losses[] = {Loss::sigmoid_squared_error, Loss::squared_error,
                               Loss::cross_entropy};

/// Unlike a network's first weights, these have embeddings and factors that differ.
template <class T>
isokern::Weights<T> any_weights(Random& random, const Topology& topology, double limit = 0.5) {
  isokern::Weights<T> weights = isokern::random_model<T>(topology, 0).weights;
  for (T* weight : reference::places_of(weights))
    *weight = static_cast<T>(random.real(-limit, limit));
  return weights;
}

/// From the mean that AdamW keeps.
template <class T>
std::vector<double> first_gradient(const Trainer<T>& trainer) {
  std::vector<double> gradient = flat(trainer.state().velocities);
  for (double& value : gradient) value *= 10;
  return gradient;
}

TEST_CASE("each activation and loss has the gradient of central differences, gated and weighted",
          "[network]") {
  Random random(81);
  for (const Activation activation : all_activations) {
    for (const Loss loss : all_losses) {
      const Topology topology = encoded_topology({3, 2, 3}, activation, loss, {1, 3});
      const Table table = table_for(random, topology, 13);
      std::vector<double> row_weights = random.grid(13, 1, 0, 3).values;
      row_weights[4] = 0;
      const auto weights = any_weights<double>(random, topology);
      const auto energy = [&](const reference::Weights& tried) {
        return reference::energy_of(topology, tried, table.inputs, table.targets, row_weights);
      };
      const std::vector<double> slopes = reference::central_differences(weights, energy);
      for (const int batch : {0, 13}) {
        CAPTURE(activation, loss, batch);
        Trainer<double> trainer(ExecutionSpace(), Placed<double>(table.inputs).matrix(),
                                Placed<double>(table.targets).matrix(), {{topology}}, adamw(batch),
                                Placed<double>(row_weights, placements[6]).vector());
        trainer.set_weights(weights);
        trainer.train(1);
        CHECK(largest_difference(first_gradient(trainer), slopes) < 1e-8);
        const double error =
            loss == Loss::cross_entropy ? energy(weights) : std::sqrt(2 * energy(weights) / 3);
        CHECK_THAT(trainer.history()[0].training, WithinRel(error, 1e-12));
      }
    }
  }
}

TEST_CASE("dropout has the gradient of its own error, and leaves validation alone", "[network]") {
  Random random(82);
  const NetworkSetup network{
      {{2, 5, 3, 1}, {1}, {}, Activation::tanh, Loss::squared_error}, 1, {0}, 0.01, 0, 0.4};
  const Table table = table_for(random, network.topology, 9);
  auto trainer = trainer_of<double>(table, {network}, adamw(0));
  const auto weights = any_weights<double>(random, network.topology);
  const auto energy = [&](const reference::Weights& tried) {
    trainer.set_weights(tried);
    trainer.train(1);
    return std::pow(trainer.history()[0].training, 2) / 2;
  };
  const std::vector<double> slopes = reference::central_differences(weights, energy);
  const double dropped = energy(weights);
  CHECK(largest_difference(first_gradient(trainer), slopes) < 1e-8);
  const auto whole = [&](const Table& rows) {
    return reference::energy_of(network.topology, weights, rows.inputs, rows.targets);
  };
  CHECK(std::abs(dropped - whole(table.rows(1, 8))) > 1e-5);
  CHECK_THAT(std::pow(trainer.history()[0].validation, 2) / 2,
             WithinRel(whole(table.rows(0, 1)), 1e-12));
}

TEST_CASE("dropout keeps the mean, and each pass draws every row once", "[network]") {
  namespace network = isokern::detail::network;
  const network::Dropout<double> dropout(0.25, 1, 7, 2);
  double sum = 0;
  for (unsigned place = 0; place < 100'000; ++place) sum += dropout.factor(place);
  CHECK_THAT(sum / 100'000, WithinAbs(1, 0.01));
  for (const unsigned rows : {1, 2, 5, 64, 65, 1000}) {
    std::vector<int> passes[2];
    for (unsigned n = 0; n < 2 * rows; ++n)
      passes[n / rows].push_back(network::drawn_row(3, n, rows));
    CHECK((rows < 64 || passes[0] != passes[1]));
    std::vector<int> all(rows);
    std::iota(all.begin(), all.end(), 0);
    for (const auto& pass : passes)
      CHECK(std::is_permutation(pass.begin(), pass.end(), all.begin()));
  }
}

TEST_CASE("AdamW follows its formula through a whole schedule", "[network]") {
  Random random(83);
  const NetworkSetup network{
      encoded_topology({2, 2}, Activation::silu, Loss::cross_entropy), 1, {}, 0.003, 0.5};
  const Table table = table_for(random, network.topology, 11);
  const auto weights = any_weights<double>(random, network.topology);
  const auto exact = reference::adamw(network, weights, 30, [&](const reference::Weights& tried) {
    return reference::energy_of(network.topology, tried, table.inputs, table.targets);
  });
  for (const int batch : {0, 11}) {
    auto trainer = trainer_of<double>(table, {network}, adamw(batch, 30));
    trainer.set_weights(weights);
    CHECK(trainer.train(100)[0].stop == Stop::finished);
    CHECK(trainer.train(100)[0].epochs == 30);
    CHECK(largest_difference(flat(trainer.state().current), flat(exact)) < 1e-5);
  }
}

TEMPLATE_TEST_CASE("predictions and gradients are right for awkward widths and rows", "[network]",
                   float, double) {
  Random random(84);
  const Extents widths{1, 3, 16, 17, 63, 65, 130};
  for (int trial = 0; trial < 10; ++trial) {
    const auto width = [&] { return static_cast<int>(random.pick(widths)); };
    const Activation activation = trial % 2 == 0 ? Activation::tanh : Activation::silu;
    const Loss loss = random.pick(all_losses);
    const Topology topology =
        trial % 3 == 0 ? encoded_topology({width(), width()}, activation, loss, {}, 300)
                       : Topology{{width(), width(), width(), width()}, {}, {}, activation, loss};
    const int64_t rows = random.pick(Extents{1, 7, 64, 129, 257, 530});
    CAPTURE(topology.widths, rows);
    const Table table = table_for(random, topology, rows);
    const auto weights = any_weights<TestType>(random, topology, 0.2);
    const double bound = by_type<TestType>(2e-5, 1e-8);
    CHECK(largest_difference(
              predictions<TestType>({{topology, weights}}, table.inputs, random.pick(placements)),
              reference::outputs_of(topology, widened(weights), table.inputs)) < bound);

    auto trainer = trainer_of<TestType>(table, {{topology}}, adamw(rows));
    trainer.set_weights(weights);
    trainer.train(1);
    // One difference along a random direction tries every weight at once.
    const std::vector<double> direction = flat(any_weights<double>(random, topology, 0.01));
    const auto energy_at = [&](double shift) {
      reference::Weights moved = widened(weights);
      auto along = direction.begin();
      for (double* weight : reference::places_of(moved)) *weight += shift * *along++;
      return reference::energy_of(topology, moved, table.inputs, table.targets);
    };
    const std::vector<double> gradient = first_gradient(trainer);
    CHECK_THAT(std::inner_product(gradient.begin(), gradient.end(), direction.begin(), 0.0),
               WithinAbs((energy_at(-1e-4) - energy_at(1e-4)) / 2e-4, bound));
  }
}

TEST_CASE("batches give the same bits alone, among others, in pieces and on Serial", "[network]") {
  Random random(85);
  std::vector<NetworkSetup> networks{
      {encoded_topology({40, 3}, Activation::relu, Loss::cross_entropy, {}, 300),
       1,
       {5, 6},
       0.02,
       0.1,
       0.2},
      {encoded_topology({9, 70, 5, 3}, Activation::silu, Loss::cross_entropy, {2}, 300), 2,
       Extents(350)},
      {encoded_topology({3}, Activation::tanh, Loss::cross_entropy, {}, 300), 3}};
  std::iota(networks[1].held_out.begin(), networks[1].held_out.end(), 20);
  const Table table = table_for(random, networks[0].topology, 600);
  for (const int batch : {50, 300}) {
    TrainOptions options = adamw(batch, 3);
    options.epoch_batches = 2;
    auto many = trainer_of<float>(table, networks, options);
    many.train(3);
    for (std::size_t which = 0; which < networks.size(); ++which) {
      CAPTURE(batch, which);
      auto first = trainer_of<float>(table, {networks[which]}, options, left);
      auto second = trainer_of<float, ReferenceSpace>(table, {networks[which]}, options);
      first.train(1);
      second.restore(first.state());
      second.train(5);
      CHECK(is_same_state(second.state(), many.state(which)));
      CHECK(identical(predictions<float>({many.model(which)}, table.inputs),
                      predictions<float, ReferenceSpace>({second.model()}, table.inputs)));
    }
  }
}

TEST_CASE("so many networks that their rows go in chunks have the bits of one alone",
          "[network][long]") {
  Random random(86);
  const NetworkSetup network{
      {{5, 70, 20, 1}, {}, {}, Activation::relu, Loss::squared_error}, 1, {1}, 0.01, 0, 0.1};
  const Table table = table_for(random, network.topology, is_host_backend ? 900 : 9000);
  for (const auto& [batch, regime] :
       {std::pair{0, Regime::layered}, {800, Regime::layered}, {800, Regime::fused}}) {
    TrainOptions options = adamw(batch);
    options.regime = regime;
    const bool is_few = is_host_backend && regime == Regime::layered;
    auto many = trainer_of<float>(table, std::vector(is_few ? 40 : 300, network), options);
    auto alone = trainer_of<float>(table, {network}, adamw(batch));
    many.train(2);
    alone.train(2);
    CHECK(is_same_state(many.state(39), alone.state()));
  }
}

TEST_CASE("either optimiser learns from batches, in bfloat16 too", "[network]") {
  Random random(87);
  const Topology topology{{21, 40, 19, 2}, {}, {}, Activation::tanh, Loss::cross_entropy};
  Table table = table_for(random, topology, 200);
  for (int64_t row = 0; row < 200; ++row) table.targets(row, 0) = table.inputs(row, 20) > 0 ? 1 : 0;
  TrainOptions adaptive = adamw(50);
  adaptive.optimizer = isokern::Optimizer::adaptive_steps;
  adaptive.step = 0.05;
  for (const TrainOptions& options : {adamw(50), adaptive})
    CHECK(trainer_of<float>(table, {{topology}}, options).train(15)[0].error < 0.1);

  // More networks take other shapes of tile.
  for (const int count : {1, is_host_backend ? 2 : 50, is_host_backend ? 3 : 2000}) {
    TrainOptions options = adamw(200);
    auto exact = trainer_of<float>(table, {{topology}}, options);
    options.allows_bfloat16 = true;
    options.regime = Regime::layered;
    auto rounded = trainer_of<float>(table, std::vector<NetworkSetup>(count, {topology}), options);
    exact.train(1);
    rounded.train(1);
    CHECK(largest_difference(first_gradient(rounded), first_gradient(exact)) < 2e-3);
  }
}

TEST_CASE("a rate that is far too high is reported, and leaves every weight finite", "[network]") {
  Random random(88);
  const Topology topology{{3, 9, 9, 1}, {}, {}, Activation::relu, Loss::squared_error};
  const Table table = table_for(random, topology, 40);
  auto trainer = trainer_of<float>(
      table, {{topology, 1, {0}, 1e3}, {topology, 1, {0}, 1e30, 1e30}, {topology, 1, {0}}},
      adamw(8));
  const auto& statuses = trainer.train(4);
  for (const std::size_t which : {0, 1, 2}) {
    CHECK(statuses[which].has_diverged == (which < 2));
    const auto state = trainer.state(which);
    for (const auto* array : {&state.current, &state.validated, &state.steps, &state.velocities})
      CHECK(largest_difference(flat(*array), flat(*array)) == 0);
  }
}

TEST_CASE("settings, classes, weights and encodings that make no sense are refused by name",
          "[network]") {
  Random random(89);
  const Topology topology = encoded_topology({4, 3}, Activation::relu, Loss::cross_entropy);
  const Table good = table_for(random, topology, 9);
  const auto refusal = [&](const auto& spoil) {
    Table table = good;
    std::vector<NetworkSetup> networks{{topology}, {topology}};
    TrainOptions options = adamw(4);
    spoil(table, networks[1], options);
    return error_of([&] { trainer_of<float>(table, networks, options); });
  };
  for (const double target : {3.0, -1.0, 0.5})
    CHECK_THAT(refusal([&](auto& t, auto&, auto&) { t.targets(7, 0) = target; }),
               has("targets(7, 0) is ") && has("the number of a class, from 0 to 2"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.rate = NAN; }), has("networks[1].rate is nan"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.dropout = 1; }),
             has("networks[1].dropout is 1"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.topology.widths.back() = 4; }),
             has("differs from the first"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.topology.encoding.features[0].column = 5; }),
             has("encoding.features holds one of column 5"));
  CHECK_THAT(refusal([](auto&, auto& n, auto&) { n.topology.encoding.features.pop_back(); }),
             has("encoding gives 36 inputs; expected 37"));
  CHECK_THAT(refusal([](auto&, auto&, auto& o) { o.batch = -1; }), has("options.batch is -1"));
  CHECK_THAT(refusal([](auto&, auto&, auto& o) { o.regime = Regime::small; }),
             has("expected automatic or layered"));
  const auto with_weights = [&](const std::vector<float>& weights) {
    return error_of([&] {
      Trainer<float>(ExecutionSpace(), Placed<float>(good.inputs).matrix(),
                     Placed<float>(good.targets).matrix(), {{topology}}, adamw(4),
                     Placed<float>(weights).vector());
    });
  };
  CHECK_THAT(with_weights(std::vector<float>(8, 1)), has("row_weights has 8 values"));
  CHECK_THAT(with_weights(std::vector<float>(9, -1)), has("row_weights(0) is -1"));
  CHECK_THAT(with_weights(std::vector<float>(9, 0)), has("are 0 in all training rows"));
}

}  // namespace
}  // namespace test
