#include "backends/runtime/buffer.hpp"

#include <cstring>
#include <exception>
#include <string>

#include "backends/kernel/backend.hpp"
#include "backends/runtime/bridge.hpp"
#include "backends/runtime/faults.hpp"

namespace isokern::backend {
namespace {

template <class Byte>
using HostBytes = Kokkos::View<Byte*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class ToMemory, class FromMemory, class Space>
void copy_bytes(const Space& exec, void* to, const void* from, std::size_t size) {
  if (size == 0) return;
  if constexpr (is_host<Space>) {
    fence(exec, "isokern::buffer::transfer");
    std::memcpy(to, from, size);
  } else {
    using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
    make_current(exec);
    Kokkos::deep_copy(
        exec, Kokkos::View<char*, ToMemory, Unmanaged>(static_cast<char*>(to), size),
        Kokkos::View<const char*, FromMemory, Unmanaged>(static_cast<const char*>(from), size));
    fence(exec, "isokern::buffer::transfer");
  }
}

}  // namespace

template <class Space>
void Transfer<Space>::bytes_to_device(const Space& exec, void* to, const void* from,
                                      std::size_t size) {
  copy_bytes<typename Space::memory_space, Kokkos::HostSpace>(exec, to, from, size);
}

template <class Space>
void Transfer<Space>::bytes_on_device(const Space& exec, void* to, const void* from,
                                      std::size_t size) {
  copy_bytes<typename Space::memory_space, typename Space::memory_space>(exec, to, from, size);
}

template <class Space>
void Transfer<Space>::bytes_to_host(const Space& exec, void* to, const void* from,
                                    std::size_t size) {
  copy_bytes<Kokkos::HostSpace, typename Space::memory_space>(exec, to, from, size);
}

template <class MemorySpace>
Bytes<MemorySpace>::Bytes(std::size_t size) {
  try {
    storage_ = decltype(storage_)(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("isokern::buffer::storage")),
        size);
  } catch (const std::exception&) {
    fail_out_of_memory<MemorySpace>(size);
  }
}

template <class MemorySpace>
void Bytes<MemorySpace>::copy_from_host(const void* from) const {
  Kokkos::deep_copy(
      storage_, HostBytes<const unsigned char>(static_cast<const unsigned char*>(from), size()));
}

template <class MemorySpace>
void Bytes<MemorySpace>::copy_to_host(void* to, std::size_t first, std::size_t count) const {
  Kokkos::deep_copy(HostBytes<unsigned char>(static_cast<unsigned char*>(to), count),
                    decltype(storage_)(storage_.data() + first, count));
}

#define ISOKERN_INSTANTIATE(Space) template struct Transfer<Space>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

template class Bytes<Kokkos::HostSpace>;
#ifdef ISOKERN_BACKEND_CUDA
template class Bytes<ExecutionSpace::memory_space>;
#endif

}  // namespace isokern::backend
