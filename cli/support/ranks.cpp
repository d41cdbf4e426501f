#include "cli/support/ranks.hpp"

#include <cstdlib>

#include "isokern/config.hpp"
#include "isokern/error.hpp"

#if ISOKERN_HAS_MPI
#include "isokern/mpi/together.hpp"
#endif

namespace isokern::cli {

int launched_count() {
  const char* count = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (count == nullptr) count = std::getenv("PMI_SIZE");
  if (count == nullptr && std::getenv("PMIX_RANK") == nullptr) return 1;
  if (count == nullptr) count = std::getenv("SLURM_STEP_NUM_TASKS");
  return count != nullptr ? static_cast<int>(std::strtol(count, nullptr, 10)) : 0;
}

Ranks::Ranks() {
  // Starting MPI takes a while, and may fail where no launcher is set up.
  if (launched_count() == 1) return;
#if ISOKERN_HAS_MPI
  uses_mpi_ = true;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &count_);
#else
  if (launched_count() > 1) throw Error("this build has no MPI; expected one rank");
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
