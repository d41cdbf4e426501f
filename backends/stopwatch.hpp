#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "backends/bridge.hpp"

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

/// The median of `runs` timed calls, after one to warm up.
template <class Space, class Action>
double median_milliseconds(const Space& exec, int runs, const Action& action) {
  action();
  std::vector<double> times(runs);
  for (double& time : times) time = milliseconds(exec, action);
  std::nth_element(times.begin(), times.begin() + runs / 2, times.end());
  return times[runs / 2];
}

}  // namespace isokern::backend
