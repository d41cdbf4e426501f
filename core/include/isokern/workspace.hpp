#pragma once

#include <cstddef>
#include <utility>

#include "isokern/execution_space.hpp"

namespace isokern {

/// Scratch memory that calls can reuse, since a device allocation costs more than a small kernel.
/// It grows to the largest need that it has met. Use each with one execution-space instance.
template <class Space = ExecutionSpace>
class Workspace {
 public:
  Workspace() = default;
  /// A copy would share the memory. One that is moved from is empty.
  Workspace(Workspace&& other) noexcept : storage_(std::exchange(other.storage_, Storage())) {}
  Workspace& operator=(Workspace&& other) noexcept {
    storage_ = std::exchange(other.storage_, Storage());
    return *this;
  }

  /// Makes room for `size` bytes and returns them. Growing waits for `exec` and drops the contents.
  void* reserve(const Space& exec, std::size_t size);

  std::size_t bytes() const { return storage_.size(); }

 private:
  using Storage = Kokkos::View<unsigned char*, typename Space::memory_space>;
  Storage storage_;
};

}  // namespace isokern
