// Checks a Trainer's calls, and paces its epochs.
#include "isokern/trainer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <numeric>

#include "backends/runtime/buffer.hpp"
#include "core/src/network/training/checks.hpp"
#include "core/src/network/training/training_run.hpp"

namespace isokern {
namespace detail::network {
namespace {

/// Errors are in shares of the targets' range. A few far targets make all the others' errors small
/// by that measure, so the goal follows their spread too.
double default_goal(double constant_error) {
  constexpr double share_of_range = 0.02;
  constexpr double share_of_spread = 0.1;
  return constant_error > 0 ? std::min(share_of_range, share_of_spread * constant_error)
                            : share_of_range;
}

}  // namespace
}  // namespace detail::network

template <class T, class Space>
struct Trainer<T, Space>::State {
  using Run = detail::network::TrainingRun<Space, T>;
  using Transfer = backend::Transfer<Space>;

  Space exec;
  TrainOptions options;
  Run run;
  std::vector<TrainStatus> statuses = std::vector<TrainStatus>(run.members().size());
  std::vector<std::vector<EpochErrors>> histories =
      std::vector<std::vector<EpochErrors>>(run.members().size());
  /// The last epochs' errors, which join the histories while the device works on the next, or
  /// before anyone can look. `before` tells how many of those epochs each network has run.
  std::vector<EpochErrors> unfiled;
  std::vector<TrainStatus> before;
  /// The networks whose status the device has yet to be given.
  std::vector<std::size_t> restarted;
  TrainListener listener;
  int epochs_per_report = 0;
  /// The epochs that take about a tenth of a second.
  int stride = 1;

  State(const Space& instance, const detail::Call& call, const detail::network::GivenRows<T>& given,
        const std::vector<NetworkSetup>& networks, const TrainOptions& chosen)
      : exec(instance), options(chosen), run(instance, call, given, networks, chosen) {}

  const typename Run::Member& member(std::size_t which) const {
    if (which >= statuses.size())
      detail::Call("Trainer").fail("which", "is " + std::to_string(which),
                                   "less than " + std::to_string(statuses.size()));
    return run.members()[which];
  }

  void start_from(std::size_t which, const std::vector<T>& arrays, const TrainStatus& status) {
    Transfer::to_device(exec, member(which).network.state, arrays);
    statuses[which] = status;
    histories[which].clear();
    restarted.push_back(which);
  }

  /// Lets those networks run towards the goal.
  void release_restarted(std::optional<double> goal) {
    if (restarted.empty()) return;
    const bool has_goal =
        options.batch == 0 && member(0).plan.topology().loss == Loss::sigmoid_squared_error;
    for (const std::size_t which : std::exchange(restarted, {})) {
      TrainStatus& status = statuses[which];
      const bool is_finished =
          options.schedule_epochs > 0 && status.epochs >= options.schedule_epochs;
      status.stop = is_finished ? Stop::finished : Stop::not_yet;
      status.goal = goal       ? *goal
                    : has_goal ? detail::network::default_goal(run.constant_error(which))
                               : 0;
    }
    run.write_statuses(statuses);
  }

  /// The most that any network's schedule has.
  std::int64_t epochs_left() const {
    std::int64_t done = options.schedule_epochs;
    for (const TrainStatus& status : statuses) done = std::min(done, status.epochs);
    return options.schedule_epochs > 0 ? std::max<std::int64_t>(options.schedule_epochs - done, 1)
                                       : Run::most_epochs;
  }

  void file_errors() {
    for (std::size_t first = 0; first < unfiled.size(); first += statuses.size()) {
      const auto slot = static_cast<std::int64_t>(first / statuses.size());
      for (std::size_t which = 0; which < statuses.size(); ++which) {
        if (slot < statuses[which].epochs - before[which].epochs)
          histories[which].push_back(unfiled[first + which]);
      }
    }
    unfiled.clear();
  }

