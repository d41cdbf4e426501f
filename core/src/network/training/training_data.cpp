#include "core/src/network/training/training_data.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "backends/runtime/buffer.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/network/plan.hpp"

namespace isokern::detail::network {
namespace {

std::vector<std::int64_t> sorted_held_out(const Call& call, const NetworkSetup& network,
                                          std::size_t which, std::int64_t rows) {
  std::vector<std::int64_t> held_out = network.held_out;
  std::sort(held_out.begin(), held_out.end());
  held_out.erase(std::unique(held_out.begin(), held_out.end()), held_out.end());
  const std::string name = "networks[" + std::to_string(which) + "].held_out";
  if (!held_out.empty() && (held_out.front() < 0 || held_out.back() >= rows)) {
    call.fail(name,
              "holds " + std::to_string(held_out.front() < 0 ? held_out.front() : held_out.back()),
              "rows from 0 to " + std::to_string(rows - 1));
  }
  if (static_cast<std::int64_t>(held_out.size()) == rows)
    call.fail(name, "holds every row", "some left to train on");
  return held_out;
}

/// The training rows in order, then the rest.
std::vector<int> training_first(const std::vector<std::int64_t>& held_out, std::int64_t given,
                                std::int64_t total) {
  std::vector<int> order(total);
  std::iota(order.begin(), order.end(), 0);
  std::size_t left_out = 0;
  for (int row = 0; row < given; ++row) {
    const bool is_held_out = left_out < held_out.size() && held_out[left_out] == row;
    order[is_held_out ? given - held_out.size() + left_out++ : row - left_out] = row;
  }
  return order;
}

}  // namespace

template <class Space, class T>
TrainingData<Space, T>::TrainingData(const Space& exec, const Call& call, const GivenRows<T>& given,
                                     const std::vector<NetworkSetup>& networks, bool scales)
    : exec_(exec), is_encoded_(networks[0].topology.is_encoded()) {
  const Topology& topology = networks[0].topology;
  const std::int64_t rows = given.inputs.first.rows;
  const std::int64_t total = rows + given.inputs.second.rows;
  std::map<std::vector<std::int64_t>, std::size_t> numbers;
  for (std::size_t which = 0; which < networks.size(); ++which) {
    split_of_.push_back(
        numbers.emplace(sorted_held_out(call, networks[which], which, rows), numbers.size())
            .first->second);
  }
  splits_.resize(numbers.size());
  const auto count = static_cast<std::int64_t>(numbers.size());
  const int inputs = topology.input_columns();
  auto ranges = unplaced<ColumnRange>(count, inputs + topology.widths.back());
  auto orders = unplaced<int>(count, total);
  targets_ = unplaced<T>(total, topology.target_columns());
  weights_ = unplaced<T>(1, given.weights ? total : 0);
  divide_workspace(exec, memory_, ranges, orders, targets_, weights_);

  const SampleKernels<Space, T> kernels{exec};
  kernels.scale_lines(given.targets, 0, nullptr, targets_);
  const std::vector<T> weights =
      given.weights ? copy_weights(call, *given.weights) : std::vector<T>();
  for (const auto& [held_out, number] : numbers) {
    const std::vector<int> order = training_first(held_out, rows, total);
    const auto training = static_cast<int>(rows - held_out.size());
    const auto weight_of = [&](std::int64_t first, std::int64_t end) {
      if (weights.empty()) return static_cast<double>(end - first);
      return std::accumulate(order.begin() + first, order.begin() + end, 0.0,
                             [&](double sum, int row) { return sum + weights[row]; });
    };
    Split<T>& split = splits_[number] = {plain_scaling(topology),
                                         &orders(number, 0),
                                         &ranges(number, 0),
                                         training,
                                         static_cast<int>(total - training),
                                         weight_of(0, training),
                                         weight_of(training, total)};
    if (split.training_weight == 0)
      call.fail("row_weights", "are 0 in all training rows", "some above 0");
    backend::Transfer<Space>::to_device(exec, split.order, order);
    const auto find = [&](bool is_needed, std::vector<ColumnRange>& found,
                          const StackedRows<T>& from, Column kind, ColumnRange* to) {
      if (!is_needed) return backend::Transfer<Space>::to_device(exec, to, found);
      found = kernels.find_ranges(from, {split.order, training}, kind, scales, to);
    };
    find(!is_encoded_, split.scaling.inputs, given.inputs, Column::input, split.ranges);
    find(topology.loss != Loss::cross_entropy, split.scaling.targets, given.targets, Column::target,
         split.ranges + inputs);
  }
}

template <class Space, class T>
std::vector<T> TrainingData<Space, T>::copy_weights(const Call& call,
                                                    const Vector<const T>& weights) {
  const StackedRows<T> column{{weights.data, weights.size, 1, weights.stride, 1}};
  SampleKernels<Space, T>{exec_}.scale_lines(column, 0, nullptr, weights_.transposed());
  std::vector<T> found = backend::Transfer<Space>::to_host(exec_, weights_.data, weights.size);
  for (std::size_t row = 0; row < found.size(); ++row) {
    if (found[row] >= 0 && found[row] <= 1e15) continue;
    call.fail("row_weights(" + std::to_string(row) + ")", "is " + to_text(found[row]), "0 to 1e15");
  }
  return found;
}

template <class Space, class T>
void TrainingData<Space, T>::copy_inputs(const GivenRows<T>& given) {
  constexpr std::int64_t lanes = backend::product_lanes<Space>;
  constexpr std::int64_t alignment = 32;
  const std::int64_t total = targets_.rows;
  const std::int64_t inputs = given.inputs.first.columns;
  const std::int64_t pitch = backend::divide_up(total, alignment) * alignment;
  // An encoding takes single values as they are, so all splits share one copy without padding.
  const std::int64_t line = is_encoded_ ? inputs : backend::divide_up(inputs, lanes) * lanes;
  auto columns = unplaced<T>(0, (inputs + 1 + targets_.columns) * pitch);
  auto lines = unplaced<T>(0, total * line);
  for (const Split<T>& split : splits_) {
    columns.rows += split.needs_columns ? 1 : 0;
    lines.rows += split.needs_lines && !(is_encoded_ && lines.rows > 0) ? 1 : 0;
  }
  divide_workspace(exec_, copies_, columns, lines);

  const SampleKernels<Space, T> kernels{exec_};
  const Matrix<T> shared{lines.data, total, line, line, 1};
  if (is_encoded_) kernels.scale_lines(given.inputs, 0, nullptr, shared);
  for (Split<T>& split : splits_) {
    split.lines = {lines.data, static_cast<int>(line)};
    if (split.needs_lines && !is_encoded_) {
      kernels.scale_lines(given.inputs, 0, split.ranges, {lines.data, total, line, line, 1});
      lines.data += lines.columns;
    }
    if (!split.needs_columns) continue;
    T* const first = std::exchange(columns.data, columns.data + columns.columns);
    split.columns = {first, first + (inputs + 1) * pitch, split.ranges, pitch, split.training,
                     total};
    const RowOrder all{split.order, total};
    kernels.scale(given.inputs, all, Column::input, split.ranges, first, pitch);
    kernels.scale(given.targets, all, Column::target, split.ranges + inputs, split.columns.targets,
                  pitch);
  }
}

template <class Space, class T>
double TrainingData<Space, T>::constant_error(std::size_t which) {
  Split<T>& split = split_of(which);
  if (!split.constant_error) {
    split.constant_error = SampleKernels<Space, T>{exec_}.constant_error(
        targets_, {split.order, split.training}, split.ranges + split.scaling.inputs.size());
  }
  return *split.constant_error;
}

#define ISOKERN_INSTANTIATE(Space, T) template class TrainingData<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
