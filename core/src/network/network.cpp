// Predicts with one model, or with the mean of several.
#include "isokern/network.hpp"

#include <algorithm>
#include <cmath>

#include "backends/kernel.hpp"
#include "backends/runtime/buffer.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/network/training/schedules.hpp"

namespace isokern {
namespace detail::network {
namespace {

/// Adds one model's share of the prediction, in the targets' units.
template <class T>
struct AddPredictions {
  Panel<T, std::int64_t> rows;
  const ColumnRange* ranges;
  Matrix<T> outputs;
  double share;
  bool is_first;

  ISOKERN_INLINE void operator()(std::int64_t at) const {
    const auto output = static_cast<int>(at / outputs.rows);
    const std::int64_t sample = at % outputs.rows;
    const double along = *rows.at(output, sample);
    const double prediction = ranges[output].low * (1 - along) + ranges[output].high * along;
    outputs(sample, output) =
        static_cast<T>((is_first ? 0 : outputs(sample, output)) + share * prediction);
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
    const detail::network::Plan plan(call, "model.topology", model.topology,
                                     detail::network::has_missing(model.scaling));
    const std::vector<int>& widths = model.topology.widths;
    if (model.scaling.inputs.empty() && model.scaling.targets.empty()) {
      model.scaling = {std::vector<ColumnRange>(widths.front()),
                       std::vector<ColumnRange>(widths.back(), {0, 1})};
    }
    detail::network::check_scaling(call, "model.scaling.inputs", model.scaling.inputs,
                                   widths.front());
    detail::network::check_scaling(call, "model.scaling.targets", model.scaling.targets,
                                   widths.back());
    const std::vector<int>& first = models[0].topology.widths;
    if (widths.front() != first.front() || widths.back() != first.back())
      call.fail("models", "differ in inputs or outputs", "the same for all");
    state_->members.push_back({model, plan});
    weight_count += plan.weight_count();
  }
  const std::vector<int>& widths = models[0].topology.widths;
  auto weights = detail::unplaced<T>(1, weight_count);
  auto ranges = detail::unplaced<ColumnRange>(static_cast<std::int64_t>(models.size()),
                                              widths.front() + widths.back());
  detail::divide_workspace(exec, state_->memory, weights, ranges);
  for (std::size_t which = 0; which < models.size(); ++which) {
    auto& member = state_->members[which];
    member.weights = std::exchange(weights.data, weights.data + member.plan.weight_count());
    member.ranges = &ranges(which, 0);
    backend::Transfer<Space>::to_device(exec, member.ranges, member.model.scaling.inputs);
    backend::Transfer<Space>::to_device(exec, member.ranges + widths.front(),
                                        member.model.scaling.targets);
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
  const std::vector<int>& widths = model().topology.widths;
  const detail::Argument given("inputs", inputs);
  const detail::Argument predicted("outputs", outputs);
  call.check_extents(given, inputs.rows, widths.front(), "a column for each input");
  call.check_extents(predicted, inputs.rows, widths.back(), "samples x outputs");
  call.check_separate(detail::Arguments{predicted}, detail::Arguments{given});
  kernels.check_values(call, "inputs", inputs, detail::network::Column::input);

  int most_rows = 0;
  for (const auto& member : state.members) most_rows = std::max(most_rows, member.plan.rows());
  constexpr std::int64_t block_values = 1 << 25;
  constexpr std::int64_t line = 32;
  const std::int64_t pitch =
      backend::divide_up(std::min(inputs.rows, block_values / (most_rows + widths.front()) + 1),
                         line) *
      line;
  auto scaled = detail::unplaced<T>(widths.front() + 1, pitch);
  auto rows = detail::unplaced<T>(most_rows, pitch);
  detail::divide_workspace(state.exec, state.workspace, scaled, rows);
  const detail::network::Panel<T, std::int64_t> panel{rows.data, pitch};
  for (std::int64_t first = 0; first < inputs.rows; first += pitch) {
    const std::int64_t count = std::min(pitch, inputs.rows - first);
    const detail::Matrix<T> block{&outputs(first, 0), count, outputs.columns, outputs.row_stride,
                                  outputs.column_stride};
    for (const auto& member : state.members) {
      kernels.scale(detail::network::StackedRows<T>{inputs},
                    detail::network::RowOrder{nullptr, first, count},
                    detail::network::Column::input, member.ranges, scaled.data, pitch);
      detail::network::Schedules<Space, T>::forward(
          state.exec, member.plan, member.weights,
          detail::network::Samples<T>{scaled.data, nullptr, member.ranges, pitch, 0, count}, panel);
      backend::for_each(
          state.exec, "isokern::network::add_predictions", count * outputs.columns,
          detail::network::AddPredictions<T>{panel.from(member.plan.layers().back().output_row),
                                             member.ranges + widths.front(), block,
                                             1 / static_cast<double>(state.members.size()),
                                             &member == state.members.data()});
    }
  }
}

#define ISOKERN_INSTANTIATE(Space, T) template class Network<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