  void run_epochs(int epochs) {
    const auto start = std::chrono::steady_clock::now();
    run.queue(epochs, statuses);
    file_errors();
    before = std::exchange(statuses, run.read_statuses());
    if (epochs == 0) return;
    unfiled = run.read_histories(epochs);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    constexpr double wanted_seconds = 0.1;
    stride = static_cast<int>(
        std::clamp(epochs * wanted_seconds / taken.count(), 1.0, double{Run::most_epochs}));
  }
};

template <class T, class Space>
Trainer<T, Space>::Trainer() = default;

template <class T, class Space>
void Trainer<T, Space>::start(const Space& exec, const Rows& rows, const Rows* validation,
                              const std::vector<NetworkSetup>& networks,
                              const TrainOptions& options) {
  using detail::Argument;
  using detail::network::Column;
  const detail::Call call("Trainer");
  const detail::network::SampleKernels<Space, T> kernels{exec};
  const Rows more = validation ? *validation : Rows{};
  constexpr std::int64_t sample_limit = (std::int64_t{1} << 31) - 64;
  if (rows.inputs.rows == 0 || rows.inputs.rows + more.inputs.rows > sample_limit) {
    call.fail("inputs", "has " + std::to_string(rows.inputs.rows) + " rows",
              "at least 1, and fewer than 2^31 in all");
  }
  call.check_extents(Argument("targets", rows.targets), rows.inputs.rows, rows.targets.columns,
                     "a row for each row of inputs");
  if (validation) {
    call.check_extents(Argument("validation_inputs", more.inputs), more.inputs.rows,
                       rows.inputs.columns, "the columns of inputs");
    call.check_extents(Argument("validation_targets", more.targets), more.inputs.rows,
                       rows.targets.columns, "a row for each row of validation_inputs");
  }
  if (rows.weights && rows.weights->size != rows.inputs.rows) {
    call.fail("row_weights", "has " + std::to_string(rows.weights->size) + " values",
              "one for each row of inputs");
  }
  detail::network::check_options(call, options, backend::largest<T>);
  detail::network::check_networks(call, networks, rows.inputs.columns, rows.targets.columns);
  kernels.check_values(call, "inputs", rows.inputs, Column::input);
  kernels.check_values(call, "targets", rows.targets, Column::target);
  kernels.check_values(call, "validation_inputs", more.inputs, Column::input);
  kernels.check_values(call, "validation_targets", more.targets, Column::target);
  if (const Topology& topology = networks[0].topology; topology.loss == Loss::cross_entropy) {
    kernels.check_classes(call, "targets", rows.targets, topology.widths.back());
    kernels.check_classes(call, "validation_targets", more.targets, topology.widths.back());
  }
  const detail::network::GivenRows<T> given{
      {rows.inputs, more.inputs}, {rows.targets, more.targets}, rows.weights};
  state_ = std::make_unique<State>(exec, call, given, networks, options);
  for (std::size_t which = 0; which < networks.size(); ++which)
    set_weights(random_model<T>(networks[which].topology, networks[which].seed).weights, which);
}

template <class T, class Space>
Trainer<T, Space>::Trainer(Trainer&&) noexcept = default;

template <class T, class Space>
Trainer<T, Space>& Trainer<T, Space>::operator=(Trainer&&) noexcept = default;

template <class T, class Space>
Trainer<T, Space>::~Trainer() = default;

template <class T, class Space>
const std::vector<TrainStatus>& Trainer<T, Space>::train(std::int64_t epochs,
                                                         std::optional<double> goal) {
  State& state = *state_;
  const detail::Call call("Trainer::train");
  if (epochs < 0) call.fail("epochs", "is " + std::to_string(epochs), "0 or more");
  if (goal && !(*goal >= 0)) call.fail("goal", "is " + to_text(*goal), "0 or more");
  state.restarted.resize(size());
  std::iota(state.restarted.begin(), state.restarted.end(), 0);
  state.release_restarted(goal);
  const auto is_running = [](const TrainStatus& status) { return status.stop == Stop::not_yet; };
  const std::int64_t interval = state.epochs_per_report;
  for (std::int64_t done = 0;
       done < epochs && std::any_of(state.statuses.begin(), state.statuses.end(), is_running);) {
    const std::int64_t count =
        std::min({std::int64_t{state.stride}, epochs - done, state.epochs_left(),
                  interval > 0 ? interval - done % interval : epochs});
    state.run_epochs(static_cast<int>(count));
    done += count;
    if (!state.listener || (interval > 0 && done % interval != 0)) continue;
    state.file_errors();
    const bool goes_on = state.listener(state.statuses);
    state.release_restarted(goal);
    if (!goes_on) break;
  }
  state.run_epochs(0);
  return state.statuses;
}

template <class T, class Space>
void Trainer<T, Space>::on_progress(const TrainListener& listener, int epochs) {
  if (epochs < 0)
    detail::Call("Trainer::on_progress")
        .fail("epochs", "is " + std::to_string(epochs), "0 or more");
  state_->listener = listener;
  state_->epochs_per_report = epochs;
}

template <class T, class Space>
std::size_t Trainer<T, Space>::size() const {
  return state_->statuses.size();
}

template <class T, class Space>
const TrainStatus& Trainer<T, Space>::status(std::size_t which) const {
  state_->member(which);
  return state_->statuses[which];
}

template <class T, class Space>
Regime Trainer<T, Space>::regime(std::size_t which) const {
  return state_->member(which).regime;
}

template <class T, class Space>
const std::vector<EpochErrors>& Trainer<T, Space>::history(std::size_t which) const {
  state_->member(which);
  return state_->histories[which];
}

template <class T, class Space>
std::size_t Trainer<T, Space>::best() const {
  const std::vector<TrainStatus>& all = state_->statuses;
  const auto is_better = [](const TrainStatus& a, const TrainStatus& b) {
    return std::pair(a.validation_error, a.error) < std::pair(b.validation_error, b.error);
  };
  return std::min_element(all.begin(), all.end(), is_better) - all.begin();
}

template <class T, class Space>
Model<T> Trainer<T, Space>::model(std::size_t which) const {
  const detail::Call call("Trainer::model");
  const auto& member = state_->member(which);
  const bool is_validated = status(which).validation_error < TrainStatus::none;
  const std::vector<T> packed = State::Transfer::to_host(
      state_->exec,
      member.network.array(is_validated ? detail::network::validated_weights
                                        : detail::network::best_weights),
      member.plan.weight_count());
  return {member.plan.topology(), member.plan.unpack(packed.data()), state_->run.scaling(which)};
}

template <class T, class Space>
TrainState<T> Trainer<T, Space>::state(std::size_t which) const {
  const detail::Call call("Trainer::state");
  const auto& member = state_->member(which);
  const std::size_t count = member.plan.weight_count();
  const std::vector<T> packed = State::Transfer::to_host(state_->exec, member.network.state,
                                                         count * detail::network::state_arrays);
  TrainState<T> found{status(which)};
  const auto arrays = detail::network::arrays_of(found);
  for (std::size_t n = 0; n < arrays.size(); ++n)
    *arrays[n] = member.plan.unpack(packed.data() + n * count);
  return found;
}

template <class T, class Space>
void Trainer<T, Space>::restore(const TrainState<T>& state, std::size_t which) {
  const detail::Call call("Trainer::restore");
  if (state.status.epochs < 0 || state.status.best_epoch < 0)
    call.fail("state.status", "has a negative epoch", "0 or more");
  std::vector<T> packed;
  for (const Weights<T>* array : detail::network::arrays_of(state)) {
    const std::vector<T> values = state_->member(which).plan.pack(call, "state", *array);
    packed.insert(packed.end(), values.begin(), values.end());
  }
  state_->start_from(which, packed, state.status);
}

template <class T, class Space>
void Trainer<T, Space>::set_weights(const Weights<T>& weights, std::size_t which) {
  const detail::Call call("Trainer::set_weights");
  const auto& member = state_->member(which);
  Weights<T> given = weights;
  if (member.plan.has_missing())
    detail::network::add_missing_weights(member.plan.topology(), given);
  const std::vector<T> packed = member.plan.pack(call, "weights", given);
  const TrainOptions& options = state_->options;
  const double step = detail::network::Optimizers::get(
      options.optimizer, 0.0, [&](auto optimizer) { return optimizer.first_step(options); });
  std::vector<T> arrays;
  arrays.reserve(packed.size() * detail::network::state_arrays);
  for (int array = detail::network::current_weights; array < detail::network::step_sizes; ++array)
    arrays.insert(arrays.end(), packed.begin(), packed.end());
  arrays.insert(arrays.end(), packed.size(), static_cast<T>(step));
  arrays.resize(packed.size() * detail::network::state_arrays);
  state_->start_from(which, arrays, TrainStatus{});
}

template <class T, class Space>
std::size_t Trainer<T, Space>::workspace_bytes() const {
  return state_->run.bytes();
}

#define ISOKERN_INSTANTIATE(Space, T) template class Trainer<T, Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern
