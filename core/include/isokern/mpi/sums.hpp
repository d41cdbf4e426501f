// Sums over ranks that have the same bits however the terms are dealt among them.
#pragma once

#include <cstddef>
#include <iterator>
#include <mpi.h>
#include <type_traits>

#include "isokern/accumulator.hpp"
#include "isokern/scatter_add.hpp"

namespace isokern::mpi {

/// Replaces each of `count` accumulators with its total over all ranks, in one message. Every rank
/// calls this, with the same count.
void allreduce(MPI_Comm communicator, Accumulator* accumulators, std::size_t count);

inline void allreduce(MPI_Comm communicator, Accumulator& accumulator) {
  allreduce(communicator, &accumulator, 1);
}

/// The same for an array or vector of them.
template <class Accumulators,
          class = std::enable_if_t<
              std::is_same_v<decltype(std::data(std::declval<Accumulators&>())), Accumulator*>>>
void allreduce(MPI_Comm communicator, Accumulators& accumulators) {
  allreduce(communicator, std::data(accumulators), std::size(accumulators));
}

/// Replaces each cell with its total over all ranks, through host memory. If the meshes differ in
/// shape or in `largest`, every rank throws. Waits for the mesh's instance.
template <class T, class Space>
void allreduce(MPI_Comm communicator, MeshAccumulator<T, Space>& mesh);

}  // namespace isokern::mpi
