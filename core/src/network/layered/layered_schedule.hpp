// The general schedule of training. It serves every option, and each launch takes all its networks.
#pragma once

#include <optional>
#include <vector>

#include "core/src/network/fused/fused_launches.hpp"
#include "core/src/network/layered/descriptions.hpp"
#include "core/src/network/layered/launches.hpp"
#include "core/src/network/layered/updates.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::network {

template <class Space, class T>
class LayeredSchedule {
 public:
  struct Member {
    /// With rows of weights padded to backend::product_lanes.
    const Plan* plan;
    /// Without what this class allocates: its stages, its encoding and its workspace.
    LayeredNetwork<T> network;
  };

  /// With `has_batches` an epoch is `lesson.epoch_updates` of them, and else one update. `wish` is
  /// the option's regime.
  LayeredSchedule(const Space& exec, const Call& call, std::vector<Member> members,
                  const Lesson<T>& lesson, bool has_batches, Regime wish);

  Regime regime() const { return fused_ ? Regime::fused : Regime::layered; }
  std::size_t bytes() const { return memory_.bytes() + descriptions_.bytes(); }

  /// Queues epochs, or with none only an evaluation. `is_new` says that some network has had none.
  void queue(int epochs, bool is_new) const;

 private:
  using Launches = LayeredLaunches<Space, T>;

  void consider_fusing(const Call& call, Regime wish, bool has_dropout);
  std::int64_t values_of(std::size_t which, int rows) const;
  void place(std::vector<Member>& members);
  void pass(typename Launches::Pass pass, const Chunk& chunk, int rows) const;
  void follow_batches() const;
  /// Returns the last chunk, whose parts of the gradient are yet to be summed.
  Chunk run_batch(int update, typename Launches::Pass pass) const;
  void validate() const;
  void decide(Moment moment, int slot) const;
  void move_weights(WeightTask task, const Chunk& chunk) const;

  Space exec_;
  Lesson<T> lesson_;
  bool has_batches_;
  bool updates_at_once_ = false;
  std::int64_t count_;
  /// The most that any network has.
  int weight_count_ = 0;
  int batch_rows_ = 0;
  int validation_rows_ = 0;
  int capacity_ = 0;
  Workspace<Space> memory_;
  Descriptions<Space> descriptions_;
  const LayeredNetwork<T>* networks_ = nullptr;
  /// It has one of the two.
  std::optional<Launches> launches_;
  std::optional<FusedLaunches<Space, T>> fused_;
};

}  // namespace isokern::detail::network
