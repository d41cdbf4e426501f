#include "backends/runtime/gemm.hpp"

#include <algorithm>
#include <mutex>

#include <KokkosBlas3_gemm.hpp>

#include "backends/kernel/backend.hpp"
#include "backends/kernel/math.hpp"
#include "backends/runtime/bridge.hpp"
#include "isokern/error.hpp"

#if defined(ISOKERN_BACKEND_CUDA) && defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS)
#include "backends/cuda/cublas.hpp"
#endif

namespace isokern::backend {
namespace {

#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
constexpr bool host_has_blas = true;
#else
constexpr bool host_has_blas = false;
#endif

/// Without a BLAS a product runs in teams, and old versions of Kokkos lend all host threads the
/// same scratch memory for them.
[[maybe_unused]] std::mutex host_scratch;

template <class T>
void check_extents(const Rows<T>& matrix) {
  if (std::min(matrix.rows, matrix.columns) < 1 ||
      std::max(matrix.rows, matrix.pitch) > largest<int>) {
    throw Error("isokern::gemm: an extent is 0 or above 2^31 - 1");
  }
}

/// The transpose, column-major. Only Views of one layout and device type reach the host's BLAS.
template <class Space, class T>
auto turned_view(const Rows<T>& matrix) {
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
  return is_host<Space>;
}

template <class Space, class T>
void multiply(const Space& exec, Product product, const Rows<const T>& a, const Rows<const T>& b,
              const Rows<T>& c) {
  const char* const of_a = product == Product::a_transposed_b ? "T" : "N";
  make_current(exec);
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

#if defined(ISOKERN_BACKEND_CUDA) && defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS)
template <class T>
void multiply(const Kokkos::Cuda& exec, Product product, const Rows<const T>& a,
              const Rows<const T>& b, const Rows<T>& c) {
  cuda::gemm(exec, product, a, b, c);
}
#endif

}  // namespace

template <class Space, class T>
void gemm(const Space& exec, Product product, const Rows<const T>& a, const Rows<const T>& b,
          const Rows<T>& c) {
  check_extents(a);
  check_extents(b);
  check_extents(c);
  if constexpr (is_host<Space> && !host_has_blas) {
    const std::lock_guard turn(host_scratch);
    if (!can_start_teams<Space>()) return multiply(Kokkos::Serial(), product, a, b, c);
    multiply(exec, product, a, b, c);
  } else {
    multiply(exec, product, a, b, c);
  }
}

#define ISOKERN_INSTANTIATE(Space, T)                                                   \
  template void gemm(const Space&, Product, const Rows<const T>&, const Rows<const T>&, \
                     const Rows<T>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::backend
