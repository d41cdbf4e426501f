// Checks a Trainer's calls, and paces its epochs.
#include "isokern/trainer.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "backends/runtime/buffer.hpp"
#include "core/src/network/training/training_run.hpp"

namespace isokern {
namespace detail::network {
namespace {

template <class T>
void check_options(const Call& call, const TrainOptions& options) {
  const auto check = [&](const char* name, double value, bool is_valid, const char* expected) {
    if (!is_valid || !std::isfinite(static_cast<T>(value)))
      call.fail(std::string("options.") + name, "is " + to_text(value), expected);
  };
  check("step", options.step, options.step > 0, "a finite value above 0");
  check("max_step", options.max_step, options.max_step > 0, "a finite value above 0");
  check("up", options.up, options.up >= 1, "a finite value, 1 or more");
  check("down", options.down, options.down > 0 && options.down <= 1, "more than 0 and at most 1");
  check("momentum", options.momentum, options.momentum >= 0 && options.momentum < 1,
        "0 or more, and less than 1");
  check("patience", static_cast<double>(options.patience), options.patience >= 0, "0 or more");
}

/// Errors are in shares of the targets' range. A few far targets make all the others' errors small
/// by that measure, so the goal follows their spread too.
double default_goal(double constant_error) {
  constexpr double share_of_range = 0.02;
  constexpr double share_of_spread = 0.1;
  return constant_error > 0 ? std::min(share_of_range, share_of_spread * constant_error)
                            : share_of_range;
}

void check_networks(const Call& call, const std::vector<NetworkSetup>& networks,
                    std::int64_t inputs, std::int64_t outputs) {
  if (networks.empty()) call.fail("networks", "is empty", "at least one");
  for (std::size_t which = 0; which < networks.size(); ++which) {
    const std::string name = "networks[" + std::to_string(which) + "].topology";
    const std::vector<int>& widths = networks[which].topology.widths;
    check_topology(call, name, networks[which].topology);
    if (widths.front() != inputs || widths.back() != outputs) {
      call.fail(name,
                "has " + std::to_string(widths.front()) + " inputs and " +
                    std::to_string(widths.back()) + " outputs",
                std::to_string(inputs) + " and " + std::to_string(outputs) +
                    ", the columns of the inputs and the targets");
    }
  }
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
  TrainListener listener;
  int epochs_per_report = 0;
  /// The epochs that take about a tenth of a second.
  int stride = 1;

  State(const Space& instance, const detail::Call& call,
        const detail::network::StackedRows<T>& inputs,
        const detail::network::StackedRows<T>& targets, const std::vector<NetworkSetup>& networks,
        const TrainOptions& chosen)
      : exec(instance), options(chosen), run(instance, call, inputs, targets, networks, chosen) {}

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
  }

  void run_epochs(const detail::network::UpdateRule<T>& rule, int epochs) {
    const auto start = std::chrono::steady_clock::now();
    run.queue(rule, epochs, statuses);
    const std::vector<TrainStatus> before = std::exchange(statuses, run.read_statuses());
    if (epochs == 0) return;
    const std::vector<EpochErrors> errors = run.read_histories();
    for (std::size_t which = 0; which < statuses.size(); ++which) {
      const auto first = errors.begin() + which * Run::most_epochs;
      histories[which].insert(histories[which].end(), first,
                              first + (statuses[which].epochs - before[which].epochs));
    }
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
  detail::network::check_options<T>(call, options);
  detail::network::check_networks(call, networks, rows.inputs.columns, rows.targets.columns);
  kernels.check_values(call, "inputs", rows.inputs, Column::input);
  kernels.check_values(call, "targets", rows.targets, Column::target);
  kernels.check_values(call, "validation_inputs", more.inputs, Column::input);
  kernels.check_values(call, "validation_targets", more.targets, Column::target);
  state_ = std::make_unique<State>(
      exec, call, detail::network::StackedRows<T>{rows.inputs, more.inputs},
      detail::network::StackedRows<T>{rows.targets, more.targets}, networks, options);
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
  const TrainOptions& options = state.options;
  const detail::network::UpdateRule<T> rule{static_cast<T>(options.up),
                                            static_cast<T>(options.down),
                                            static_cast<T>(options.max_step),
                                            static_cast<T>(options.momentum),
                                            options.robust,
                                            options.patience};
  for (std::size_t which = 0; which < size(); ++which) {
    state.statuses[which].stop = Stop::not_yet;
    state.statuses[which].goal =
        goal ? *goal : detail::network::default_goal(state.run.constant_error(state.member(which)));
  }
  state.run.write_statuses(state.statuses);
  const auto is_running = [](const TrainStatus& status) { return status.stop == Stop::not_yet; };
  const std::int64_t interval = state.epochs_per_report;
  for (std::int64_t done = 0;
       done < epochs && std::any_of(state.statuses.begin(), state.statuses.end(), is_running);) {
    const std::int64_t count = std::min({std::int64_t{state.stride}, epochs - done,
                                         interval > 0 ? interval - done % interval : epochs});
    state.run_epochs(rule, static_cast<int>(count));
    done += count;
    if (state.listener && (interval == 0 || done % interval == 0) &&
        !state.listener(state.statuses))
      break;
  }
  state.run_epochs(rule, 0);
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
  return {member.topology, member.plan.unpack(packed.data()), state_->run.scaling(member)};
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
  Model<T> given{member.topology, weights};
  if (detail::network::has_missing(state_->run.scaling(member)))
    detail::network::add_missing_weights(given);
  const std::vector<T> packed = member.plan.pack(call, "weights", given.weights);
  std::vector<T> arrays;
  for (int array = detail::network::current_weights; array < detail::network::step_sizes; ++array)
    arrays.insert(arrays.end(), packed.begin(), packed.end());
  arrays.insert(arrays.end(), packed.size(), static_cast<T>(state_->options.step));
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
