// Kokkos 3.4 spreads over the cores only the work of the thread that started it. So one thread of
// our own starts it, and does the large jobs of every Python thread.
#include <condition_variable>
#include <cstring>
#include <future>
#include <new>
#include <optional>
#include <queue>
#include <thread>

#include "isokern/machine.hpp"
#include "python/src/backend.hpp"

namespace isokern::python::backend {
namespace {

class Inbox {
 public:
  /// Its result, or its exception, comes to the future.
  std::future<void> put(const Job& job) {
    std::packaged_task<void()> task(job);
    std::future<void> result = task.get_future();
    const std::lock_guard lock(mutex_);
    tasks_.push(std::move(task));
    has_task_.notify_one();
    return result;
  }

  void do_next() {
    std::unique_lock lock(mutex_);
    has_task_.wait(lock, [&] { return !tasks_.empty(); });
    std::packaged_task<void()> task = std::move(tasks_.front());
    tasks_.pop();
    lock.unlock();
    task();
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_task_;
  std::queue<std::packaged_task<void()>> tasks_;
};

thread_local bool is_worker = false;

struct Worker {
  std::mutex in_use;
  Inbox own;
  Inbox callers;
  std::optional<Runtime> runtime;
  std::optional<ExecutionSpace> exec;

  Worker() {
    std::thread([this] {
      is_worker = true;
      for (;;) own.do_next();
    }).detach();
  }

  void run(const Job& job) {
    bool is_done = false;
    std::future<void> result = own.put(job);
    own.put([&] { callers.put([&] { is_done = true; }); });
    while (!is_done) callers.do_next();
    result.get();
  }
};

/// Never destroyed, since its thread never ends.
Worker& worker() {
  static auto* const only = new Worker;
  return *only;
}

}  // namespace

void start() {
  worker().run([] {
    worker().runtime.emplace();
    worker().exec.emplace();
  });
}

void stop() {
  worker().run([] {
    worker().exec.reset();
    worker().runtime.reset();
  });
}

const ExecutionSpace& exec() { return *worker().exec; }
Workspace<>* workspace() { return nullptr; }
std::timed_mutex* turns() { return nullptr; }

void run(double operations, const Job& job) {
  // Less is done before another thread would be awake.
  constexpr double worth_handing_over = 1 << 18;
  std::unique_lock lock(worker().in_use, std::defer_lock);
  if (operations >= worth_handing_over && lock.try_lock()) return worker().run(job);
  job();
}

void on_caller(const Job& job) { is_worker ? worker().callers.put(job).get() : job(); }

Memory allocate(std::size_t bytes) {
  return {operator new(bytes), [](void* data) { operator delete(data); }};
}

void copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }

int gpu_number() { return 0; }
std::uintptr_t stream() { return 0; }
void follow(std::uintptr_t /*other_stream*/) {}

}  // namespace isokern::python::backend
