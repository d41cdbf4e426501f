// The fused schedule must give the bits of the layered one, which the oracle checks.
#include "tests/network/tables.hpp"

namespace test {
namespace {

template <class T>
void check_same_bits(const Table& table, const std::vector<NetworkSetup>& networks,
                     TrainOptions options) {
  options.regime = Regime::fused;
  auto fused = trainer_of<T>(table, networks, options);
  options.regime = Regime::layered;
  auto layered = trainer_of<T, ReferenceSpace>(table, networks, options);
  fused.train(1);
  fused.train(2);
  layered.train(3);
  for (std::size_t which = 0; which < networks.size(); ++which) {
    CHECK(fused.regime(which) == Regime::fused);
    CHECK(is_same_state(fused.state(which), layered.state(which)));
    CHECK(fused.status(which).validation_error == layered.status(which).validation_error);
  }
}

TEMPLATE_TEST_CASE("the fused regime has the layered one's bits for awkward networks", "[network]",
                   float, double) {
  Random random(91);
  // These fit every backend's scratch memory.
  constexpr bool is_float = std::is_same_v<TestType, float>;
  const Extents sizes{1, 2, 5, 16, 19, is_float ? 33 : 22};
  const auto width = [&] { return static_cast<int>(random.pick(sizes)); };
  const Activation activations[] = {Activation::sigmoid, Activation::tanh, Activation::relu,
                                    Activation::silu, Activation::linear};
  const Loss losses[] = {Loss::sigmoid_squared_error, Loss::squared_error, Loss::cross_entropy};
  for (int trial = 0; trial < 15; ++trial) {
    const int inputs = width();
    const int outputs = 1 + trial % 6;
    std::vector<NetworkSetup> networks(1 + trial % 2);
    for (NetworkSetup& network : networks) {
      std::vector<int> widths{inputs};
      for (auto hidden = random.below(is_float ? 4 : 3); hidden > 0; --hidden)
        widths.push_back(width());
      widths.push_back(outputs);
      network = {{widths, {}, {}, activations[trial % 5], losses[trial % 3]},
                 static_cast<std::uint64_t>(random.below(99)),
                 random.pick(std::vector<Extents>{{}, {0, 2}}),
                 0.01,
                 0.1,
                 trial % 4 == 3 ? 0.2 : 0};
    }
    const int64_t rows = random.pick(Extents{3, 41, 256, 300, 531});
    TrainOptions options = adamw(random.pick(Extents{0, 7, 100, 256, 290}), 3);
    options.epoch_batches = 2;
    if (trial % 7 == 0) options.optimizer = isokern::Optimizer::adaptive_steps;
    CAPTURE(trial, networks[0].topology.widths, rows, options.batch);
    check_same_bits<TestType>(table_for(random, networks[0].topology, rows), networks, options);
  }
}

TEST_CASE("the fused regime follows a long epoch, and refuses what it cannot serve", "[network]") {
  Random random(92);
  const Topology plain{{3, 5, 1}, {}, {}, Activation::relu, Loss::squared_error};
  TrainOptions options = adamw(4);
  options.epoch_batches = 70;
  check_same_bits<float>(table_for(random, plain, 30), {{plain}}, options);

  const auto refusal = [&](const Topology& topology, bool has_missing = false) {
    const Table table =
        has_missing ? random_table(random, topology, 9, true) : table_for(random, topology, 9);
    return error_of([&] { trainer_of<float>(table, {{topology}}, unscaled(Regime::fused)); });
  };
  CHECK_THAT(refusal({{3, 5, 1}, {1}}), has("options.regime needs networks without gates"));
  CHECK_THAT(refusal(plain, true), has("without missing values"));
  CHECK_THAT(refusal(encoded_topology({4, 1}, Activation::relu, Loss::squared_error)),
             has("without an encoding"));
  CHECK_THAT(refusal({std::vector<int>(14, 3)}), has("at most 12 layers"));
  CHECK_THAT(refusal({{3, 5000, 1}}), has("values for a row, and these keep 50"));
}

}  // namespace
}  // namespace test
