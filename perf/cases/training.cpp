#include <numeric>
#include <optional>

#include "isokern/network.hpp"
#include "perf/bench.hpp"
#include "perf/data.hpp"
#include "perf/peers/fann_peer.hpp"
#include "perf/sweep.hpp"
#include "tests/reference/learning.hpp"

namespace isokern::perf {
namespace {

/// The table that batches are drawn from.
constexpr std::int64_t batched_rows = 8192;

struct TrainingCase {
  std::string name;
  std::vector<int> widths;
  std::int64_t samples;
  /// Those of a run: epochs of MBP, or batches of AdamW.
  int updates;
  int networks = 1;
  bool has_peer = false;
  int batch = 0;
  bool allows_bfloat16 = false;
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

/// The error has fallen, and on full batches, predicting with the model gives that error. The
/// oracle agrees with those predictions on some samples.
bool has_learned(const Trainer<float>& trainer, const TrainingCase& work, const TrainingData& data,
                 const Floats& inputs, std::int64_t epochs) {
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
  const reference::Values exact =
      reference::outputs_of(model.topology, reference::widened(model.weights), some);
  const TrainStatus& status = trainer.status(which);
  const double error = std::sqrt(squares / static_cast<double>(found.size()));
  return status.epochs == epochs && error < status.first_error &&
         (work.batch > 0 || std::abs(error - status.error) < 1e-5) &&
         std::equal(exact.begin(), exact.end(), found.begin(),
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
    Topology topology{work.widths, is_gated ? std::vector{1} : std::vector<int>()};
    if (work.batch > 0) topology = {work.widths, {}, {}, Activation::relu, Loss::squared_error};
    std::vector<NetworkSetup> networks(work.networks, {topology, 0, {}, 0.003, 0.01});
    for (std::size_t seed = 0; seed < networks.size(); ++seed) networks[seed].seed = seed;
    TrainOptions options;
    options.scale = false;
    if (work.batch > 0) {
      options.optimizer = Optimizer::adamw;
      options.batch = work.batch;
      options.epoch_batches = work.updates;
      options.allows_bfloat16 = work.allows_bfloat16;
    }
    trainer.emplace(ExecutionSpace(), inputs.matrix(work.samples, work.widths.front()),
                    Floats(data.targets).matrix(work.samples, work.widths.back()), networks,
                    options);
  };
  Case timed{work.name + (is_gated ? ".gated" : ""),
             Traffic::read,
             0,
             prepare,
             [&] {
               const int epochs = work.batch > 0 ? 1 : work.updates;
               trainer->train(epochs, 0);
               epochs_run += epochs;
             },
             [&] { return has_learned(*trainer, work, data, inputs, epochs_run); }};
  timed.steps = work.updates;
  timed.shape = {{"networks", work.networks}, {"rows", work.samples}, {"batch", work.batch}};
  for (std::size_t l = 0; l < work.widths.size(); ++l)
    timed.shape["width" + std::to_string(l)] = work.widths[l];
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
  const auto some = [](int networks) { return on_gpu ? networks : networks / 8; };
  const int updates = on_gpu ? 100 : 3;
  training_case(
      bench,
      {"network.step.default", {96, 128, 128, 128, 1}, batched_rows, 10 * updates, 5, false, 128},
      false);
  for (const bool rounds : {false, true}) {
    if (rounds && !on_gpu) continue;
    const std::string end = rounds ? ".bf16" : "";
    training_case(bench,
                  {"network.step.many" + end,
                   {32, 64, 64, 1},
                   batched_rows,
                   updates,
                   some(1024),
                   false,
                   256,
                   rounds},
                  false);
    training_case(bench,
                  {"network.step.deep" + end,
                   {64, 256, 256, 256, 8},
                   batched_rows,
                   updates,
                   some(40),
                   false,
                   256,
                   rounds},
                  false);
  }
  training_case(bench, {"network.many.wide", {30, 128, 128, 1}, 1000, updates / 2, some(256)},
                false);
  training_case(bench, {"network.many.tall", {30, 64, 64, 1}, 20'000, updates / 2, some(64)},
                false);
}

void run_network_sweep(Bench& bench, std::uint64_t seed) {
  Sweep sweep("network", seed);
  constexpr double most_products = on_gpu ? 3e10 : 1e9;
  constexpr double most_weights = 3e7;
  for (int kept = 0; sweep.wants_more();) {
    const bool has_batches = kept % 2 == 0;
    const auto networks = static_cast<int>(sweep.whole(1, 1024));
    std::vector<int> widths(2 + kept / 2 % 4);
    for (int& width : widths)
      width =
          static_cast<int>(&width == widths.data() ? sweep.whole(4, 512) : sweep.whole(16, 256));
    widths.push_back(1);
    const auto rows =
        static_cast<int>(has_batches ? sweep.whole(32, 1024) : sweep.whole(200, 50'000));
    const double weights =
        networks * std::inner_product(widths.begin() + 1, widths.end(), widths.begin(), 0.0);
    if (weights > most_weights || weights * rows > most_products) continue;
    const auto updates =
        static_cast<int>(std::clamp(most_products / (weights * rows), 10.0, 100.0));
    training_case(bench,
                  {sweep.next_name(), widths, has_batches ? batched_rows : rows, updates, networks,
                   false, has_batches ? rows : 0},
                  false);
    ++kept;
  }
}

}  // namespace isokern::perf
