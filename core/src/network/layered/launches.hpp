// Chooses the tiles of the layered schedule's products, and launches them. No choice changes a bit.
#pragma once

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

 private:
  /// The largest product of a phase among all networks.
  struct PhaseWork {
    bool is_needed = false;
    int depth = 0;
    int columns = 0;
  };

  /// An estimate for a launch whose teams each take so many steps of k.
  double cycles(backend::TileShape shape, std::int64_t teams, double steps) const;

  Space exec_;
  const LayeredNetwork<T>* networks_;
  std::int64_t count_;
  std::vector<Stages> kinds_;
  Lesson<T> lesson_;
  std::vector<PhaseWork> phases_;
  std::int64_t processors_;
};

}  // namespace isokern::detail::network
