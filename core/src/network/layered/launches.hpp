// Chooses the tiles of the layered schedule's products, and launches them. No choice changes a bit.
#pragma once

#include <cmath>
#include <vector>

#include "core/src/network/layered/stages.hpp"

namespace isokern::detail::network {

template <class Space, class T>
class LayeredLaunches {
 public:
  /// `networks` is device memory. `kinds` has the stages of each different topology among them.
  LayeredLaunches(const Space& exec, const LayeredNetwork<T>* networks, std::int64_t count,
                  std::vector<Stages> kinds, const Lesson<T>& lesson);

  enum class Pass { predict, evaluate, learn };

  /// `rows` is the most that any network has in the chunk.
  void pass(Pass pass, const Chunk& chunk, int rows) const;
  void sum_gradients(const Chunk& chunk, int rows, bool updates_at_once) const;

  /// An estimate for the gradients of a batch.
  double cycles(int rows) const {
    return quickest_pass(phases_of(Pass::learn), rows).cycles + quickest_gradients(rows).cycles;
  }

 private:
  /// The least so far.
  struct Quickest {
    double cycles = HUGE_VAL;
    backend::TileShape shape = backend::TileShape::square;
    bool goes_by_phase = false;

    void consider(const Quickest& other) { *this = other.cycles < cycles ? other : *this; }
  };

  struct PhaseRange {
    int first;
    int end;
  };

  /// The largest product of a phase among all networks.
  struct PhaseWork {
    bool is_needed = false;
    int depth = 0;
    int columns = 0;
  };

  /// An estimate for a launch whose teams each take so many steps of k.
  double cycles(backend::TileShape shape, std::int64_t teams, double steps) const;
  PhaseRange phases_of(Pass pass) const;
  Quickest quickest_pass(PhaseRange phases, int rows) const;
  Quickest quickest_gradients(int rows) const;

  Space exec_;
  const LayeredNetwork<T>* networks_;
  std::int64_t count_;
  std::vector<Stages> kinds_;
  Lesson<T> lesson_;
  std::vector<PhaseWork> phases_;
  std::int64_t processors_;
};

}  // namespace isokern::detail::network
