#include "tests/reference/training.hpp"

#include <optional>

#include "isokern/network.hpp"
#include "perf/bench.hpp"
#include "perf/data.hpp"
#include "perf/peers/fann_peer.hpp"

namespace isokern::perf {
namespace {

struct TrainingCase {
  std::string name;
  std::vector<int> widths;
  std::int64_t samples;
  int epochs;
  int networks = 1;
  bool has_peer = false;
};

struct TrainingData {
  std::vector<float> inputs;
  std::vector<float> targets;
};

/// The spirals, or random inputs whose first few decide the targets.
TrainingData data_for(const TrainingCase& work) {
  TrainingData data;
  if (work.widths.front() == 2) {
    const auto [inputs, classes] = reference::two_spirals();
    for (const double value : inputs.values) data.inputs.push_back(static_cast<float>(value / 6.5));
    data.targets.assign(classes.values.begin(), classes.values.end());
    return data;
  }
  data.inputs = random_floats(work.samples * work.widths.front(), 1, -1, 1).to_host();
  for (std::int64_t p = 0; p < work.samples; ++p) {
    const float* row = &data.inputs[p * work.widths.front()];
    for (int j = 0; j < work.widths.back(); ++j)
      data.targets.push_back(row[j] * row[j + 1] + row[j + 2] > 0 ? 1 : 0);
  }
  return data;
}

/// The error has fallen, and predicting with the model gives that error; and the oracle agrees with
/// those predictions on some samples.
bool has_learned(const Trainer<float>& trainer, const TrainingCase& work, const TrainingData& data,
                 const Floats& inputs, int epochs) {
  const std::size_t which = trainer.size() - 1;
  const Model<float> model = trainer.model(which);
  const Floats outputs(data.targets.size());
  Network<float>(ExecutionSpace(), model)
      .predict(inputs.matrix(work.samples, work.widths.front()),
               outputs.matrix(work.samples, work.widths.back()));
  const std::vector<float> found = outputs.to_host();
  double squares = 0;
  for (std::size_t i = 0; i < found.size(); ++i) squares += std::pow(found[i] - data.targets[i], 2);

  constexpr std::int64_t sampled = 100;
  reference::Grid some(sampled, work.widths.front());
  std::copy_n(data.inputs.begin(), some.values.size(), some.values.begin());
  reference::Weights weights = random_model<double>(model.topology, 0).weights;
  const reference::Values values = reference::flat(model.weights);
  const std::vector<double*> places = reference::places_of(weights);
  for (std::size_t i = 0; i < places.size(); ++i) *places[i] = values[i];
  const reference::Grid exact = reference::evaluate(weights, model.topology.gated, some,
                                                    reference::Grid(sampled, work.widths.back()))
                                    .outputs;
  const TrainStatus& status = trainer.status(which);
  return status.epochs == epochs && status.error < status.first_error &&
         std::abs(std::sqrt(squares / static_cast<double>(found.size())) - status.error) < 1e-5 &&
         std::equal(exact.values.begin(), exact.values.end(), found.begin(),
                    [](double a, double b) { return std::abs(a - b) < 1e-4; });
}

void training_case(Bench& bench, const TrainingCase& work, bool is_gated) {
  TrainingData data;
  Floats inputs(0);
  std::optional<Trainer<float>> trainer;
  int epochs_run = 0;
  const auto prepare = [&] {
    data = data_for(work);
    inputs = Floats(data.inputs);
    std::vector<NetworkSetup> networks(
        work.networks, {{work.widths, is_gated ? std::vector{1} : std::vector<int>()}});
    for (std::size_t seed = 0; seed < networks.size(); ++seed) networks[seed].seed = seed;
    TrainOptions options;
    options.scale = false;
    trainer.emplace(ExecutionSpace(), inputs.matrix(work.samples, work.widths.front()),
                    Floats(data.targets).matrix(work.samples, work.widths.back()), networks,
                    options);
  };
  Case timed{work.name + (is_gated ? ".gated" : ""),
             Traffic::read,
             0,
             prepare,
             [&] {
               trainer->train(work.epochs, 0);
               epochs_run += work.epochs;
             },
             [&] { return has_learned(*trainer, work, data, inputs, epochs_run); }};
  timed.steps = work.epochs;
  timed.workspace_bytes = [&] { return trainer->workspace_bytes(); };
  if (work.has_peer && !is_gated) {
    timed.peer = "FANN";
    timed.time_peer = [&] {
      const auto epoch = fann_epoch(work.widths, data.inputs, data.targets);
      return epoch ? bench.time(epoch) : 0;
    };
  }
  bench.run(timed);
}

}  // namespace

void run_training_cases(Bench& bench) {
  const std::vector<int> spirals{2, 30, 10, 1};
  const TrainingCase cases[] = {
      {"network.spirals", spirals, 194, 1000, 1, true},
      {"network.sonar", {60, 30, 1}, 208, 1000},
      {"network.tall", {85, 12, 10}, 25010, on_gpu ? 1000 : 20, 1, true},
      {"network.wide", {784, 256, 10}, scaled(60000), on_gpu ? 50 : 2},
      {"network.many", spirals, 194, on_gpu ? 1000 : 10, static_cast<int>(scaled(1024))}};
  for (const TrainingCase& work : cases) {
    for (const bool is_gated : {false, true}) training_case(bench, work, is_gated);
  }
}

}  // namespace isokern::perf
