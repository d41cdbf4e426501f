#pragma once

#include <chrono>
#include <iostream>
#include <string>
#include <unistd.h>

#include "isokern/jobs/index.hpp"

namespace isokern::cli {

/// Shows progress on standard error, if that is a terminal and the work is slow, and wipes it.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (is_shown_) std::cerr << "\r\033[K" << std::flush;
  }

  /// Empty without a terminal, which spares the library its waits.
  jobs::StepListener listener() {
    if (!is_terminal_) return {};
    return [this](const char* step, double fraction) {
      show(step + (" " + std::to_string(static_cast<int>(100 * fraction))) + "%");
    };
  }

  void show(const std::string& news) {
    if (!is_terminal_ || Clock::now() < next_) return;
    next_ = Clock::now() + interval;
    is_shown_ = true;
    std::cerr << '\r' << news << "\033[K" << std::flush;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds interval{200};

  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point next_ = Clock::now() + interval;
  bool is_shown_ = false;
};

}  // namespace isokern::cli
