// The small and the tall regime, and the update that the tall one shares with the wide one.
#include "backends/bridge.hpp"
#include "backends/launch.hpp"
#include "core/src/network/regimes.hpp"
#include "core/src/network/tile_pass.hpp"

namespace isokern::detail {
namespace {

template <class Space, class T, bool IsAlone>
struct TrainSmall {
  using Team = backend::Team<Space>;
  static constexpr int resident_teams = IsAlone ? 1 : 2;
  static constexpr int at_once = Team::size == 1 ? 1 : IsAlone ? 4 : 2;

  struct Scratch : TileScratch<Space, T> {
    TrainStatus status;
    Verdict verdict;
  };

  const Trainee<T>* trainees;
  UpdateRule<T> rule;
  int epochs;

  ISOKERN_INLINE void update(const Team& team, const Trainee<T>& shared, const Verdict& verdict,
                             T* weights) const {
    const Trainee<T> trainee = shared;
    const T per_pattern = 1 / static_cast<T>(trainee.patterns.training);
    ISOKERN_NO_UNROLL
    for (int first = team.rank(); first < trainee.weight_count; first += at_once * Team::size) {
      WeightState<T> states[at_once];
      T sums[at_once];
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        const int index = first + n * Team::size;
        if (index >= trainee.weight_count) break;
        states[n] = WeightState<T>::read(trainee, index, verdict);
        sums[n] = backend::on_device(trainee.gradients)[index];
      }
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        const int index = first + n * Team::size;
        if (index < trainee.weight_count)
          weights[index] = states[n].apply(trainee, index, verdict, sums[n] * per_pattern, rule);
      }
    }
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    if (trainees[team.index()].status->stop != Stop::not_yet) return;
    const TilePass<Space, T, IsAlone> pass(team, scratch, trainees[team.index()]);
    const Trainee<T>& trainee = scratch.trainee;
    if (team.rank() == 0) scratch.status = *trainee.status;
    ISOKERN_NO_UNROLL
    for (int epoch = 0; epoch < backend::max(epochs, 1); ++epoch) {
      pass.run(0, trainee.patterns.total, epochs > 0 ? trainee.gradients : nullptr,
               [&](const SquaredErrors& squares) {
                 scratch.verdict = judge(scratch.status, squares, trainee, rule, epochs == 0);
                 trainee.history[epoch] = scratch.verdict.errors;
               });
      team.barrier();
      const Verdict verdict = scratch.verdict;
      update(team, trainee, verdict, pass.weights());
      if (!verdict.ends_epoch()) break;
    }
    if (team.rank() == 0) *trainee.status = scratch.status;
  }
};

/// A team takes a run of whole tiles.
template <class Space, class T, bool IsAlone>
struct SumTallPart {
  using Team = backend::Team<Space>;
  using Scratch = TileScratch<Space, T>;
  static constexpr int resident_teams = IsAlone ? 1 : 2;

  Trainee<T> trainee;
  EpochParts parts;
  bool only_looks;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    if (team.thread() == 0) *parts.before = *trainee.status;
    if (trainee.status->stop != Stop::not_yet) return;
    const std::int64_t total = trainee.patterns.total;
    const std::int64_t each =
        backend::divide_up(backend::divide_up(total, trainee.tile), parts.error_parts) *
        trainee.tile;
    const TilePass<Space, T, IsAlone> pass(team, scratch, trainee);
    T* const gradients =
        only_looks ? nullptr : trainee.gradients + team.index() * trainee.weight_count;
    pass.run(team.index() * each, backend::min((team.index() + 1) * each, total), gradients,
             [&](const SquaredErrors& squares) { parts.squares[team.index()] = squares; });
  }
};

/// Every team reaches the same verdict, and carries it out on a run of weights. Where the gradient
/// has many parts, each gang sums a slice of them.
template <class Space, class T>
struct UpdateFromParts {
  using Team = backend::Team<Space>;
  static constexpr int most_run = 256;

  struct Scratch {
    ErrorSums<Space> errors;
    T sums[most_run];
  };

  Trainee<T> trainee;
  EpochParts parts;
  UpdateRule<T> rule;
  int slot;

  ISOKERN_INLINE int slices() const {
    return parts.gradient_parts > 1 ? Team::size / backend::Traits<Space>::gang_size : 1;
  }
  ISOKERN_INLINE int run() const { return most_run / slices(); }

