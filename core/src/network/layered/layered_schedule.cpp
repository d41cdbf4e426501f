#include "core/src/network/layered/layered_schedule.hpp"

#include <algorithm>

#include "core/src/common/clear.hpp"

namespace isokern::detail::network {

template <class Space, class T>
LayeredSchedule<Space, T>::LayeredSchedule(const Space& exec, const Call& call,
                                           std::vector<Member> members, const Lesson<T>& lesson,
                                           bool has_batches, Regime wish)
    : exec_(exec),
      lesson_(lesson),
      has_batches_(has_batches),
      count_(static_cast<std::int64_t>(members.size())) {
  std::vector<const Plan*> plans;
  bool has_dropout = false;
  for (const auto& [plan, network] : members) {
    has_dropout |= network.dropout > 0;
    plans.push_back(plan);
    weight_count_ = std::max(weight_count_, network.weight_count);
    batch_rows_ = std::max(batch_rows_, network.batch_rows);
    validation_rows_ = std::max(validation_rows_, network.validation_rows);
  }
  descriptions_ = Descriptions<Space>(exec, plans);
  updates_at_once_ = has_batches && lesson.optimizer == AdamW::id && batch_rows_ <= part_rows;
  if (wish != Regime::layered) consider_fusing(call, wish, has_dropout);

  std::int64_t part_values = 0;
  for (std::size_t which = 0; which < members.size(); ++which)
    part_values += values_of(which, part_rows) + plans[which]->weight_count();
  constexpr std::int64_t values = backend::Tuning<Space>::Network::chunk_bytes / sizeof(T);
  const std::int64_t fitting = std::max<std::int64_t>(values / part_values, 1);
  const std::int64_t rows = std::max(batch_rows_, validation_rows_);
  const std::int64_t parts = backend::divide_up(rows, part_rows);
  // The chunks are about equally long.
  capacity_ = static_cast<int>(
      std::min(rows, backend::divide_up(parts, backend::divide_up(parts, fitting)) * part_rows));
  place(members);
  if (!fused_) launches_.emplace(exec, networks_, count_, descriptions_.kinds(), lesson);
}

template <class Space, class T>
void LayeredSchedule<Space, T>::consider_fusing(const Call& call, Regime wish, bool has_dropout) {
  const std::vector<Stages>& kinds = descriptions_.kinds();
  if (const auto need = FusedLaunches<Space, T>::unmet_need(kinds, has_dropout)) {
    if (wish == Regime::fused)
      call.fail("options.regime", "needs " + *need, "automatic or layered");
    return;
  }
  const FusedLaunches<Space, T> fused(exec_, kinds, has_dropout, count_, batch_rows_, lesson_);
  const Launches layered(exec_, nullptr, count_, kinds, lesson_);
  if (wish == Regime::fused || fused.cycles(kinds, batch_rows_) < layered.cycles(batch_rows_))
    fused_ = fused;
}

template <class Space, class T>
std::int64_t LayeredSchedule<Space, T>::values_of(std::size_t which, int rows) const {
  return fused_ ? fused_->values(rows) : std::int64_t{rows} * descriptions_.stages(which).width;
}

template <class Space, class T>
void LayeredSchedule<Space, T>::place(std::vector<Member>& members) {
  const std::int64_t sums =
      updates_at_once_ && !fused_
          ? 0
          : 1 + backend::divide_up(std::min(batch_rows_, capacity_), part_rows);
  auto values = unplaced<T>(1, 0);
  auto gradients = unplaced<T>(sums, 0);
  for (std::size_t which = 0; which < members.size(); ++which) {
    values.row_stride += values_of(which, capacity_);
    gradients.row_stride += members[which].network.weight_count;
  }
  auto rows = unplaced<int>(count_, capacity_);
  auto losses = unplaced<T>(count_, std::int64_t{batch_rows_} + validation_rows_);
  auto paces = unplaced<Pace<T>>(count_, 1);
  auto decisions = unplaced<Decision>(count_, 1);
  auto networks = unplaced<LayeredNetwork<T>>(count_, 1);
  divide_workspace(exec_, memory_, values, gradients, rows, losses, paces, decisions, networks);
  clear(exec_, losses.data, count_ * losses.columns);

  std::vector<LayeredNetwork<T>> all;
  for (std::int64_t which = 0; which < count_; ++which) {
    LayeredNetwork<T>& network = all.emplace_back(members[which].network);
    descriptions_.describe(which, network);
    network.values = std::exchange(values.data, values.data + values_of(which, capacity_));
    network.gradients = std::exchange(gradients.data, gradients.data + sums * network.weight_count);
    network.inputs.picked = network.rows = &rows(which, 0);
    network.losses = &losses(which, 0);
    network.pace = &paces(which, 0);
    network.decision = &decisions(which, 0);
  }
  backend::Transfer<Space>::to_device(exec_, networks.data, all);
  networks_ = networks.data;
}

template <class Space, class T>
void LayeredSchedule<Space, T>::pass(typename Launches::Pass pass, const Chunk& chunk,
                                     int rows) const {
  const bool learns = pass == Launches::Pass::learn;
  if (fused_) return fused_->pass(networks_, chunk, rows, learns);
  launches_->pass(pass, chunk, rows);
  if (learns) launches_->sum_gradients(chunk, rows, updates_at_once_);
}

template <class Space, class T>
Chunk LayeredSchedule<Space, T>::run_batch(int update, typename Launches::Pass pass) const {
  Chunk chunk{has_batches_ ? Chunk::Of::batch : Chunk::Of::training, 0, capacity_, update};
  for (;; chunk.first += capacity_) {
    const int rows = std::min(capacity_, batch_rows_ - chunk.first);
    this->pass(pass, chunk, rows);
    if (chunk.first + rows == batch_rows_) return chunk;
    if (pass == Launches::Pass::learn) move_weights(WeightTask::keep_sum, chunk);
  }
}

template <class Space, class T>
void LayeredSchedule<Space, T>::follow_batches() const {
  if (fused_ && updates_at_once_) {
    // A GPU that drives a display ends a kernel that runs for seconds.
    constexpr int most_at_once = 64;
    for (int update = 0; update < lesson_.epoch_updates;) {
      const int updates = std::min(most_at_once, lesson_.epoch_updates - update);
      fused_->pass(networks_, {Chunk::Of::batch, 0, capacity_, update}, batch_rows_, true, updates);
      update += updates;
    }
    return;
  }
  for (int update = 0; update < lesson_.epoch_updates; ++update) {
    const Chunk last = run_batch(update, Launches::Pass::learn);
    if (!updates_at_once_) move_weights(WeightTask::update, last);
  }
}

template <class Space, class T>
void LayeredSchedule<Space, T>::validate() const {
  for (int left = validation_rows_; left > 0; left -= capacity_) {
    pass(Launches::Pass::evaluate, {Chunk::Of::validation, validation_rows_ - left, capacity_, 0},
         std::min(capacity_, left));
  }
}

template <class Space, class T>
void LayeredSchedule<Space, T>::decide(Moment moment, int slot) const {
  backend::for_each_team(exec_, "isokern::network::decide", count_,
                         Decide<Space, T>{networks_, lesson_, moment, slot});
}

template <class Space, class T>
void LayeredSchedule<Space, T>::move_weights(WeightTask task, const Chunk& chunk) const {
  using Kernel = MoveWeights<Space, T>;
  const auto runs = static_cast<int>(backend::divide_up(weight_count_, Kernel::run));
  backend::for_each_team(exec_, "isokern::network::move_weights", count_ * runs,
                         Kernel{networks_, lesson_, chunk, task, runs});
}

template <class Space, class T>
void LayeredSchedule<Space, T>::queue(int epochs, bool is_new) const {
  using Pass = typename Launches::Pass;
  if (!has_batches_) {
    for (int slot = 0; slot < std::max(epochs, 1); ++slot) {
      validate();
      const Chunk last = run_batch(0, epochs > 0 ? Pass::learn : Pass::evaluate);
      decide(epochs > 0 ? Moment::before_update : Moment::only_evaluated, slot);
      move_weights(WeightTask::follow_decision, last);
    }
    return;
  }
  if (is_new && epochs > 0) {
    run_batch(0, Pass::evaluate);
    validate();
    decide(Moment::first_batch, 0);
  }
  for (int slot = 0; slot < epochs; ++slot) {
    follow_batches();
    validate();
    decide(Moment::after_batches, slot);
    move_weights(WeightTask::follow_decision, {});
  }
}

#define ISOKERN_INSTANTIATE(Space, T) template class LayeredSchedule<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
