// Everything that differs between Kokkos 3.4.01 and 5.x.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include "backends/runtime/faults.hpp"

namespace isokern::backend {

inline std::string kokkos_version() {
  constexpr int patch = KOKKOS_VERSION % 100;
  constexpr bool two_digit_patch = KOKKOS_VERSION < 50000 && patch < 10;
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         (two_digit_patch ? ".0" : ".") + std::to_string(patch);
}

template <class Space>
inline constexpr bool is_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

/// Static before 4.0, a member since.
template <class Space>
std::int64_t concurrency(const Space& exec) {
  return exec.concurrency();  // NOLINT(readability-static-accessed-through-instance)
}

/// Instances with the same number share their memory.
template <class Space>
int device_number([[maybe_unused]] const Space& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<Space, Kokkos::Cuda>) return exec.cuda_device();
#endif
  return 0;
}

/// Old versions start OpenMP's teams only from the thread that started Kokkos.
template <class Space>
bool can_start_teams() {
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION < 40000
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) return !Space::in_parallel();
#endif
  return true;
}

/// A new thread starts with GPU 0 current, and old versions leave it so.
template <class Space>
void make_current([[maybe_unused]] const Space& exec) {
#ifdef KOKKOS_ENABLE_CUDA
  [[maybe_unused]] static const bool has_several = [] {
    int devices = 0;
    return cudaGetDeviceCount(&devices) == cudaSuccess && devices > 1;
  }();
  if constexpr (std::is_same_v<Space, Kokkos::Cuda>) {
    if (has_several) cudaSetDevice(exec.cuda_device());
  }
#endif
}

/// Does something that uses the device of `exec`.
template <class Space, class Action>
void on_device_of(const Space& exec, const Action& action) {
  make_current(exec);
  with_device_errors(action);
}

template <class Space>
void fence(const Space& exec, [[maybe_unused]] const char* label) {
#if KOKKOS_VERSION >= 30500
  on_device_of(exec, [&] { exec.fence(label); });
#else
  on_device_of(exec, [&] { exec.fence(); });
#endif
}

/// An uninitialised allocation, ordered on `exec` where Kokkos can do that.
template <class View, class Space>
View allocate(const Space& exec, const std::string& label, std::size_t size) {
  make_current(exec);
#if KOKKOS_VERSION >= 30700
  return View(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), size);
#else
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), size);
#endif
}

// Host memory that kernels can write to.
#if KOKKOS_VERSION >= 40000
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#elif defined(KOKKOS_ENABLE_CUDA)
using PinnedSpace = Kokkos::CudaHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

/// Base of a reduction functor whose value starts as `Value{}` and has a `join` member.
template <class Value>
struct JoiningFunctor {
  using value_type = Value;

  KOKKOS_INLINE_FUNCTION void init(Value& value) const { value = Value{}; }

#if KOKKOS_VERSION >= 30700
  KOKKOS_INLINE_FUNCTION void join(Value& into, const Value& from) const { into.join(from); }
#else
  // Old versions see only this signature, and otherwise add. Their team reductions are ordered by
  // barriers, so the qualifier can go.
  KOKKOS_INLINE_FUNCTION void join(volatile Value& into, const volatile Value& from) const {
    const_cast<Value&>(into).join(const_cast<const Value&>(from));
  }
#endif
};

}  // namespace isokern::backend
