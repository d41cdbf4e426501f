#include "core/src/network/layered/launches.hpp"

#include <algorithm>

#include "core/src/network/layered/gradients.hpp"
#include "core/src/network/layered/row_pass.hpp"

namespace isokern::detail::network {
namespace {

using backend::TileShape;

/// Starting and finishing a tile take about as long as so many steps of k.
constexpr int tile_overhead = 24;

/// Calls use(shape), whose `value` is a constant.
template <TileShape... Shapes, class Use>
void for_each_shape(const Use& use) {
  (use(std::integral_constant<TileShape, Shapes>()), ...);
}

/// The least so far.
struct Quickest {
  double cycles = HUGE_VAL;
  TileShape shape = TileShape::square;
  bool goes_by_phase = false;

  void consider(const Quickest& other) { *this = other.cycles < cycles ? other : *this; }
};

}  // namespace

template <class Space, class T>
LayeredLaunches<Space, T>::LayeredLaunches(const Space& exec, const LayeredNetwork<T>* networks,
                                           std::int64_t count, std::vector<Stages> kinds,
                                           const Lesson<T>& lesson)
    : exec_(exec), networks_(networks), count_(count), kinds_(std::move(kinds)), lesson_(lesson) {
  if constexpr (backend::Launcher<Space>::knows_multiprocessors) {
    processors_ = backend::Launcher<Space>::multiprocessors(exec);
  } else {
    processors_ = backend::divide_up(backend::concurrency(exec), backend::Team<Space>::size);
  }
  const auto note = [&](std::size_t phase, int depth, int columns) {
    phases_.resize(std::max(phases_.size(), phase + 1));
    PhaseWork& work = phases_[phase];
    work = {true, std::max(work.depth, depth), std::max(work.columns, columns)};
  };
  for (const Stages& kind : kinds_) {
    const std::size_t stages = kind.list.size();
    note(0, 0, 0);
    note(stages + 1, 0, 0);
    for (std::size_t n = 0; n < stages; ++n) {
      const Stage& stage = kind.list[n];
      note(n + 1, stage.kind == Stage::Kind::dense ? stage.inputs : 0, stage.neurons);
      if (!stage.is_first) note(2 * stages + 1 - n, stage.neurons, stage.inputs);
    }
  }
}

template <class Space, class T>
double LayeredLaunches<Space, T>::cycles(TileShape shape, std::int64_t teams, double steps) const {
  using Tuning = typename backend::Tuning<Space>::Network;
  const auto turns = static_cast<double>(backend::divide_up(teams, processors_));
  const auto which = static_cast<int>(shape);
  return Tuning::launch_cycles +
         steps * (Tuning::waiting_cycles + turns * Tuning::tile_cycles[which]);
}

template <class Space, class T>
void LayeredLaunches<Space, T>::pass(Pass pass, const Chunk& chunk, int rows) const {
  int stages = 0;
  for (const Stages& kind : kinds_) stages = std::max(stages, static_cast<int>(kind.list.size()));
  const bool learns = pass == Pass::learn;
  const int first = pass == Pass::predict ? 1 : 0;
  const int end = learns ? static_cast<int>(phases_.size()) : stages + 2 - first;

  Quickest quickest;
  for_each_shape<TileShape::flat, TileShape::square, TileShape::tall>([&](auto shape) {
    using Product = backend::TileProduct<Space, T, decltype(shape)::value>;
    const std::int64_t teams = count_ * backend::divide_up(rows, Product::rows);
    double all_steps = 0;
    double by_phase = 0;
    for (int phase = first; phase < end; ++phase) {
      if (!phases_[phase].is_needed) continue;
      const std::int64_t splits = backend::divide_up(phases_[phase].columns, Product::columns);
      const double steps = phases_[phase].depth + tile_overhead;
      all_steps += steps * static_cast<double>(splits);
      by_phase += cycles(shape, teams * splits, splits > 0 ? steps : 0);
    }
    quickest.consider({cycles(shape, teams, all_steps), shape, false});
    quickest.consider({by_phase, shape, true});
  });

  for_each_shape<TileShape::flat, TileShape::square, TileShape::tall>([&](auto shape) {
    if (shape != quickest.shape) return;
    using Kernel = RowPass<Space, T, decltype(shape)::value>;
    const auto tiles = static_cast<int>(backend::divide_up(rows, Kernel::Product::rows));
    const auto launch = [&](const Phases& phases) {
      backend::for_each_team(exec_, "isokern::network::row_pass", count_ * tiles * phases.splits,
                             Kernel{networks_, lesson_, chunk, phases, tiles});
    };
    if (!quickest.goes_by_phase) return launch({first, end, 1, learns});
    for (int phase = first; phase < end; ++phase) {
      const auto splits =
          static_cast<int>(backend::divide_up(phases_[phase].columns, Kernel::Product::columns));
      if (phases_[phase].is_needed) launch({phase, phase + 1, std::max(splits, 1), learns});
    }
  });
}

template <class Space, class T>
void LayeredLaunches<Space, T>::sum_gradients(const Chunk& chunk, int rows,
                                              bool updates_at_once) const {
  const auto parts = static_cast<int>(backend::divide_up(rows, part_rows));
  const auto tasks_for = [&](auto shape) {
    int most = 0;
    for (const Stages& kind : kinds_) {
      int tasks = 0;
      for (const Stage& stage : kind.list)
        tasks += SumGradients<Space, T, decltype(shape)::value>::tasks_in(stage, kind.categories);
      most = std::max(most, tasks);
    }
    return most;
  };
  Quickest quickest;
  for_each_shape<TileShape::square, TileShape::tall>([&](auto shape) {
    quickest.consider({cycles(shape, count_ * parts * tasks_for(shape), rows), shape});
  });
  for_each_shape<TileShape::square, TileShape::tall>([&](auto shape) {
    if (shape != quickest.shape) return;
    const int tasks = tasks_for(shape);
    backend::for_each_team(exec_, "isokern::network::sum_gradients", count_ * parts * tasks,
                           SumGradients<Space, T, decltype(shape)::value>{
                               networks_, lesson_, chunk, updates_at_once, parts, tasks});
  });
}

#define ISOKERN_INSTANTIATE(Space, T) template class LayeredLaunches<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
