#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "isokern/error.hpp"
#include "isokern/execution_space.hpp"

namespace isokern {
namespace detail::layout {

/// Throws an Error unless the shape is valid and, if `available` is not negative, fits in it.
std::int64_t aosoa_storage_size(std::int64_t size, int components, std::int64_t width,
                                std::int64_t available = -1);

}  // namespace detail::layout

/// Points in blocks: `width` x's, then `width` y's, and so on. Like a View, it shares its storage
/// when copied. The storage holds a whole last block, whose unused part no call reads or writes.
template <class T, class MemorySpace = ExecutionSpace::memory_space>
class Aosoa {
 public:
  using value_type = T;
  using Storage = Kokkos::View<T*, MemorySpace>;

  Aosoa() = default;

  /// Allocates `size` points of 2, 3 or 4 components, all zero. `width` is a power of two.
  Aosoa(const std::string& label, std::int64_t size, int components, std::int64_t width)
      : Aosoa(allocated(label, storage_size(size, components, width)), size, components, width) {}

  /// Reads the start of `storage` as points.
  template <class Data, class... Properties>
  Aosoa(const Kokkos::View<Data, Properties...>& storage, std::int64_t size, int components,
        std::int64_t width)
      : storage_(contiguous(storage)), size_(size), components_(components), width_(width) {
    detail::layout::aosoa_storage_size(size, components, width,
                                       static_cast<std::int64_t>(storage.size()));
  }

  static std::int64_t storage_size(std::int64_t size, int components, std::int64_t width) {
    return detail::layout::aosoa_storage_size(size, components, width);
  }

  KOKKOS_INLINE_FUNCTION T& operator()(std::int64_t point, int component) const {
    const std::int64_t in_block = point & (width_ - 1);
    return storage_((point - in_block) * components_ + component * width_ + in_block);
  }

  KOKKOS_INLINE_FUNCTION std::int64_t size() const { return size_; }
  KOKKOS_INLINE_FUNCTION int components() const { return components_; }
  KOKKOS_INLINE_FUNCTION std::int64_t width() const { return width_; }
  KOKKOS_INLINE_FUNCTION const Storage& storage() const { return storage_; }

 private:
  static Storage allocated(const std::string& label, std::int64_t size) {
    try {
      return Storage(label, size);
    } catch (const std::exception&) {
      throw Error(
          "isokern::Aosoa", "size",
          " needs " + std::to_string(size) + " values; expected no more than the free memory",
          ErrorKind::memory);
    }
  }

  template <class View>
  static const View& contiguous(const View& storage) {
    if (storage.span_is_contiguous()) return storage;
    throw Error("isokern::Aosoa", "storage",
                " has stride " + std::to_string(storage.stride(0)) + "; expected 1");
  }
  Storage storage_;
  std::int64_t size_ = 0;
  int components_ = 3;
  std::int64_t width_ = 1;
};

}  // namespace isokern
