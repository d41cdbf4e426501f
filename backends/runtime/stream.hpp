// An execution-space instance of one's own, and how Kokkos Tools knows it.
#pragma once

#include <cstdint>
#include <optional>

#include "isokern/error.hpp"
#include "isokern/execution_space.hpp"

namespace isokern::backend {

#ifdef ISOKERN_BACKEND_CUDA
/// It does not wait for the default stream, so work that strays there shows as a wrong result.
class Stream {
 public:
  static constexpr bool is_separate = true;

  Stream() {
    if (cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking) != cudaSuccess)
      throw Error(ErrorKind::device, "isokern: no CUDA stream could be made");
    exec_.emplace(stream_);
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    exec_.reset();
    cudaStreamDestroy(stream_);
  }

  const ExecutionSpace& exec() const { return *exec_; }

 private:
  cudaStream_t stream_ = nullptr;
  std::optional<ExecutionSpace> exec_;
};
#else
/// A CPU has only the default instance.
class Stream {
 public:
  static constexpr bool is_separate = false;

  const ExecutionSpace& exec() const { return exec_; }

 private:
  ExecutionSpace exec_;
};
#endif

/// The number by which tools are told of work on `exec`. Nothing where all instances share one.
inline std::optional<std::uint32_t> tool_id([[maybe_unused]] const ExecutionSpace& exec) {
#if defined(ISOKERN_BACKEND_CUDA) && KOKKOS_VERSION >= 30700
  return Kokkos::Tools::Experimental::device_id(exec);
#else
  return std::nullopt;
#endif
}

using FenceCallback = void (*)(const char* label, std::uint32_t id, std::uint64_t* handle);

/// Old versions tell tools of no fence.
inline void set_fence_callback([[maybe_unused]] FenceCallback callback) {
#if KOKKOS_VERSION >= 30700
  Kokkos::Tools::Experimental::set_begin_fence_callback(callback);
#endif
}

}  // namespace isokern::backend
