// When Kokkos runs within Python: from first use until the interpreter is gone, but never after
// fork.
#pragma once

#include <memory>

namespace isokern::python {

/// Starts Kokkos if need be, or throws why it cannot run. All here but is_forked need the GIL.
void ensure_running();

/// Whether this process is a child of the one that started Kokkos, whose threads and GPU it lacks.
bool is_forked();

/// Counts a call that has let go of the GIL.
class RunningCall {
 public:
  RunningCall();
  RunningCall(const RunningCall&) = delete;
  RunningCall& operator=(const RunningCall&) = delete;
  ~RunningCall();
};

/// For atexit. A daemon thread that came back from a call any later would be killed inside our
/// code, so this waits for such calls, and makes them and later ones raise SystemExit.
void end_other_threads_calls();

/// Throws SystemExit as above, or what a signal's handler raises.
void check_may_go_on();

template <class T>
struct DeleteUnlessForked {
  void operator()(T* object) const {
    if (!is_forked()) delete object;
  }
};

/// An object that holds the backend's memory.
template <class T>
using Owned = std::unique_ptr<T, DeleteUnlessForked<T>>;

}  // namespace isokern::python
