#pragma once

#include <functional>

namespace isokern::cli {

/// Keeps MPI running if a launcher such as mpirun started the program. Otherwise there is one rank.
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
