// A Trainer's networks and data in device memory, and the epochs that are queued on them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/src/network/layered/layered_schedule.hpp"
#include "core/src/network/training/schedules.hpp"
#include "core/src/network/training/training_data.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail::network {

template <class Space, class T>
class TrainingRun {
 public:
  /// The most epochs between two looks from the host.
  static constexpr int most_epochs = 256;

  struct Member {
    Plan plan;
    Regime regime;
    /// The layered regime takes only its NetworkState.
    DeviceNetwork<T> network;
    EpochParts parts;
  };

  /// The arguments' shapes and values have been checked. The state of each network is left unset.
  TrainingRun(const Space& exec, const Call& call, const GivenRows<T>& given,
              const std::vector<NetworkSetup>& networks, const TrainOptions& options);
  TrainingRun(const TrainingRun&) = delete;
  TrainingRun& operator=(const TrainingRun&) = delete;
  ~TrainingRun();

  const std::vector<Member>& members() const { return members_; }
  const Scaling& scaling(std::size_t which) const { return data_.split_of(which).scaling; }
  double constant_error(std::size_t which) { return data_.constant_error(which); }
  std::size_t bytes() const {
    return data_.bytes() + memory_.bytes() + (layered_ ? layered_->bytes() : 0);
  }

  /// With no epochs, each network's weights are only evaluated. Those that have stopped are left
  /// alone.
  void queue(int epochs, const std::vector<TrainStatus>& statuses) const;

  void write_statuses(const std::vector<TrainStatus>& statuses) const;
  std::vector<TrainStatus> read_statuses() const;
  /// For each of the first epochs that were queued last, those of all networks.
  std::vector<EpochErrors> read_histories(int epochs) const;

 private:
  void place_members();
  void start_layered(const Call& call, const std::vector<NetworkSetup>& networks,
                     const TrainOptions& options, std::int64_t rows);

  Space exec_;
  UpdateRule<T> rule_;
  TrainingData<Space, T> data_;
  std::vector<Member> members_;
  std::optional<LayeredSchedule<Space, T>> layered_;
  Workspace<Space> memory_;
  Matrix<DeviceNetwork<T>> small_networks_;
  Matrix<TrainStatus> statuses_;
  Matrix<EpochErrors> histories_;
  /// Tall and wide networks take turns, so they share these.
  WideRows<T> wide_rows_{};
};

}  // namespace isokern::detail::network
