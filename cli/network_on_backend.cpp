#include "cli/network_on_backend.hpp"

#include <algorithm>
#include <chrono>

#include "backends/buffer.hpp"
#include "isokern/network.hpp"

namespace isokern::cli {
namespace {

using FloatBuffer = backend::Buffer<float>;

Trainer<float> trainer_of(const io::Dataset<float>& data, const io::SavedModel<float>& saved) {
  Trainer<float> trainer(ExecutionSpace(),
                         FloatBuffer(data.inputs).matrix(data.rows, saved.schema.inputs.size()),
                         FloatBuffer(data.targets).matrix(data.rows, saved.schema.outputs()),
                         saved.training.networks, saved.training.options);
  for (std::size_t which = 0; which < saved.training.states.size(); ++which)
    trainer.restore(saved.training.states[which], which);
  return trainer;
}

}  // namespace

std::size_t train_on_backend(const io::Dataset<double>& data, const TableRecentring& recentring,
                             io::SavedModel<float>& saved, const std::filesystem::path& file,
                             const TrainingLimits& limits, const TrainingHooks& hooks) {
  using Clock = std::chrono::steady_clock;
  Trainer<float> trainer = trainer_of(recentring.apply(data), saved);
  const auto take_results = [&] {
    saved.training.states.clear();
    for (std::size_t which = 0; which < trainer.size(); ++which)
      saved.training.states.push_back(trainer.state(which));
    saved.model = trainer.model(trainer.best());
    saved.model.scaling = recentring.undo(saved.model.scaling);
  };
  take_results();
  io::detail::check_can_save(file, saved);
  Clock::time_point last_save = Clock::now();
  trainer.on_progress([&](const std::vector<TrainStatus>& statuses) {
    if (std::chrono::duration<double>(Clock::now() - last_save).count() >=
        limits.seconds_between_saves) {
      take_results();
      hooks.save();
      last_save = Clock::now();
    }
    return hooks.on_progress(statuses);
  });
  trainer.train(limits.epochs, limits.goal);
  take_results();
  hooks.save();
  return trainer.best();
}

void predict_on_backend(const Model<float>& model, const io::Dataset<double>& data,
                        const RowList& rows,
                        const std::function<void(std::int64_t, const double*)>& take) {
  const std::size_t inputs = model.topology.widths.front();
  const std::size_t outputs = model.topology.widths.back();
  // A model without ranges takes its inputs as they are.
  TableRecentring recentring = TableRecentring::of(model.scaling);
  recentring.inputs.resize(inputs);
  recentring.targets.resize(outputs);
  Network<float> network(ExecutionSpace(),
                         {model.topology, model.weights, recentring.apply(model.scaling)});
  constexpr std::size_t values_in_block = 1 << 22;
  const std::size_t block = 1 + values_in_block / (inputs + outputs);
  std::vector<double> answer(outputs);
  for (std::size_t first = 0; first < rows.size(); first += block) {
    const std::size_t count = std::min(block, rows.size() - first);
    std::vector<float> given;
    for (std::size_t n = first; n < first + count; ++n) {
      for (std::size_t column = 0; column < inputs; ++column)
        given.push_back(recentring.inputs[column].apply(data.inputs[rows[n] * inputs + column]));
    }
    const FloatBuffer on_device(given);
    const FloatBuffer results(count * outputs);
    network.predict(on_device.matrix(count, inputs), results.matrix(count, outputs));
    const std::vector<float> found = results.to_host();
    for (std::size_t n = 0; n < count; ++n) {
      for (std::size_t column = 0; column < outputs; ++column)
        answer[column] = recentring.targets[column].undo(found[n * outputs + column]);
      take(rows[first + n], answer.data());
    }
  }
}

}  // namespace isokern::cli
