// All jobs take turns on one stream of our own. An instance on the caller's stream would do without
// the events, but making one waits for the whole device, and an index is bound to its instance.
#include <algorithm>
#include <string>
#include <utility>

#include "isokern/error.hpp"
#include "isokern/machine.hpp"
#include "python/src/backend.hpp"

namespace isokern::python::backend {
namespace {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  throw Error(status == cudaErrorMemoryAllocation ? ErrorKind::memory : ErrorKind::device,
              std::string("isokern: CUDA: ") + cudaGetErrorString(status));
}

int current_gpu() {
  int number = 0;
  cudaGetDevice(&number);
  return number;
}

/// The caller's framework must find its own GPU current again.
class OnGpu {
 public:
  explicit OnGpu(int number) : before_(current_gpu()) { cudaSetDevice(number); }
  OnGpu(const OnGpu&) = delete;
  OnGpu& operator=(const OnGpu&) = delete;
  ~OnGpu() { cudaSetDevice(before_); }

 private:
  int before_;
};

cudaStream_t new_stream() {
  cudaStream_t made = nullptr;
  check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
  return made;
}

struct Gpu {
  Runtime runtime;
  ExecutionSpace exec{new_stream()};
  Workspace<> workspace;
  std::timed_mutex turns;
  cudaEvent_t event = nullptr;
};

Gpu* gpu = nullptr;

}  // namespace

void start() {
  const OnGpu restored(current_gpu());
  gpu = new Gpu;
  check(cudaEventCreateWithFlags(&gpu->event, cudaEventDisableTiming));
}

void stop() { delete std::exchange(gpu, nullptr); }

const ExecutionSpace& exec() { return gpu->exec; }
Workspace<>* workspace() { return &gpu->workspace; }
std::timed_mutex* turns() { return &gpu->turns; }

void run(double /*operations*/, const Job& job) {
  const OnGpu ours(gpu_number());
  try {
    job();
  } catch (...) {
    // What is queued may still use the caller's arrays.
    cudaStreamSynchronize(exec().cuda_stream());
    throw;
  }
  check(cudaStreamSynchronize(exec().cuda_stream()));
}

void on_caller(const Job& job) { job(); }

Memory allocate(std::size_t bytes) {
  void* data = nullptr;
  // Unlike cudaFree, freeing this does not wait for the device.
  check(cudaMallocAsync(&data, std::max<std::size_t>(bytes, 1), exec().cuda_stream()));
  return {data, [queue = exec().cuda_stream()](void* held) { cudaFreeAsync(held, queue); }};
}

void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, exec().cuda_stream()));
}

int gpu_number() { return exec().cuda_device(); }

std::uintptr_t stream() { return reinterpret_cast<std::uintptr_t>(exec().cuda_stream()); }

void follow(std::uintptr_t other_stream) {
  const OnGpu ours(gpu_number());
  auto* const other = reinterpret_cast<cudaStream_t>(other_stream);
  // Waiting for an event delays the first kernel even if there is nothing to wait for.
  if (cudaStreamQuery(other) == cudaSuccess) return;
  check(cudaEventRecord(gpu->event, other));
  check(cudaStreamWaitEvent(exec().cuda_stream(), gpu->event, 0));
}

}  // namespace isokern::python::backend
