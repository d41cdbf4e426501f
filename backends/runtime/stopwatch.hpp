#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "backends/runtime/bridge.hpp"

namespace isokern::backend {

/// The time of one call, up to when the device has finished it.
template <class Space, class Action>
double milliseconds(const Space& exec, const Action& action) {
  fence(exec, "isokern::stopwatch::start");
  const auto start = std::chrono::steady_clock::now();
  action();
  fence(exec, "isokern::stopwatch::stop");
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

/// The median of `runs` timed calls, after a warm-up. That takes a while, because a GPU is slower
/// for some milliseconds after much memory has been freed.
template <class Space, class Action>
double median_milliseconds(const Space& exec, int runs, const Action& action) {
  constexpr double warm_up_ms = 50;
  for (double spent = 0; spent < warm_up_ms;) spent += milliseconds(exec, action);
  std::vector<double> times(runs);
  for (double& time : times) time = milliseconds(exec, action);
  std::nth_element(times.begin(), times.begin() + runs / 2, times.end());
  return times[runs / 2];
}

}  // namespace isokern::backend
