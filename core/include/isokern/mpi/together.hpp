#pragma once

#include <functional>
#include <mpi.h>

#include "isokern/error.hpp"

namespace isokern::mpi {

/// Every rank calls this with work of its own, which must not communicate. If that throws on any
/// rank, all throw an Error with the message of the lowest such rank, so that none is left waiting.
void together(MPI_Comm communicator, const std::function<void()>& work);

}  // namespace isokern::mpi
