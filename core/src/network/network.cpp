// Predicts with one model, or with the mean of several.
#include "isokern/network.hpp"

#include <algorithm>
#include <cmath>

#include "backends/kernel.hpp"
#include "backends/runtime/buffer.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/network/layered/descriptions.hpp"
#include "core/src/network/layered/launches.hpp"
#include "core/src/network/samples.hpp"

namespace isokern {
namespace detail::network {
namespace {

/// Adds one model's share of the prediction, in the targets' units.
template <class T>
struct AddPredictions {
  static constexpr bool fuses = true;

  Values<T> last_stage;
  Loss loss;
  const ColumnRange* ranges;
  Matrix<T> outputs;
  double share;
  bool is_first;

  ISOKERN_INLINE void operator()(std::int64_t row) const {
    const auto add = [&](int j, double along) {
      const double prediction = ranges[j].low * (1 - along) + ranges[j].high * along;
      outputs(row, j) = backend::with_plain_nan(
          static_cast<T>((is_first ? 0 : outputs(row, j)) + share * prediction));
    };
    Losses::with(loss, [&](auto formula) {
      decltype(formula)::predict(last_stage[static_cast<int>(row)],
                                 static_cast<int>(outputs.columns), add);
    });
  }
};

void check_scaling(const Call& call, const char* name, const std::vector<ColumnRange>& ranges,
                   int expected) {
  if (ranges.size() != static_cast<std::size_t>(expected))
    call.fail(name, "has " + std::to_string(ranges.size()) + " ranges", std::to_string(expected));
  for (const ColumnRange& range : ranges) {
    if (!(range.low <= range.high) || !std::isfinite(range.low) || !std::isfinite(range.high) ||
        !std::isfinite(range.mean)) {
      call.fail(name,
                "holds a range from " + to_text(range.low) + " to " + to_text(range.high) +
                    " with mean " + to_text(range.mean),
                "finite values, rising");
    }
  }
}

}  // namespace
}  // namespace detail::network

template <class T, class Space>
struct Network<T, Space>::State {
  struct Member {
    Model<T> model;
    detail::network::Plan plan;
    T* weights = nullptr;
    /// Those of the inputs, then those of the targets.
    ColumnRange* ranges = nullptr;
  };

  Space exec;
  std::vector<Member> members;
  detail::network::Descriptions<Space> descriptions;
  Workspace<Space> memory;
  Workspace<Space> workspace;

  explicit State(const Space& instance) : exec(instance) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() { backend::fence(exec, "isokern::network::release"); }

  Member& member(std::size_t which) {
    if (which >= members.size())
      detail::Call("Network").fail("which", "is " + std::to_string(which),
                                   "less than " + std::to_string(members.size()));
    return members[which];
  }

