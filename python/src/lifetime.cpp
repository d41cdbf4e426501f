#include "python/src/lifetime.hpp"

#include <atomic>
#include <chrono>
#include <optional>
#include <pthread.h>
#include <stdexcept>
#include <thread>

#include <nanobind/nanobind.h>

#include "python/src/backend.hpp"

namespace isokern::python {
namespace {

namespace nb = nanobind;

bool has_started = false;
std::atomic<bool> was_forked{false};
int running_calls = 0;
std::optional<std::thread::id> last_thread;

void check_is_not_ending() {
  if (!last_thread || *last_thread == std::this_thread::get_id()) return;
  PyErr_SetNone(PyExc_SystemExit);
  throw nb::python_error();
}

}  // namespace

void ensure_running() {
  if (was_forked) {
    throw std::runtime_error(
        "isokern cannot run in a process that was forked after it had started; use "
        "multiprocessing's \"spawn\" or \"forkserver\"");
  }
  check_is_not_ending();
  if (has_started) return;
  backend::start();
  has_started = true;
  pthread_atfork(nullptr, nullptr, [] { was_forked = true; });
  // By then Python has destroyed every object that it ever will.
  Py_AtExit([] {
    if (!was_forked) backend::stop();
  });
}

bool is_forked() { return was_forked; }

RunningCall::RunningCall() {
  ensure_running();
  ++running_calls;
}

RunningCall::~RunningCall() { --running_calls; }

void end_other_threads_calls() {
  last_thread = std::this_thread::get_id();
  while (running_calls > 0 && !was_forked) {
    const nb::gil_scoped_release others_may_run;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

void check_may_go_on() {
  check_is_not_ending();
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

}  // namespace isokern::python
