#pragma once

#include <mpi.h>

namespace test {

/// Starts MPI on its first use.
struct World {
  int rank = 0;
  int ranks = 0;

  World() {
    struct Running {
      Running() { MPI_Init(nullptr, nullptr); }
      Running(const Running&) = delete;
      Running& operator=(const Running&) = delete;
      ~Running() { MPI_Finalize(); }
    };
    static const Running running;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  }

  bool is_last() const { return rank == ranks - 1; }
};

}  // namespace test