  ISOKERN_INLINE void sum_slices(const Team& team, T* sums, int first, int count) const {
    constexpr int width = Team::size > 1 ? 1 : most_run;
    constexpr int depth = backend::Traits<Space>::strip_depth;
    const int own = team.rank() % run();
    const int columns = backend::min(width, count - own);
    backend::Pack<T, width> total{};
    for (int part = team.rank() / run(); part < parts.gradient_parts; part += depth * slices()) {
      ISOKERN_UNROLL
      for (int n = 0; n < depth; ++n) {
        const std::int64_t row = part + n * slices();
        const T* const from = trainee.gradients + row * trainee.weight_count + first + own;
        ISOKERN_SIMD
        for (int i = 0; i < width; ++i)
          total[i] += i < columns && row < parts.gradient_parts ? from[i] : 0;
      }
    }
    for (int i = 0; i < width; ++i) sums[team.rank() + i] = total[i];
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    TrainStatus status = *parts.before;
    if (status.stop != Stop::not_yet) return;
    const int first = static_cast<int>(team.index()) * run();
    const int count = backend::min(run(), trainee.weight_count - first);
    SquaredErrors own;
    for (int part = team.rank(); part < parts.error_parts; part += Team::size) {
      own = {own.training + parts.squares[part].training,
             own.validation + parts.squares[part].validation};
    }
    sum_slices(team, scratch.sums, first, count);
    scratch.errors.gather(team, own);
    const Verdict verdict = judge(status, scratch.errors.total(), trainee, rule, slot < 0);
    const T per_pattern = 1 / static_cast<T>(trainee.patterns.training);
    for (int i = team.rank(); i < count; i += Team::size) {
      T sum = 0;
      for (int slice = 0; slice < slices(); ++slice) sum += scratch.sums[slice * run() + i];
      WeightState<T>::read(trainee, first + i, verdict)
          .apply(trainee, first + i, verdict, sum * per_pattern, rule);
    }
    if (team.thread() != 0) return;
    *trainee.status = status;
    if (slot >= 0) trainee.history[slot] = verdict.errors;
  }
};

/// Launches the variant of a kernel that suits so many teams.
template <template <class, class, bool> class Kernel, class T, class Space, class... Members>
void launch_tiled(const Space& exec, const char* label, std::int64_t teams,
                  const Members&... members) {
  using Traits = backend::Traits<Space>;
  if constexpr (Traits::team_size > 1) {
    const std::int64_t multiprocessors =
        backend::concurrency(exec) / Traits::team_size / Traits::max_resident_teams;
    if (teams <= multiprocessors)
      return backend::for_each_team(exec, label, teams, Kernel<Space, T, true>{members...});
  }
  backend::for_each_team(exec, label, teams, Kernel<Space, T, false>{members...});
}

}  // namespace

template <class Space, class T>
int Regimes<Space, T>::largest_tile(const Plan& plan) {
  constexpr int lanes = backend::pack_lanes<Space, T>;
  using Scratch = TileScratch<Space, T>;
  const int fitting =
      (Scratch::capacity - static_cast<int>(plan.layers().size()) * Scratch::values_per_layer -
       plan.weight_count()) /
      plan.rows();
  return backend::min(backend::max(fitting, 0), 256) / lanes * lanes;
}

template <class Space, class T>
void Regimes<Space, T>::run_small(const Trainee<T>* trainees, std::int64_t count,
                                  int epochs) const {
  launch_tiled<TrainSmall, T>(exec, "isokern::network::train_small", count, trainees, rule, epochs);
}

template <class Space, class T>
void Regimes<Space, T>::run_tall(const Trainee<T>& trainee, const EpochParts& parts,
                                 int slot) const {
  launch_tiled<SumTallPart, T>(exec, "isokern::network::sum_tall", parts.error_parts, trainee,
                               parts, slot < 0);
  update(trainee, parts, slot);
}

template <class Space, class T>
void Regimes<Space, T>::update(const Trainee<T>& trainee, const EpochParts& parts, int slot) const {
  const UpdateFromParts<Space, T> kernel{trainee, parts, rule, slot};
  backend::for_each_team(exec, "isokern::network::update",
                         backend::divide_up(trainee.weight_count, kernel.run()), kernel);
}

#define ISOKERN_INSTANTIATE(Space, T)                                                         \
  template int Regimes<Space, T>::largest_tile(const Plan&);                                  \
  template void Regimes<Space, T>::run_small(const Trainee<T>*, std::int64_t, int) const;     \
  template void Regimes<Space, T>::run_tall(const Trainee<T>&, const EpochParts&, int) const; \
  template void Regimes<Space, T>::update(const Trainee<T>&, const EpochParts&, int) const;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail
