#include "cli/network_on_backend.hpp"

#include "backends/buffer.hpp"
#include "isokern/network.hpp"

namespace isokern::cli {

std::size_t train_on_backend(const io::Dataset<float>& data, io::SavedModel<float>& saved,
                             const std::filesystem::path& file, const TrainingLimits& limits,
                             const TrainListener& listener) {
  using Floats = backend::Buffer<float>;
  io::SavedTraining<float>& training = saved.training;
  Trainer<float> trainer(ExecutionSpace(),
                         Floats(data.inputs).matrix(data.rows, saved.schema.inputs.size()),
                         Floats(data.targets).matrix(data.rows, saved.schema.outputs()),
                         training.networks, training.options);
  for (std::size_t which = 0; which < training.states.size(); ++which)
    trainer.restore(training.states[which], which);
  const auto take_results = [&] {
    training.states.clear();
    for (std::size_t which = 0; which < trainer.size(); ++which)
      training.states.push_back(trainer.state(which));
    saved.model = trainer.model(trainer.best());
  };
  take_results();
  io::detail::check_can_save(file, saved);
  trainer.on_progress(listener);
  trainer.train(limits.epochs, limits.goal);
  take_results();
  return trainer.best();
}

std::vector<float> predict_on_backend(const Model<float>& model, const io::Dataset<float>& data) {
  const backend::Buffer<float> inputs(data.inputs);
  const backend::Buffer<float> outputs(data.rows * model.topology.widths.back());
  Network<float>(ExecutionSpace(), model)
      .predict(inputs.matrix(data.rows, model.topology.widths.front()),
               outputs.matrix(data.rows, model.topology.widths.back()));
  return outputs.to_host();
}

}  // namespace isokern::cli
