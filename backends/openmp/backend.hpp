// Each thread does what Serial does, so the two give the same bits.
#pragma once

#include "backends/serial/backend.hpp"

namespace isokern::backend {

template <>
struct Tuning<Kokkos::OpenMP> : Tuning<Kokkos::Serial> {};
template <>
struct Team<Kokkos::OpenMP> : serial::LoneThread {};
template <>
struct Launcher<Kokkos::OpenMP> : serial::ChunkLauncher<Kokkos::OpenMP> {};

}  // namespace isokern::backend
