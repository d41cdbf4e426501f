#pragma once

#include <cmath>
#include <cstdint>
#include <string>

#include "perf/data.hpp"

namespace isokern::perf {

/// Draws the shapes of one workload's sweep, evenly in their logarithms.
class Sweep {
 public:
  Sweep(const std::string& workload, std::uint64_t seed)
      : stem_("sweep." + workload + "."), seed_(seed) {}

  bool wants_more() const { return named_ < 24; }
  std::string next_name() { return stem_ + std::to_string(++named_); }

  double real(double low, double high) {
    return low * std::pow(high / low, random_unit(seed_, draws_++));
  }
  std::int64_t whole(double low, double high) { return std::llround(real(low, high)); }

 private:
  std::string stem_;
  std::uint64_t seed_;
  std::int64_t draws_ = 0;
  int named_ = 0;
};

}  // namespace isokern::perf
