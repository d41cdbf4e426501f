#include "cli/support/signals.hpp"

#include <atomic>
#include <csignal>
#include <string_view>
#include <unistd.h>

#include "cli/commands/commands.hpp"

namespace isokern::cli {
namespace {

std::atomic<bool> was_asked_to_stop{false};

void handle(int signal, void (*handler)(int)) {
  struct sigaction action {};
  sigaction(signal, nullptr, &action);
  // That is what nohup asks for.
  if (signal == SIGHUP && action.sa_handler == SIG_IGN) return;
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

void end_with_message(int /*signal*/) {
  constexpr std::string_view message = "isokern: was told to end before it was done\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
  _exit(bad_call);
}

void ask_to_stop(int signal) {
  // A terminal that closes sends SIGHUP twice: through the shell, and itself.
  if (!was_asked_to_stop.exchange(true) || signal == SIGHUP) return;
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void catch_signals() {
  for (const int signal : {SIGPIPE, SIGXFSZ}) handle(signal, SIG_IGN);
  for (const int signal : {SIGTERM, SIGHUP}) handle(signal, end_with_message);
}

void defer_interrupts() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) handle(signal, ask_to_stop);
}

bool is_interrupted() { return was_asked_to_stop; }

}  // namespace isokern::cli
