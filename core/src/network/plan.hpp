// Where a network's weights and activations lie.
//
// Activations have a row for each neuron and a column for each sample, and each layer's rows end
// in a row of ones for the next layer's bias. Weights have a row for each input, the bias last, and
// a column for each neuron.
#pragma once

#include <string>
#include <vector>

#include "backends/kernel.hpp"
#include "core/src/common/call.hpp"
#include "isokern/detail/model_rules.hpp"

namespace isokern::detail::network {

struct alignas(16) Layer {
  static constexpr int none = -1;

  int inputs;
  int neurons;
  int first_weight;
  /// 0 for the stage that prepares the inputs. For missing ones it has a plane of biases and one of
  /// weights, and for an encoding the embeddings and then the factors.
  int pitch;
  /// `input_row` is none where the inputs are the data's. A layer's outputs are later overwritten
  /// with its local gradients, and so are the gates.
  int input_row;
  int output_row;
  /// Both are none unless the layer is gated.
  int activation_row;
  int gate_row;

  ISOKERN_INLINE bool fills_missing() const { return pitch == 0; }
  ISOKERN_INLINE int plane() const { return (inputs + neuron_block - 1) & -neuron_block; }
  ISOKERN_INLINE int blocks() const { return pitch / neuron_block; }
};

class Plan {
 public:
  /// The topology must be sound. Rows of weights are padded to a multiple of `block`.
  Plan(Topology topology, bool has_missing, int block = neuron_block);

  bool operator==(const Plan& other) const {
    return topology_ == other.topology_ && has_missing_ == other.has_missing_;
  }

  const Topology& topology() const { return topology_; }
  bool has_missing() const { return has_missing_; }
  int padded(std::int64_t count) const {
    return static_cast<int>(backend::divide_up(count, block_)) * block_;
  }

  /// Those of the space network, then those of the main one.
  const std::vector<Layer>& layers() const { return layers_; }
  std::size_t space_layers() const { return space_layers_; }
  int rows() const { return rows_; }
  int weight_count() const { return weight_count_; }

  /// Also checks their shapes, and that they are finite.
  template <class T>
  std::vector<T> pack(const Call& call, const std::string& name, const Weights<T>& weights) const;

  template <class T>
  Weights<T> unpack(const T* packed) const;

 private:
  void add_chain(const std::vector<int>& widths, const std::vector<int>& gated);

  /// Calls visit(weight, its place among the packed ones) for every weight.
  template <class Given, class Visit>
  void for_each_weight(Given& weights, const Visit& visit) const;

  Topology topology_;
  bool has_missing_;
  int block_;
  std::vector<Layer> layers_;
  std::size_t space_layers_ = 0;
  int rows_ = 0;
  int weight_count_ = 0;
};

void check_topology(const Call& call, const std::string& name, const Topology& topology);

/// Whether the network has weights for missing inputs.
bool has_missing(const Topology& topology, const Scaling& scaling);

/// The ranges that change nothing.
Scaling plain_scaling(const Topology& topology);

/// Gives each input of each network a bias of 0 and a weight of 1 for when it is present.
template <class T>
void add_missing_weights(const Topology& topology, Weights<T>& weights);

}  // namespace isokern::detail::network