  /// The members take turns with the workspace, a block of rows at a time.
  void predict(const detail::Matrix<const T>& inputs, const detail::Matrix<T>& outputs) {
    namespace network = detail::network;
    using Launches = network::LayeredLaunches<Space, T>;
    int width = 0;
    for (const network::Stages& kind : descriptions.kinds()) width = std::max(width, kind.width);
    const int line = members[0].plan.padded(inputs.columns);
    constexpr std::int64_t block_values =
        std::min<std::int64_t>(1 << 25, backend::Tuning<Space>::Network::chunk_bytes / sizeof(T));
    const auto block = static_cast<int>(std::min(inputs.rows, block_values / (width + line) + 1));
    auto scaled = detail::unplaced<T>(block, line);
    auto values = detail::unplaced<T>(block, width);
    auto on_device = detail::unplaced<network::LayeredNetwork<T>>(members.size(), 1);
    detail::divide_workspace(exec, workspace, scaled, values, on_device);
    std::vector<network::LayeredNetwork<T>> networks(members.size());
    for (std::size_t which = 0; which < members.size(); ++which) {
      descriptions.describe(which, networks[which]);
      networks[which].state = members[which].weights;
      networks[which].inputs = {scaled.data, line};
      networks[which].input_ranges = members[which].ranges;
      networks[which].values = values.data;
      networks[which].batch_rows = block;
    }
    backend::Transfer<Space>::to_device(exec, on_device.data, networks);

    for (std::int64_t first = 0; first < inputs.rows; first += block) {
      scaled.rows = std::min<std::int64_t>(block, inputs.rows - first);
      // A last block that is short keeps its matrices closer together.
      const network::Chunk chunk{network::Chunk::Of::training, 0, static_cast<int>(scaled.rows), 0};
      const detail::Matrix<T> part{&outputs(first, 0), scaled.rows, outputs.columns,
                                   outputs.row_stride, outputs.column_stride};
      for (std::size_t which = 0; which < members.size(); ++which) {
        const Member& member = members[which];
        const network::Stages& stages = descriptions.stages(which);
        network::SampleKernels<Space, T>{exec}.scale_lines({inputs}, first, member.ranges, scaled);
        Launches(exec, on_device.data + which, 1, {stages}, {})
            .pass(Launches::Pass::predict, chunk, chunk.capacity);
        backend::for_each(
            exec, "isokern::network::add_predictions", part.rows,
            network::AddPredictions<T>{networks[which].outputs(stages.list.back(), chunk),
                                       member.model.topology.loss, member.ranges + inputs.columns,
                                       part, 1 / static_cast<double>(members.size()), which == 0});
      }
    }
  }
};

template <class T, class Space>
Network<T, Space>::Network(const Space& exec, Model<T> model)
    : Network(exec, std::vector<Model<T>>(1, std::move(model))) {}

template <class T, class Space>
Network<T, Space>::Network(const Space& exec, std::vector<Model<T>> models)
    : state_(std::make_unique<State>(exec)) {
  const detail::Call call("Network");
  if (models.empty()) call.fail("models", "is empty", "at least one");
  std::int64_t weight_count = 0;
  for (Model<T>& model : models) {
    const Topology& topology = model.topology;
    detail::network::check_topology(call, "model.topology", topology);
    const detail::network::Plan plan(topology,
                                     detail::network::has_missing(topology, model.scaling),
                                     backend::product_lanes<Space>);
    const std::vector<int>& widths = topology.widths;
    if (model.scaling.inputs.empty() && model.scaling.targets.empty())
      model.scaling = detail::network::plain_scaling(topology);
    detail::network::check_scaling(call, "model.scaling.inputs", model.scaling.inputs,
                                   topology.input_columns());
    detail::network::check_scaling(call, "model.scaling.targets", model.scaling.targets,
                                   widths.back());
    const Topology& first = models[0].topology;
    if (topology.input_columns() != first.input_columns() || widths.back() != first.widths.back())
      call.fail("models", "differ in inputs or outputs", "the same for all");
    state_->members.push_back({model, plan});
    weight_count += plan.weight_count();
  }
  std::vector<const detail::network::Plan*> plans;
  for (const auto& member : state_->members) plans.push_back(&member.plan);
  state_->descriptions = detail::network::Descriptions<Space>(exec, plans);
  const int inputs = models[0].topology.input_columns();
  auto weights = detail::unplaced<T>(1, weight_count);
  auto ranges = detail::unplaced<ColumnRange>(static_cast<std::int64_t>(models.size()),
                                              inputs + models[0].topology.widths.back());
  detail::divide_workspace(exec, state_->memory, weights, ranges);
  for (std::size_t which = 0; which < models.size(); ++which) {
    auto& member = state_->members[which];
    member.weights = std::exchange(weights.data, weights.data + member.plan.weight_count());
    member.ranges = &ranges(which, 0);
    backend::Transfer<Space>::to_device(exec, member.ranges, member.model.scaling.inputs);
    backend::Transfer<Space>::to_device(exec, member.ranges + inputs, member.model.scaling.targets);
    set_weights(models[which].weights, which);
  }
}

template <class T, class Space>
Network<T, Space>::Network(Network&&) noexcept = default;

template <class T, class Space>
Network<T, Space>& Network<T, Space>::operator=(Network&&) noexcept = default;

template <class T, class Space>
Network<T, Space>::~Network() = default;

template <class T, class Space>
const Model<T>& Network<T, Space>::model(std::size_t which) const {
  return state_->member(which).model;
}

template <class T, class Space>
void Network<T, Space>::set_weights(const Weights<T>& weights, std::size_t which) {
  const detail::Call call("Network::set_weights");
  auto& member = state_->member(which);
  backend::Transfer<Space>::to_device(state_->exec, member.weights,
                                      member.plan.pack(call, "weights", weights));
  member.model.weights = weights;
}

template <class T, class Space>
std::size_t Network<T, Space>::workspace_bytes() const {
  return state_->workspace.bytes();
}

template <class T, class Space>
void Network<T, Space>::run(const detail::Matrix<const T>& inputs,
                            const detail::Matrix<T>& outputs) {
  State& state = *state_;
  const detail::Call call("Network::predict");
  const detail::network::SampleKernels<Space, T> kernels{state.exec};
  const int columns = model().topology.input_columns();
  const detail::Argument given("inputs", inputs);
  const detail::Argument predicted("outputs", outputs);
  call.check_extents(given, inputs.rows, columns, "a column for each input");
  call.check_extents(predicted, inputs.rows, model().topology.widths.back(), "samples x outputs");
  call.check_separate(detail::Arguments{predicted}, detail::Arguments{given});
  kernels.check_values(call, "inputs", inputs, detail::network::Column::input);

  if (inputs.rows > 0) state.predict(inputs, outputs);
}

#define ISOKERN_INSTANTIATE(Space, T) template class Network<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
