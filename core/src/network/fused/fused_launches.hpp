// The fused schedule. It stands in for the layered schedule's passes, with the same bits, where
// all networks are plain chains of layers and a few rows of each fit a team's scratch memory.
#pragma once

#include <optional>
#include <vector>

#include "core/src/network/fused/tiling.hpp"

namespace isokern::detail::network {

template <class Space, class T>
class FusedLaunches {
 public:
  /// Nothing if it cannot serve these networks. `rows` is the most that any has in a batch.
  static std::optional<FusedLaunches> for_networks(const Space& exec,
                                                   const std::vector<Stages>& kinds,
                                                   std::int64_t count, int rows, bool has_dropout,
                                                   const Lesson<T>& lesson);

  /// The device memory that a network needs for a chunk of so many rows.
  std::int64_t values(int rows) const {
    return backend::divide_up(rows, part_rows) * bias_chains * tiling_.columns;
  }

  /// An estimate for the gradients of a batch.
  double cycles(const std::vector<Stages>& kinds, int rows) const;

  /// With `goes_back` it also sums each part's gradient. It then follows so many `updates`, whose
  /// batches must be of one part. `networks` is device memory.
  void pass(const LayeredNetwork<T>* networks, const Chunk& chunk, int rows, bool goes_back,
            int updates = 0) const;

 private:
  FusedLaunches(const Space& exec, std::int64_t count, const Lesson<T>& lesson,
                const FusedTiling& tiling)
      : exec_(exec), count_(count), lesson_(lesson), tiling_(tiling) {}

  Space exec_;
  std::int64_t count_;
  Lesson<T> lesson_;
  FusedTiling tiling_;
};

}  // namespace isokern::detail::network
