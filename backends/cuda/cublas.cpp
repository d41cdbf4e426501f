#include "backends/cuda/cublas.hpp"

#include <KokkosKernels_config.h>

#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
#include <list>
#include <mutex>
#include <string>

#include <cublas_v2.h>

#include "backends/runtime/bridge.hpp"
#include "isokern/error.hpp"

namespace isokern::backend::cuda {
namespace {

void check(cublasStatus_t status, const char* step) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  cudaGetLastError();
  // Without room to start, cuBLAS says that it is not initialised.
  if (status == CUBLAS_STATUS_ALLOC_FAILED || status == CUBLAS_STATUS_NOT_INITIALIZED)
    throw Error(ErrorKind::memory,
                std::string("isokern: out of device memory: cuBLAS could not ") + step);
  throw Error(ErrorKind::device, std::string("isokern: cuBLAS could not ") + step + ": status " +
                                     std::to_string(status));
}

/// cuBLAS repeats its bits only if each stream has a handle of its own.
class Handles {
 public:
  std::mutex mutex;

  cublasHandle_t of(const Kokkos::Cuda& exec) {
    for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
      if (entry->device != exec.cuda_device() || entry->stream != exec.cuda_stream()) continue;
      entries_.splice(entries_.begin(), entries_, entry);
      return entry->handle;
    }
    if (entries_.empty()) Kokkos::push_finalize_hook([this] { keep(0); });
    keep(most_handles - 1);
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle), "start");
    entries_.push_front({exec.cuda_device(), exec.cuda_stream(), handle});
    return handle;
  }

 private:
  /// Each holds device memory, and nothing tells us when its stream is gone.
  static constexpr std::size_t most_handles = 16;

  struct Entry {
    int device;
    cudaStream_t stream;
    cublasHandle_t handle;
  };

  void keep(std::size_t count) {
    for (; entries_.size() > count; entries_.pop_back()) cublasDestroy(entries_.back().handle);
  }

  /// The latest used first.
  std::list<Entry> entries_;
};

/// Never destroyed, since a static ScopeGuard may finalise Kokkos after it would be.
Handles& handles() {
  static auto* const all = new Handles;
  return *all;
}

constexpr auto gemm_for(float /*type*/) { return cublasSgemm; }
constexpr auto gemm_for(double /*type*/) { return cublasDgemm; }

}  // namespace

template <class T>
void gemm(const Kokkos::Cuda& exec, Product product, const Rows<const T>& a, const Rows<const T>& b,
          const Rows<T>& c) {
  make_current(exec);
  const std::lock_guard lock(handles().mutex);
  const cublasHandle_t handle = handles().of(exec);
  check(cublasSetStream(handle, exec.cuda_stream()), "take the stream");
  // In any other mode, NVIDIA_TF32_OVERRIDE and the emulation variables change the arithmetic.
  check(cublasSetMathMode(handle, CUBLAS_PEDANTIC_MATH), "set its precision");
  const T one = 1;
  const T zero = 0;
  const auto narrow = [](std::int64_t extent) { return static_cast<int>(extent); };
  // cuBLAS is column-major, so it makes the transpose of c from the transposes of b and a.
  check(gemm_for(T{})(handle, CUBLAS_OP_N, product == Product::a_b ? CUBLAS_OP_N : CUBLAS_OP_T,
                      narrow(c.columns), narrow(c.rows), narrow(b.rows), &one, b.data,
                      narrow(b.pitch), a.data, narrow(a.pitch), &zero, c.data, narrow(c.pitch)),
        "multiply");
}

template void gemm(const Kokkos::Cuda&, Product, const Rows<const float>&, const Rows<const float>&,
                   const Rows<float>&);
template void gemm(const Kokkos::Cuda&, Product, const Rows<const double>&,
                   const Rows<const double>&, const Rows<double>&);

}  // namespace isokern::backend::cuda
#endif
