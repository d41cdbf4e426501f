// Dense networks whose neurons may be gated: predicting, training, and one layer alone.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "isokern/detail/array.hpp"
#include "isokern/error.hpp"
#include "isokern/model.hpp"
#include "isokern/output_layer.hpp"
#include "isokern/trainer.hpp"

namespace isokern {

/// A model on the device. It allocates only when a call needs more than all before it.
template <class T, class Space = ExecutionSpace>
class Network {
  static_assert(detail::is_real<T>, "isokern: expected float or double");

 public:
  /// Checks `model` and copies it to the device. All work is queued on `exec`.
  Network(const Space& exec, Model<T> model);

  /// Predicts the mean of the models' predictions. They must agree in inputs and outputs.
  Network(const Space& exec, std::vector<Model<T>> models);

  Network(Network&&) noexcept;
  Network& operator=(Network&&) noexcept;
  ~Network();

  /// `which` counts the models in the order given. New weights must fit the same topology.
  const Model<T>& model(std::size_t which = 0) const;
  void set_weights(const Weights<T>& weights, std::size_t which = 0);

  std::size_t workspace_bytes() const;

  /// Waits for `exec` while it checks that no input is infinite.
  /// @param inputs   samples x inputs, in which NaN is missing
  /// @param outputs  samples x outputs, in the targets' units, or the classes' probabilities
  template <class Inputs, class Outputs>
  void predict(const Inputs& inputs, const Outputs& outputs) {
    run(detail::as_matrix<const T, Space>(inputs), detail::as_matrix<T, Space>(outputs));
  }

 private:
  void run(const detail::Matrix<const T>& inputs, const detail::Matrix<T>& outputs);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace isokern
