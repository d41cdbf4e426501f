#include "core/src/network/training/training_run.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "backends/kernel.hpp"
#include "backends/runtime/buffer.hpp"
#include "core/src/common/clear.hpp"
#include "core/src/common/divide_workspace.hpp"

namespace isokern::detail::network {
namespace {

std::string network_name(std::size_t which) { return "networks[" + std::to_string(which) + "]"; }

std::vector<std::int64_t> sorted_held_out(const Call& call, const NetworkSetup& network,
                                          std::size_t which, std::int64_t rows) {
  std::vector<std::int64_t> held_out = network.held_out;
  std::sort(held_out.begin(), held_out.end());
  held_out.erase(std::unique(held_out.begin(), held_out.end()), held_out.end());
  const std::string name = network_name(which) + ".held_out";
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
std::vector<std::int64_t> training_first(const std::vector<std::int64_t>& held_out,
                                         std::int64_t given, std::int64_t total) {
  std::vector<std::int64_t> order(total);
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.begin() + given, [&](std::int64_t row) {
    return !std::binary_search(held_out.begin(), held_out.end(), row);
  });
  return order;
}

/// Many networks run side by side, so each may then take longer on its one team.
template <class Tuning>
Regime choose_regime(const Plan& plan, std::int64_t samples, int largest_tile,
                     std::size_t networks) {
  constexpr int least_tile = 16;
  if (largest_tile < least_tile) return Regime::wide;
  const double work = static_cast<double>(samples) * plan.weight_count();
  return work <= Tuning::small_work * static_cast<double>(std::min<std::size_t>(
                                          networks, Tuning::concurrent_networks))
             ? Regime::small
             : Regime::tall;
}

/// Cuts the samples into tiles and parts. It looks at nothing but this network and its data.
template <class Space, class T>
void cut_samples(typename TrainingRun<Space, T>::Member& member) {
  constexpr int lanes = backend::pack_lanes<Space, T>;
  constexpr std::int64_t most_parts = Schedules<Space, T>::most_error_parts;
  constexpr std::int64_t tall_teams = most_parts / 2;
  constexpr std::int64_t least_tall_tile = 32;

  const Samples<T>& samples = member.network.samples;
  if (member.regime == Regime::wide) {
    constexpr std::int64_t outputs_in_part = 2048;
    member.parts.error_parts = static_cast<int>(std::min(
        backend::divide_up(samples.total * member.network.outputs, outputs_in_part), most_parts));
    member.parts.gradient_parts = 1;
    return;
  }
  std::int64_t tiles =
      backend::divide_up(samples.total, Schedules<Space, T>::largest_tile(member.plan));
  if (member.regime == Regime::tall)
    tiles =
        std::max(tiles, std::min(backend::divide_up(samples.total, least_tall_tile), tall_teams));
  const std::int64_t tile =
      backend::divide_up(backend::divide_up(samples.total, tiles), lanes) * lanes;
  member.network.tile = static_cast<int>(tile);
  if (member.regime == Regime::small) return;
  tiles = backend::divide_up(samples.total, tile);
  const std::int64_t part = backend::divide_up(tiles, most_parts) * tile;
  member.parts.error_parts = static_cast<int>(backend::divide_up(samples.total, part));
  member.parts.gradient_parts = static_cast<int>(backend::divide_up(samples.training, part));
}

}  // namespace

template <class Space, class T>
TrainingRun<Space, T>::TrainingRun(const Space& exec, const Call& call,
                                   const StackedRows<T>& inputs, const StackedRows<T>& targets,
                                   const std::vector<NetworkSetup>& networks,
                                   const TrainOptions& options)
    : exec_(exec) {
  const std::vector<std::size_t> split_of =
      prepare_splits(call, inputs, targets, networks, options.scale);
  for (std::size_t which = 0; which < networks.size(); ++which) {
    const Topology& topology = networks[which].topology;
    const std::size_t split = split_of[which];
    const Plan plan(call, network_name(which) + ".topology", topology,
                    has_missing(scalings_[split]));
    const int largest_tile = Schedules<Space, T>::largest_tile(plan);
    const Regime regime = options.regime != Regime::automatic
                              ? options.regime
                              : choose_regime<typename backend::Tuning<Space>::Network>(
                                    plan, splits_[split].total, largest_tile, networks.size());
    if (regime != Regime::wide && largest_tile == 0) {
      call.fail("options.regime",
                "needs " + network_name(which) + " to fit a team's scratch memory, and it does not",
                "automatic or wide");
    }
    DeviceNetwork<T> network{};
    network.layer_count = static_cast<int>(plan.layers().size());
    network.outputs = topology.widths.back();
    network.weight_count = plan.weight_count();
    network.samples = splits_[split];
    members_.push_back(Member{topology, plan, regime, split, network, {}});
    cut_samples<Space, T>(members_.back());
  }
  place_members();
}

template <class Space, class T>
TrainingRun<Space, T>::~TrainingRun() {
  backend::fence(exec_, "isokern::network::release");
}

template <class Space, class T>
std::vector<std::size_t> TrainingRun<Space, T>::prepare_splits(
    const Call& call, const StackedRows<T>& inputs, const StackedRows<T>& targets,
    const std::vector<NetworkSetup>& networks, bool scales) {
  const std::int64_t given = inputs.first.rows;
  const std::int64_t total = given + inputs.second.rows;
  std::map<std::vector<std::int64_t>, std::size_t> splits;
  std::vector<std::size_t> split_of(networks.size());
  for (std::size_t which = 0; which < networks.size(); ++which) {
    split_of[which] =
        splits.emplace(sorted_held_out(call, networks[which], which, given), splits.size())
            .first->second;
  }
  const auto count = static_cast<std::int64_t>(splits.size());
  const std::int64_t input_count = inputs.first.columns;
  const std::int64_t columns = input_count + targets.first.columns;
  constexpr std::int64_t line = 32;
  const std::int64_t pitch = backend::divide_up(total, line) * line;
  auto values = unplaced<T>(count, (columns + 1) * pitch);
  auto ranges = unplaced<ColumnRange>(count, columns);
  auto order = unplaced<std::int64_t>(1, total);
  divide_workspace(exec_, data_, values, ranges, order);

  const SampleKernels<Space, T> kernels{exec_};
  scalings_.resize(count);
  splits_.resize(count);
  constant_errors_.resize(count);
  for (const auto& [held_out, split] : splits) {
    const std::int64_t training = given - static_cast<std::int64_t>(held_out.size());
    backend::Transfer<Space>::to_device(exec_, order.data, training_first(held_out, given, total));
    ColumnRange* const own_ranges = &ranges(split, 0);
    const Samples<T> samples{&values(split, 0), &values(split, (input_count + 1) * pitch),
                             own_ranges,        pitch,
                             training,          total};
    const RowOrder trained{order.data, 0, training};
    const RowOrder all{order.data, 0, total};
    scalings_[split].inputs =
        kernels.find_ranges(inputs, trained, Column::input, scales, own_ranges);
    scalings_[split].targets =
        kernels.find_ranges(targets, trained, Column::target, scales, own_ranges + input_count);
    kernels.scale(inputs, all, Column::input, own_ranges, samples.inputs, pitch);
    kernels.scale(targets, all, Column::target, own_ranges + input_count, samples.targets, pitch);
    splits_[split] = samples;
  }
  return split_of;
}

template <class Space, class T>
double TrainingRun<Space, T>::constant_error(const Member& member) {
  std::optional<double>& error = constant_errors_[member.split];
  if (!error) {
    const Samples<T>& samples = splits_[member.split];
    error = SampleKernels<Space, T>{exec_}.constant_error(
        samples, samples.input_ranges + member.topology.widths.front(), member.network.outputs);
  }
  return *error;
}

template <class Space, class T>
void TrainingRun<Space, T>::place_members() {
  const auto count = static_cast<std::int64_t>(members_.size());
  const auto values_of = [](const Member& member) {
    return std::int64_t{member.plan.weight_count()} *
           (state_arrays + std::max(member.parts.gradient_parts, 1));
  };
  std::vector<Layer> all_layers;
  std::int64_t value_count = 0;
  std::int64_t small_count = 0;
  int rows = 0;
  int spare_rows = 0;
  for (const Member& member : members_) {
    all_layers.insert(all_layers.end(), member.plan.layers().begin(), member.plan.layers().end());
    value_count += values_of(member);
    small_count += member.regime == Regime::small ? 1 : 0;
    if (member.regime != Regime::wide) continue;
    rows = std::max(rows, member.plan.rows());
    spare_rows = std::max(spare_rows, Schedules<Space, T>::spare_rows(member.plan));
  }
  const std::int64_t pitch = splits_[0].pitch;
  auto layers = unplaced<Layer>(1, static_cast<std::int64_t>(all_layers.size()));
  auto values = unplaced<T>(1, value_count);
  auto activations = unplaced<T>(rows, pitch);
  auto spare = unplaced<T>(spare_rows, pitch);
  auto squares = unplaced<SquaredErrors>(1, Schedules<Space, T>::most_error_parts);
  auto before = unplaced<TrainStatus>(1, 1);
  small_networks_ = unplaced<DeviceNetwork<T>>(small_count, 1);
  statuses_ = unplaced<TrainStatus>(count, 1);
  histories_ = unplaced<EpochErrors>(count, most_epochs);
  divide_workspace(exec_, memory_, layers, values, activations, spare, squares, before,
                   small_networks_, statuses_, histories_);
  wide_rows_ = {{activations.data, pitch}, spare.data};
  // The gradients of the weights that pad a row are never written, and must be 0.
  clear(exec_, values.data, value_count);
  clear(exec_, histories_.data, count * most_epochs);
  backend::Transfer<Space>::to_device(exec_, layers.data, all_layers);

  std::vector<DeviceNetwork<T>> small;
  for (std::int64_t which = 0; which < count; ++which) {
    Member& member = members_[which];
    DeviceNetwork<T>& network = member.network;
    network.layers = std::exchange(layers.data, layers.data + network.layer_count);
    network.state = std::exchange(values.data, values.data + values_of(member));
    network.gradients = network.array(state_arrays);
    network.status = &statuses_(which, 0);
    network.history = &histories_(which, 0);
    member.parts.squares = squares.data;
    member.parts.before = before.data;
    if (member.regime == Regime::small) small.push_back(network);
  }
  backend::Transfer<Space>::to_device(exec_, small_networks_.data, small);
}

template <class Space, class T>
void TrainingRun<Space, T>::queue(const UpdateRule<T>& rule, int epochs,
                                  const std::vector<TrainStatus>& statuses) const {
  const Schedules<Space, T> schedules{exec_, rule};
  schedules.run_small(small_networks_.data, small_networks_.rows, epochs);
  for (std::size_t which = 0; which < members_.size(); ++which) {
    const Member& member = members_[which];
    if (member.regime == Regime::small || statuses[which].stop != Stop::not_yet) continue;
    for (int slot = epochs == 0 ? -1 : 0; slot < epochs; ++slot) {
      if (member.regime == Regime::tall) {
        schedules.run_tall(member.network, member.parts, slot);
      } else {
        schedules.run_wide(member.network, member.plan, wide_rows_, member.parts, slot);
      }
    }
  }
}

template <class Space, class T>
void TrainingRun<Space, T>::write_statuses(const std::vector<TrainStatus>& statuses) const {
  backend::Transfer<Space>::to_device(exec_, statuses_.data, statuses);
}

template <class Space, class T>
std::vector<TrainStatus> TrainingRun<Space, T>::read_statuses() const {
  return backend::Transfer<Space>::to_host(exec_, statuses_.data, members_.size());
}

template <class Space, class T>
std::vector<EpochErrors> TrainingRun<Space, T>::read_histories() const {
  return backend::Transfer<Space>::to_host(exec_, histories_.data, members_.size() * most_epochs);
}

#define ISOKERN_INSTANTIATE(Space, T) template class TrainingRun<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
