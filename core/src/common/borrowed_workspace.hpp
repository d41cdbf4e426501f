#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "isokern/workspace.hpp"

namespace isokern::detail {

/// The caller's workspace or, without one, a temporary that outlives the work queued on it.
template <class Space>
class BorrowedWorkspace {
 public:
  BorrowedWorkspace(const Space& exec, Workspace<Space>* given)
      : exec_(exec), workspace_(given != nullptr ? *given : temporary_) {}
  BorrowedWorkspace(const BorrowedWorkspace&) = delete;
  BorrowedWorkspace& operator=(const BorrowedWorkspace&) = delete;

  ~BorrowedWorkspace() {
    if (temporary_.bytes() > 0) backend::fence(exec_, "isokern::workspace::release");
  }

  Workspace<Space>& get() { return workspace_; }

  /// Each call hands out the same memory again.
  template <class T>
  T* reserve(std::int64_t count) {
    return static_cast<T*>(workspace_.reserve(exec_, count * sizeof(T)));
  }

 private:
  const Space& exec_;
  Workspace<Space> temporary_;
  Workspace<Space>& workspace_;
};

}  // namespace isokern::detail
