#pragma once

#include <chrono>
#include <iostream>
#include <string>
#include <unistd.h>
#include <utility>

#include "isokern/progress.hpp"

namespace isokern::cli {

/// Shows a percentage on standard error, if that is a terminal and the work is slow, and wipes it.
class ProgressLine {
 public:
  explicit ProgressLine(std::string task) : task_(std::move(task)) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) std::cerr << "\r\033[K" << std::flush;
  }

  /// Empty without a terminal, which spares the library its waits.
  ProgressListener listener() {
    if (isatty(STDERR_FILENO) == 0) return {};
    return [this](double fraction) { show(fraction); };
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{200};

  void show(double fraction) {
    if (Clock::now() < next_) return;
    next_ = Clock::now() + interval;
    is_shown_ = true;
    std::cerr << '\r' << task_ << ' ' << static_cast<int>(100 * fraction) << "%\033[K"
              << std::flush;
  }

  std::string task_;
  Clock::time_point next_ = Clock::now() + interval;
  bool is_shown_ = false;
};

}  // namespace isokern::cli
