#pragma once

#include <cstddef>

#include "isokern/execution_space.hpp"

namespace isokern {

/// Scratch memory that calls can reuse, since a device allocation costs more than a small kernel.
/// It grows to the largest need that it has met. Use each with one execution-space instance.
template <class Space = ExecutionSpace>
class Workspace {
 public:
  /// Makes room for `size` bytes and returns them. Growing waits for `exec` and drops the contents.
  void* reserve(const Space& exec, std::size_t size);

  std::size_t bytes() const { return storage_.size(); }

 private:
  Kokkos::View<unsigned char*, typename Space::memory_space> storage_;
};

}  // namespace isokern
