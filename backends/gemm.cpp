#include "backends/gemm.hpp"

#include <algorithm>
#include <mutex>
#include <stdexcept>

#include <KokkosBlas3_gemm.hpp>

#include "backends/bridge.hpp"
#include "backends/launch.hpp"

namespace isokern::backend {
namespace {

/// The transpose, column-major. Only Views of one layout and device type reach the vendor's BLAS.
template <class Space, class T>
auto turned_view(const Rows<T>& matrix) {
  if (std::min(matrix.rows, matrix.columns) < 1 ||
      std::max(matrix.rows, matrix.pitch) > largest<int>) {
    throw std::length_error("isokern::gemm: an extent is 0 or above 2^31 - 1");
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

/// On a GPU, Kokkos Kernels sums a * transpose(b) atomically if it has fewer entries than this.
constexpr std::int64_t least_repeatable_entries = 1600;

/// Takes its place there, with a team to an entry.
template <class Space, class T>
struct RowDotProducts {
  static constexpr int gang = Traits<Space>::gang_size;
  struct Scratch {
    T of_gang[Team<Space>::size / gang];
  };

  Rows<const T> a;
  Rows<const T> b;
  Rows<T> c;

  ISOKERN_INLINE void operator()(const Team<Space>& team, Scratch& sums) const {
    const std::int64_t row = team.index() / c.columns;
    const std::int64_t column = team.index() % c.columns;
    T sum = 0;
    for (std::int64_t k = team.rank(); k < a.columns; k += Team<Space>::size)
      sum += a.data[row * a.pitch + k] * b.data[column * b.pitch + k];
    sum = gang_sum<gang>(sum);
    if (team.rank() % gang == 0) sums.of_gang[team.rank() / gang] = sum;
    team.barrier();
    if (team.rank() != 0) return;
    T total = 0;
    for (const T part : sums.of_gang) total += part;
    c.data[row * c.pitch + column] = total;
  }
};

}  // namespace

template <class Space, class T>
void gemm(const Space& exec, Product product, const Rows<const T>& a, const Rows<const T>& b,
          const Rows<T>& c) {
  if (Team<Space>::size > 1 && product == Product::a_b_transposed &&
      c.rows * c.columns < least_repeatable_entries) {
    return for_each_team(exec, "isokern::gemm::dot_products", c.rows * c.columns,
                         RowDotProducts<Space, T>{a, b, c});
  }
  const char* const of_a = product == Product::a_transposed_b ? "T" : "N";
  const char* const of_b = product == Product::a_b_transposed ? "T" : "N";
  std::unique_lock lock(blas_handle_mutex(), std::defer_lock);
  if (Traits<Space>::team_size > 1) lock.lock();
#if KOKKOS_VERSION >= 30600
  KokkosBlas::gemm(exec, of_b, of_a, T{1}, turned_view<Space>(b), turned_view<Space>(a), T{0},
                   turned_view<Space>(c));
#else
  if (!is_default(exec)) fence(exec, "isokern::gemm::before");
  KokkosBlas::gemm(of_b, of_a, T{1}, turned_view<Space>(b), turned_view<Space>(a), T{0},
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
