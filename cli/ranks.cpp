#include "cli/ranks.hpp"

#include <cstdlib>

#include "isokern/config.hpp"

#if ISOKERN_HAS_MPI
#include "isokern/mpi/together.hpp"
#endif

namespace isokern::cli {
namespace {

/// From the variable that Open MPI sets, or else the one that MPICH and Slurm set.
int launcher_value(const char* of_open_mpi, const char* of_pmi, int otherwise) {
  const char* text =
      std::getenv(of_open_mpi) != nullptr ? std::getenv(of_open_mpi) : std::getenv(of_pmi);
  return text != nullptr ? static_cast<int>(std::strtol(text, nullptr, 10)) : otherwise;
}

}  // namespace

Ranks::Ranks()
    : rank_(launcher_value("OMPI_COMM_WORLD_RANK", "PMI_RANK", 0)),
      count_(launcher_value("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", 1)) {
#if ISOKERN_HAS_MPI
  // Starting MPI takes a while, and may fail where no launcher is set up.
  uses_mpi_ = count_ > 1 || std::getenv("PMIX_RANK") != nullptr;
  if (!uses_mpi_) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
#endif
}

Ranks::~Ranks() {
#if ISOKERN_HAS_MPI
  if (!uses_mpi_) return;
  // A launcher kills the rest once one rank has failed, so let rank 0 finish speaking first.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
#endif
}

void Ranks::together(const std::function<void()>& work) const {
#if ISOKERN_HAS_MPI
  if (uses_mpi_) return mpi::together(MPI_COMM_WORLD, work);
#endif
  work();
}

}  // namespace isokern::cli
