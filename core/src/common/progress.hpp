#pragma once

#include <algorithm>
#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/progress.hpp"

namespace isokern::detail {

/// Tells the caller, if it asked, how far a call's steps have come. Each step counts the same.
template <class Space>
class Progress {
 public:
  Progress(const Space& exec, const ProgressListener& listener, int steps)
      : exec_(exec), listener_(listener), steps_(steps) {}

  void report(double fraction_of_step) const {
    if (!listener_) return;
    backend::fence(exec_, "isokern::progress::report");
    listener_(std::min((done_ + fraction_of_step) / steps_, 1.0));
  }

  void finish_step() {
    report(1);
    ++done_;
  }

  /// Launches the teams in parts, so that there is something to report in between. The launch is
  /// number `round` of `rounds` in its step. `Kernel::first_team` says where a part starts.
  template <class Kernel>
  void launch(const char* label, std::int64_t teams, Kernel kernel, int round = 0,
              int rounds = 1) const {
    constexpr std::int64_t teams_per_part = 512;
    const std::int64_t part = listener_ ? teams_per_part : teams;
    for (std::int64_t first = 0; first < teams; first += part) {
      const std::int64_t count = std::min(part, teams - first);
      kernel.first_team = first;
      backend::for_each_team(exec_, label, count, kernel);
      report((round + static_cast<double>(first + count) / static_cast<double>(teams)) / rounds);
    }
  }

 private:
  const Space& exec_;
  const ProgressListener& listener_;
  int steps_;
  int done_ = 0;
};

}  // namespace isokern::detail
