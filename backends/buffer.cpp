#include "backends/buffer.hpp"

#include <exception>
#include <stdexcept>
#include <string>

namespace isokern::backend {
namespace {

template <class Byte>
using HostBytes = Kokkos::View<Byte*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

}  // namespace

template <class MemorySpace>
Bytes<MemorySpace>::Bytes(std::size_t size) {
  try {
    storage_ = decltype(storage_)(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string("isokern::buffer::storage")),
        size);
  } catch (const std::exception&) {
    throw std::runtime_error("out of memory: could not allocate " + std::to_string(size) +
                             " bytes");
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

template class Bytes<Kokkos::HostSpace>;
#ifdef ISOKERN_BACKEND_CUDA
template class Bytes<ExecutionSpace::memory_space>;
#endif

}  // namespace isokern::backend
