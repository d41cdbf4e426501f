#pragma once

#include "backends/serial/traits.hpp"

namespace isokern::backend {

/// Each thread does what Serial does, so the two give the same bits.
template <>
struct Traits<Kokkos::OpenMP> : Traits<Kokkos::Serial> {};

}  // namespace isokern::backend
