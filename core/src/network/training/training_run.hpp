// A Trainer's networks and data in device memory, and the epochs that are queued on them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/src/network/training/schedules.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::network {

template <class Space, class T>
class TrainingRun {
 public:
  /// The most epochs between two looks from the host.
  static constexpr int most_epochs = 256;

  struct Member {
    Topology topology;
    Plan plan;
    Regime regime;
    /// Members that hold out the same rows share their scaled data.
    std::size_t split;
    DeviceNetwork<T> network;
    EpochParts parts;
  };

  /// The arguments' shapes and values have been checked. The state of each network is left unset.
  TrainingRun(const Space& exec, const Call& call, const StackedRows<T>& inputs,
              const StackedRows<T>& targets, const std::vector<NetworkSetup>& networks,
              const TrainOptions& options);
  TrainingRun(const TrainingRun&) = delete;
  TrainingRun& operator=(const TrainingRun&) = delete;
  ~TrainingRun();

  const std::vector<Member>& members() const { return members_; }
  const Scaling& scaling(const Member& member) const { return scalings_[member.split]; }
  /// The training error of always guessing the targets' means.
  double constant_error(const Member& member);
  std::size_t bytes() const { return data_.bytes() + memory_.bytes(); }

  /// With no epochs, each network's weights are only evaluated. Those that have stopped are left
  /// alone.
  void queue(const UpdateRule<T>& rule, int epochs, const std::vector<TrainStatus>& statuses) const;

  void write_statuses(const std::vector<TrainStatus>& statuses) const;
  std::vector<TrainStatus> read_statuses() const;
  /// `most_epochs` for each network.
  std::vector<EpochErrors> read_histories() const;

 private:
  /// Returns each network's split.
  std::vector<std::size_t> prepare_splits(const Call& call, const StackedRows<T>& inputs,
                                          const StackedRows<T>& targets,
                                          const std::vector<NetworkSetup>& networks, bool scales);
  void place_members();

  Space exec_;
  std::vector<Scaling> scalings_;
  std::vector<Samples<T>> splits_;
  std::vector<std::optional<double>> constant_errors_;
  std::vector<Member> members_;
  Workspace<Space> data_;
  Workspace<Space> memory_;
  Matrix<DeviceNetwork<T>> small_networks_;
  Matrix<TrainStatus> statuses_;
  Matrix<EpochErrors> histories_;
  /// Tall and wide networks take turns, so they share these.
  WideRows<T> wide_rows_{};
};

}  // namespace isokern::detail::network
