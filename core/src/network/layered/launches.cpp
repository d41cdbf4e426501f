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

/// The teams that one part of a network's gradient takes, at most.
template <class Kernel>
int most_tasks(const std::vector<Stages>& kinds) {
  int most = 0;
  for (const Stages& kind : kinds) {
    int tasks = 0;
    for (const Stage& stage : kind.list) tasks += Kernel::tasks_in(stage, kind.categories);
    most = std::max(most, tasks);
  }
  return most;
}

}  // namespace

template <class Space, class T>
LayeredLaunches<Space, T>::LayeredLaunches(const Space& exec, const LayeredNetwork<T>* networks,
                                           std::int64_t count, std::vector<Stages> kinds,
                                           const Lesson<T>& lesson)
    : exec_(exec),
      networks_(networks),
      count_(count),
      kinds_(std::move(kinds)),
      lesson_(lesson),
      processors_(backend::processors(exec)) {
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
auto LayeredLaunches<Space, T>::phases_of(Pass pass) const -> PhaseRange {
  int stages = 0;
  for (const Stages& kind : kinds_) stages = std::max(stages, static_cast<int>(kind.list.size()));
  const int first = pass == Pass::predict ? 1 : 0;
  return {first, pass == Pass::learn ? static_cast<int>(phases_.size()) : stages + 2 - first};
}

template <class Space, class T>
auto LayeredLaunches<Space, T>::quickest_pass(PhaseRange phases, int rows) const -> Quickest {
  Quickest quickest;
  for_each_shape<TileShape::flat, TileShape::square, TileShape::tall>([&](auto shape) {
    using Product = backend::TileProduct<Space, T, decltype(shape)::value>;
    const std::int64_t teams = count_ * backend::divide_up(rows, Product::rows);
    double all_steps = 0;
    double by_phase = 0;
    for (int phase = phases.first; phase < phases.end; ++phase) {
      if (!phases_[phase].is_needed) continue;
      const std::int64_t splits = backend::divide_up(phases_[phase].columns, Product::columns);
      const double steps = phases_[phase].depth + tile_overhead;
      all_steps += steps * static_cast<double>(splits);
      by_phase += cycles(shape, teams * splits, splits > 0 ? steps : 0);
    }
    quickest.consider({cycles(shape, teams, all_steps), shape, false});
    quickest.consider({by_phase, shape, true});
  });
  return quickest;
}

template <class Space, class T>
auto LayeredLaunches<Space, T>::quickest_gradients(int rows) const -> Quickest {
  Quickest quickest;
  for_each_shape<TileShape::square, TileShape::tall>([&](auto shape) {
    const int tasks = most_tasks<SumGradients<Space, T, decltype(shape)::value>>(kinds_);
    const std::int64_t teams = count_ * backend::divide_up(rows, part_rows) * tasks;
    quickest.consider({cycles(shape, teams, std::min(rows, part_rows)), shape});
  });
  return quickest;
}

template <class Space, class T>
void LayeredLaunches<Space, T>::pass(Pass pass, const Chunk& chunk, int rows) const {
  const bool learns = pass == Pass::learn;
  const PhaseRange range = phases_of(pass);
  const Quickest quickest = quickest_pass(range, rows);
  for_each_shape<TileShape::flat, TileShape::square, TileShape::tall>([&](auto shape) {
    if (shape != quickest.shape) return;
    using Kernel = RowPass<Space, T, decltype(shape)::value>;
    const auto tiles = static_cast<int>(backend::divide_up(rows, Kernel::Product::rows));
    const auto launch = [&](const Phases& phases) {
      backend::for_each_team(
          exec_, "isokern::network::row_pass", count_ * tiles * phases.splits,
          Kernel{networks_, static_cast<int>(count_), lesson_, chunk, phases, tiles});
    };
    if (!quickest.goes_by_phase) return launch({range.first, range.end, 1, learns});
    for (int phase = range.first; phase < range.end; ++phase) {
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
  const Quickest quickest = quickest_gradients(rows);
  for_each_shape<TileShape::square, TileShape::tall>([&](auto shape) {
    if (shape != quickest.shape) return;
    using Kernel = SumGradients<Space, T, decltype(shape)::value>;
    const int tasks = most_tasks<Kernel>(kinds_);
    backend::for_each_team(
        exec_, "isokern::network::sum_gradients", count_ * parts * tasks,
        Kernel{networks_, static_cast<int>(count_), lesson_, chunk, updates_at_once, parts, tasks});
  });
}

#define ISOKERN_INSTANTIATE(Space, T) template class LayeredLaunches<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
