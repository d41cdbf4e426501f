#include "backends/gemm.hpp"

#include <algorithm>
#include <mutex>

#include <KokkosBlas3_gemm.hpp>

#include "backends/bridge.hpp"
#include "backends/math.hpp"
#include "backends/traits.hpp"
#include "isokern/error.hpp"

#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
#include <cublas_v2.h>
#endif

namespace isokern::backend {
namespace {

/// The transpose, column-major. Only Views of one layout and device type reach the vendor's BLAS.
template <class Space, class T>
auto turned_view(const Rows<T>& matrix) {
  if (std::min(matrix.rows, matrix.columns) < 1 ||
      std::max(matrix.rows, matrix.pitch) > largest<int>) {
    throw Error("isokern::gemm: an extent is 0 or above 2^31 - 1");
  }
  using View = Kokkos::View<T**, Kokkos::LayoutLeft, typename Space::device_type,
                            Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  return View(Kokkos::subview(View(matrix.data, matrix.pitch, matrix.rows),
                              std::pair<std::int64_t, std::int64_t>(0, matrix.columns),
                              Kokkos::ALL));
}

template <class Space>
[[maybe_unused]] bool is_default([[maybe_unused]] const Space& exec) {
#ifdef ISOKERN_BACKEND_CUDA
  if constexpr (std::is_same_v<Space, Kokkos::Cuda>)
    return exec.cuda_stream() == Space().cuda_stream();
#endif
  return std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;
}

/// Kokkos Kernels has one cuBLAS handle for the whole process, and sets its stream for each call.
std::mutex& blas_handle_mutex() {
  static std::mutex mutex;
  return mutex;
}

/// Kokkos Kernels aborts if cuBLAS cannot start, as it cannot on a nearly full device.
void check_blas_starts() {
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
  [[maybe_unused]] static const bool has_started = [] {
    cublasHandle_t handle = nullptr;
    if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) {
      cudaGetLastError();
      throw Error("isokern: out of device memory: cuBLAS could not start");
    }
    return cublasDestroy(handle) == CUBLAS_STATUS_SUCCESS;
  }();
#endif
}

}  // namespace

template <class Space, class T>
void gemm(const Space& exec, Product product, const Rows<const T>& a, const Rows<const T>& b,
          const Rows<T>& c) {
  const char* const of_a = product == Product::a_transposed_b ? "T" : "N";

  std::unique_lock lock(blas_handle_mutex(), std::defer_lock);
  if (Traits<Space>::team_size > 1) {
    lock.lock();
    check_blas_starts();
  }
#if KOKKOS_VERSION >= 30600
  KokkosBlas::gemm(exec, "N", of_a, T{1}, turned_view<Space>(b), turned_view<Space>(a), T{0},
                   turned_view<Space>(c));
#else
  if (!is_default(exec)) fence(exec, "isokern::gemm::before");
  KokkosBlas::gemm("N", of_a, T{1}, turned_view<Space>(b), turned_view<Space>(a), T{0},
                   turned_view<Space>(c));
  if (!is_default(exec)) fence(Space(), "isokern::gemm::after");
#endif
}

#define ISOKERN_INSTANTIATE(Space, T)                                                   \
  template void gemm(const Space&, Product, const Rows<const T>&, const Rows<const T>&, \
                     const Rows<T>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::backend
