// The fused schedule. It stands in for the layered schedule's passes, with the same bits, where
// all networks are plain chains of layers and a few rows of each fit a team's scratch memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/src/network/fused/tiling.hpp"

namespace isokern::detail::network {

template <class Space, class T>
class FusedLaunches {
 public:
  /// What it needs, if these networks lack that.
  static std::optional<std::string> unmet_need(const std::vector<Stages>& kinds, bool has_dropout);

  /// `rows` is the most that any of the `count` networks has in a batch.
  FusedLaunches(const Space& exec, const std::vector<Stages>& kinds, bool has_dropout,
                std::int64_t count, int rows, const Lesson<T>& lesson);

  /// The values of a network's bias chains, for a chunk of so many rows.
  std::int64_t values(int rows) const {
    return backend::divide_up(rows, part_rows) * bias_chains * tiling_.columns;
  }

  /// An estimate for the gradients of a batch.
  double cycles(const std::vector<Stages>& kinds, int rows) const;

  /// With `goes_back` it also sums each part's gradient. With `updates` it takes so many batches of
  /// one part, and applies AdamW after each. `networks` is device memory.
  void pass(const LayeredNetwork<T>* networks, const Chunk& chunk, int rows, bool goes_back,
            int updates = 0) const;

 private:
  Space exec_;
  std::int64_t count_;
  Lesson<T> lesson_;
  FusedTiling tiling_;
};

}  // namespace isokern::detail::network
