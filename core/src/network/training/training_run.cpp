#include "core/src/network/training/training_run.hpp"

#include <algorithm>

#include "backends/kernel.hpp"
#include "backends/runtime/buffer.hpp"
#include "core/src/common/clear.hpp"
#include "core/src/common/divide_workspace.hpp"

namespace isokern::detail::network {
namespace {

/// Whether the small, the tall and the wide schedule can train this network.
bool is_plain(const NetworkSetup& network, const TrainOptions& options, bool has_row_weights) {
  const Topology& topology = network.topology;
  return topology.activation == Sigmoid::id && topology.loss == SigmoidSquaredError::id &&
         !topology.is_encoded() && network.dropout == 0 && options.optimizer == AdaptiveSteps::id &&
         options.batch == 0 && !options.allows_bfloat16 && !has_row_weights;
}

/// For a plain network. The small regime gives it one team, which suits little work, or so many
/// networks that they fill the device. Tall and wide ones take turns, which suits one alone.
template <class Tuning>
Regime choose_regime(const Plan& plan, std::int64_t samples, int largest_tile,
                     std::size_t networks) {
  constexpr int least_tile = 16;
  const double work = static_cast<double>(samples) * plan.weight_count();
  if (largest_tile < least_tile)
    return networks == 1 && work >= Tuning::wide_work ? Regime::wide : Regime::layered;
  if (networks == 1) return work <= Tuning::small_work ? Regime::small : Regime::tall;
  if (networks < Tuning::concurrent_networks)
    return work <= Tuning::small_work / 2 ? Regime::small : Regime::layered;
  const bool is_narrow = plan.weight_count() <= Tuning::narrow_weights;
  return is_narrow || work <= Tuning::small_work ? Regime::small : Regime::layered;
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
TrainingRun<Space, T>::TrainingRun(const Space& exec, const Call& call, const GivenRows<T>& given,
                                   const std::vector<NetworkSetup>& networks,
                                   const TrainOptions& options)
    : exec_(exec),
      rule_{static_cast<T>(options.up),
            static_cast<T>(options.down),
            static_cast<T>(options.max_step),
            static_cast<T>(options.momentum),
            options.robust && options.optimizer == AdaptiveSteps::id,
            options.patience,
            options.schedule_epochs},
      data_(exec, call, given, networks, options.scale) {
  for (std::size_t which = 0; which < networks.size(); ++which) {
    const Topology& topology = networks[which].topology;
    Split<T>& split = data_.split_of(which);
    Plan plan(topology, has_missing(topology, split.scaling));
    const int largest_tile = Schedules<Space, T>::largest_tile(plan);
    const bool has_choice = is_plain(networks[which], options, given.weights.has_value());
    // start_layered finds out whether the fused schedule serves.
    Regime regime = options.regime == Regime::fused ? Regime::layered : options.regime;
    if (regime == Regime::automatic) {
      regime = has_choice ? choose_regime<typename backend::Tuning<Space>::Network>(
                                plan, data_.targets().rows, largest_tile, networks.size())
                          : Regime::layered;
    }
    const std::string needs = "needs networks[" + std::to_string(which) + "] to ";
    if (regime != Regime::layered && !has_choice) {
      call.fail("options.regime",
                needs + "be a plain sigmoid network, with adaptive steps on full batches",
                "automatic or layered");
    }
    if ((regime == Regime::small || regime == Regime::tall) && largest_tile == 0) {
      call.fail("options.regime", needs + "fit a team's scratch memory, and it does not",
                "automatic, wide or layered");
    }
    (regime == Regime::layered ? split.needs_lines : split.needs_columns) = true;
    if (regime == Regime::layered)
      plan = Plan(topology, plan.has_missing(), backend::product_lanes<Space>);
    members_.push_back(Member{std::move(plan), regime, {}, {}});
  }
  data_.copy_inputs(given);
  for (std::size_t which = 0; which < networks.size(); ++which) {
    Member& member = members_[which];
    member.network.layer_count = static_cast<int>(member.plan.layers().size());
    member.network.outputs = member.plan.topology().widths.back();
    member.network.weight_count = member.plan.weight_count();
    member.network.samples = data_.split_of(which).columns;
    if (member.regime != Regime::layered) cut_samples<Space, T>(member);
  }
  place_members();
  start_layered(call, networks, options, given.inputs.first.rows);
  for (Member& member : members_) {
    if (member.regime == Regime::layered) member.regime = layered_->regime();
  }
}

template <class Space, class T>
TrainingRun<Space, T>::~TrainingRun() {
  backend::fence(exec_, "isokern::network::release");
}

template <class Space, class T>
void TrainingRun<Space, T>::start_layered(const Call& call,
                                          const std::vector<NetworkSetup>& networks,
                                          const TrainOptions& options, std::int64_t rows) {
  std::vector<typename LayeredSchedule<Space, T>::Member> layered;
  for (std::size_t which = 0; which < networks.size(); ++which) {
    if (members_[which].regime != Regime::layered) continue;
    const Split<T>& split = data_.split_of(which);
    LayeredNetwork<T> network{};
    static_cast<NetworkState<T>&>(network) = members_[which].network;
    network.inputs = split.lines;
    network.input_ranges = split.ranges;
    network.targets = data_.targets();
    network.target_ranges = split.ranges + split.scaling.inputs.size();
    network.row_weights = data_.row_weights();
    network.order = split.order;
    network.training_rows = split.training;
    network.validation_rows = split.validation;
    network.batch_rows = static_cast<int>(
        std::min<std::int64_t>(options.batch > 0 ? options.batch : rows, split.training));
    network.mean_weight = split.training_weight / split.training;
    network.validation_weight = split.validation_weight;
    network.seed = networks[which].seed;
    network.rate = networks[which].rate;
    network.decay = networks[which].decay;
    network.dropout = networks[which].dropout;
    layered.push_back({&members_[which].plan, network});
  }
  if (layered.empty()) return;
  const std::int64_t updates = options.batch == 0 ? 1
                               : options.epoch_batches > 0
                                   ? options.epoch_batches
                                   : backend::divide_up(rows, options.batch);
  layered_.emplace(exec_, call, std::move(layered),
                   Lesson<T>{networks[0].topology.loss, options.optimizer, rule_,
                             static_cast<int>(updates), options.allows_bfloat16},
                   options.batch > 0, options.regime);
}

template <class Space, class T>
void TrainingRun<Space, T>::place_members() {
  const auto count = static_cast<std::int64_t>(members_.size());
  const auto values_of = [](const Member& member) {
    const int gradients = member.regime == Regime::small ? 1 : member.parts.gradient_parts;
    return std::int64_t{member.plan.weight_count()} * (state_arrays + gradients);
  };
  std::vector<Layer> all_layers;
  std::int64_t value_count = 0;
  std::int64_t small_count = 0;
  int rows = 0;
  int spare_rows = 0;
  std::int64_t pitch = 0;
  for (const Member& member : members_) {
    all_layers.insert(all_layers.end(), member.plan.layers().begin(), member.plan.layers().end());
    value_count += values_of(member);
    small_count += member.regime == Regime::small ? 1 : 0;
    if (member.regime != Regime::wide) continue;
    pitch = member.network.samples.pitch;
    rows = std::max(rows, member.plan.rows());
    spare_rows = std::max(spare_rows, Schedules<Space, T>::spare_rows(member.plan));
  }
  auto layers = unplaced<Layer>(1, static_cast<std::int64_t>(all_layers.size()));
  auto values = unplaced<T>(1, value_count);
  auto activations = unplaced<T>(rows, pitch);
  auto spare = unplaced<T>(spare_rows, pitch);
  auto squares = unplaced<SquaredErrors>(1, Schedules<Space, T>::most_error_parts);
  auto before = unplaced<TrainStatus>(1, 1);
  small_networks_ = unplaced<DeviceNetwork<T>>(small_count, 1);
  statuses_ = unplaced<TrainStatus>(count, 1);
  histories_ = unplaced<EpochErrors>(most_epochs, count);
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
    network.history = &histories_(0, which);
    network.history_step = static_cast<int>(count);
    member.parts.squares = squares.data;
    member.parts.before = before.data;
    if (member.regime == Regime::small) small.push_back(network);
  }
  backend::Transfer<Space>::to_device(exec_, small_networks_.data, small);
}

template <class Space, class T>
void TrainingRun<Space, T>::queue(int epochs, const std::vector<TrainStatus>& statuses) const {
  const Schedules<Space, T> schedules{exec_, rule_};
  const auto is_new = [](const TrainStatus& status) { return status.epochs == 0; };
  if (layered_) layered_->queue(epochs, std::any_of(statuses.begin(), statuses.end(), is_new));
  schedules.run_small(small_networks_.data, small_networks_.rows, epochs);
  for (std::size_t which = 0; which < members_.size(); ++which) {
    const Member& member = members_[which];
    const bool takes_turns = member.regime == Regime::tall || member.regime == Regime::wide;
    if (!takes_turns || statuses[which].stop != Stop::not_yet) continue;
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
std::vector<EpochErrors> TrainingRun<Space, T>::read_histories(int epochs) const {
  return backend::Transfer<Space>::to_host(exec_, histories_.data, members_.size() * epochs);
}

#define ISOKERN_INSTANTIATE(Space, T) template class TrainingRun<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
