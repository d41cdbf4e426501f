// Where the bindings' work runs, and how memory gets there: cpu.cpp or cuda.cpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>

#include "isokern/workspace.hpp"

namespace isokern::python::backend {

using Job = std::function<void()>;
using Memory = std::shared_ptr<void>;

inline constexpr bool is_gpu =
    !Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible;

/// So many operations take a few tenths of a second.
inline constexpr double long_work = is_gpu ? 2e12 : 1e9;

/// Start and end Kokkos. Those below are for the time between.
void start();
void stop();

const ExecutionSpace& exec();
/// What a job may use, or null where it had better allocate its own.
Workspace<>* workspace();
/// What all jobs take turns by, or null if they need not.
std::timed_mutex* turns();

/// Returns when the job and all that it queued are done.
void run(double operations, const Job& job);
/// Within run(), does a job on the thread that called that.
void on_caller(const Job& job);

Memory allocate(std::size_t bytes);
/// Queues a copy between any two places.
void copy(void* to, const void* from, std::size_t bytes);

int gpu_number();
std::uintptr_t stream();
/// Orders all later jobs after what a CUDA stream holds now.
void follow(std::uintptr_t other_stream);

}  // namespace isokern::python::backend
