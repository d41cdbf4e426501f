#pragma once

#include <array>
#include <memory>

#include "core/src/common/exact/long_sum.hpp"

namespace isokern::detail::exact {

/// Lends a few long sums in device memory to one call that waits for its result.
///
/// Allocating them would cost many times a small sum, so they are kept until Kokkos ends.
template <class Space>
class Tally {
 public:
  static constexpr int most_sums = 4;

  explicit Tally(const Space& exec);
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;
  ~Tally();

  Word* totals() const;

  /// Waits for `exec`, and returns what was added to the first `count` sums. This ends the loan.
  std::array<LongSum, most_sums> collect(int count);

 private:
  struct Block;
  struct Spares;
  static Spares& spares();

  const Space& exec_;
  std::unique_ptr<Block> block_;
};

}  // namespace isokern::detail::exact
