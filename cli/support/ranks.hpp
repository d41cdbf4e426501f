#pragma once

#include <functional>

namespace isokern::cli {

/// How many copies of the program a launcher such as mpirun has started; 0 if it does not say.
int launched_count();

/// Keeps MPI running if a launcher started several copies. Otherwise there is one rank. A job may
/// start MPI only once, so only a command that shares its work makes one of these.
class Ranks {
 public:
  Ranks();
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks();

  bool uses_mpi() const { return uses_mpi_; }
  int rank() const { return rank_; }
  int count() const { return count_; }

  /// If `work` throws on one rank, this throws on all.
  void together(const std::function<void()>& work) const;

 private:
  bool uses_mpi_ = false;
  int rank_ = 0;
  int count_ = 1;
};

}  // namespace isokern::cli
