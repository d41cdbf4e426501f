#include "perf/peers/fann_peer.hpp"

#include <algorithm>
#include <memory>

#ifdef ISOKERN_HAS_FANN
#include <floatfann.h>
#endif

namespace isokern::perf {

std::function<void()> fann_epoch([[maybe_unused]] const std::vector<int>& widths,
                                 [[maybe_unused]] const std::vector<float>& inputs,
                                 [[maybe_unused]] const std::vector<float>& targets) {
#ifdef ISOKERN_HAS_FANN
  const std::vector<unsigned> layers(widths.begin(), widths.end());
  const std::shared_ptr<fann> network(fann_create_standard_array(layers.size(), layers.data()),
                                      fann_destroy);
  const std::shared_ptr<fann_train_data> data(
      fann_create_train(inputs.size() / layers.front(), layers.front(), layers.back()),
      fann_destroy_train);
  std::copy(inputs.begin(), inputs.end(), data->input[0]);
  std::copy(targets.begin(), targets.end(), data->output[0]);
  fann_set_training_algorithm(network.get(), FANN_TRAIN_BATCH);
  fann_set_activation_function_hidden(network.get(), FANN_SIGMOID);
  fann_set_activation_function_output(network.get(), FANN_SIGMOID);
  return [network, data] { fann_train_epoch(network.get(), data.get()); };
#else
  return {};
#endif
}

}  // namespace isokern::perf
