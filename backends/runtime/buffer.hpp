// Moves plain arrays between host and backend. Compiling this once spares every other file the
// copy kernels that Kokkos::deep_copy instantiates.
#pragma once

#include <cstddef>
#include <vector>

#include "isokern/execution_space.hpp"

namespace isokern::backend {

template <class MemorySpace>
class Bytes {
 public:
  explicit Bytes(std::size_t size);

  void* data() const { return storage_.data(); }
  std::size_t size() const { return storage_.size(); }
  void copy_from_host(const void* from) const;
  void copy_to_host(void* to, std::size_t first, std::size_t count) const;

 private:
  Kokkos::View<unsigned char*, MemorySpace> storage_;
};

/// Copies in order with the work on one instance, and waits for that instance alone.
template <class Space>
struct Transfer {
  static void bytes_to_device(const Space& exec, void* to, const void* from, std::size_t size);
  static void bytes_on_device(const Space& exec, void* to, const void* from, std::size_t size);
  static void bytes_to_host(const Space& exec, void* to, const void* from, std::size_t size);

  template <class T>
  static void to_device(const Space& exec, T* to, const std::vector<T>& from) {
    bytes_to_device(exec, to, from.data(), from.size() * sizeof(T));
  }

  template <class T>
  static std::vector<T> to_host(const Space& exec, const T* from, std::size_t count) {
    std::vector<T> values(count);
    bytes_to_host(exec, values.data(), from, count * sizeof(T));
    return values;
  }
};

/// An array that `Space` can reach, and Views of it.
template <class T, class Space = ExecutionSpace>
class Buffer {
 public:
  using Memory = typename Space::memory_space;
  template <class Data, class Layout>
  using View = Kokkos::View<Data, Layout, Memory, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  /// Uninitialised.
  explicit Buffer(std::size_t size) : bytes_(size * sizeof(T)) {}
  explicit Buffer(const std::vector<T>& values) : Buffer(values.size()) {
    bytes_.copy_from_host(values.data());
  }

  T* data() const { return static_cast<T*>(bytes_.data()); }
  std::size_t size() const { return bytes_.size() / sizeof(T); }

  /// Waits for all work on the device.
  std::vector<T> to_host(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    bytes_.copy_to_host(values.data(), first * sizeof(T), count * sizeof(T));
    return values;
  }
  std::vector<T> to_host() const { return to_host(0, size()); }

  View<T*, Kokkos::LayoutRight> vector() const { return vector(size()); }
  View<T*, Kokkos::LayoutRight> vector(std::size_t count) const {
    return View<T*, Kokkos::LayoutRight>(data(), count);
  }

  template <class Layout = Kokkos::LayoutRight>
  View<T**, Layout> matrix(std::size_t rows, std::size_t columns) const {
    return View<T**, Layout>(data(), rows, columns);
  }

 private:
  Bytes<Memory> bytes_;
};

}  // namespace isokern::backend
