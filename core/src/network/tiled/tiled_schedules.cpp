// The small and the tall schedule, and the update that the tall one shares with the wide one.
#include "backends/kernel.hpp"
#include "core/src/network/tiled/tile_pass.hpp"
#include "core/src/network/training/schedules.hpp"

namespace isokern::detail::network {
namespace {

template <class Space, class T, bool IsAlone>
struct TrainSmall {
  using Team = backend::Team<Space>;
  static constexpr int registers = IsAlone ? 255 : 128;
  static constexpr bool fuses = true;
  static constexpr int at_once = backend::Tuning<Space>::Network::update_reads[IsAlone];

  struct Scratch : TileScratch<Space, T> {
    TrainStatus status;
    Decision decision;
  };

  const DeviceNetwork<T>* networks;
  UpdateRule<T> rule;
  int epochs;

  ISOKERN_INLINE void update(const Team& team, const DeviceNetwork<T>& shared,
                             const Decision& decision, T* weights) const {
    const DeviceNetwork<T> network = shared;
    const T per_sample = 1 / static_cast<T>(network.samples.training);
    ISOKERN_NO_UNROLL
    for (int first = team.rank(); first < network.weight_count; first += at_once * Team::size) {
      WeightState<T> states[at_once];
      T sums[at_once];
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        const int index = first + n * Team::size;
        if (index >= network.weight_count) break;
        states[n] = network.read(index, decision);
        sums[n] = backend::on_device(network.gradients)[index];
      }
      ISOKERN_UNROLL
      for (int n = 0; n < at_once; ++n) {
        const int index = first + n * Team::size;
        if (index < network.weight_count)
          weights[index] = network.apply(index, states[n], decision, sums[n] * per_sample, rule);
      }
    }
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    if (networks[team.index()].status->stop != Stop::not_yet) return;
    const TilePass<Space, T, IsAlone> pass(team, scratch, networks[team.index()]);
    const DeviceNetwork<T>& network = scratch.network;
    if (team.rank() == 0) scratch.status = *network.status;
    ISOKERN_NO_UNROLL
    for (int epoch = 0; epoch < backend::max(epochs, 1); ++epoch) {
      pass.run(0, network.samples.total, epochs > 0 ? network.gradients : nullptr,
               [&](const SquaredErrors& squares) {
                 scratch.decision = decide(scratch.status, squares, network, rule, epochs == 0);
                 network.note(epoch, scratch.decision.errors);
               });
      team.barrier();
      const Decision decision = scratch.decision;
      update(team, network, decision, pass.weights());
      if (!decision.ends_epoch()) break;
    }
    if (team.rank() == 0) *network.status = scratch.status;
  }
};

/// A team takes a run of whole tiles.
template <class Space, class T, bool IsAlone>
struct SumTallPart {
  using Team = backend::Team<Space>;
  using Scratch = TileScratch<Space, T>;
  static constexpr int registers = IsAlone ? 255 : 128;
  static constexpr bool fuses = true;

  DeviceNetwork<T> network;
  EpochParts parts;
  bool only_evaluates;

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    if (team.thread() == 0) *parts.before = *network.status;
    if (network.status->stop != Stop::not_yet) return;
    const std::int64_t total = network.samples.total;
    const std::int64_t each =
        backend::divide_up(backend::divide_up(total, network.tile), parts.error_parts) *
        network.tile;
    const TilePass<Space, T, IsAlone> pass(team, scratch, network);
    T* const gradients =
        only_evaluates ? nullptr : network.gradients + team.index() * network.weight_count;
    pass.run(team.index() * each, backend::min((team.index() + 1) * each, total), gradients,
             [&](const SquaredErrors& squares) { parts.squares[team.index()] = squares; });
  }
};

/// Every team reaches the same decision, and carries it out on a run of weights. Where the gradient
/// has many parts, each warp sums a slice of them.
template <class Space, class T>
struct UpdateFromParts {
  using Team = backend::Team<Space>;
  static constexpr int most_run = 256;
  static_assert(most_run % Team::size == 0);

  struct Scratch {
    ErrorSums<Space> errors;
    T sums[most_run];
  };

  DeviceNetwork<T> network;
  EpochParts parts;
  UpdateRule<T> rule;
  int slot;

  ISOKERN_INLINE int slices() const {
    return parts.gradient_parts > 1 ? Team::size / backend::Tuning<Space>::warp_size : 1;
  }
  ISOKERN_INLINE int run() const { return most_run / slices(); }

  ISOKERN_INLINE void sum_slices(const Team& team, T* sums, int first, int count) const {
    constexpr int width = most_run / Team::size;
    constexpr int depth = backend::Tuning<Space>::Network::part_reads;
    const int own = team.rank() * width % run();
    const int columns = backend::min(width, count - own);
    backend::Pack<T, width> total{};
    for (int part = team.rank() * width / run(); part < parts.gradient_parts;
         part += depth * slices()) {
      ISOKERN_UNROLL
      for (int n = 0; n < depth; ++n) {
        const std::int64_t row = part + n * slices();
        const T* const from = network.gradients + row * network.weight_count + first + own;
        ISOKERN_SIMD
        for (int i = 0; i < width; ++i)
          total[i] += i < columns && row < parts.gradient_parts ? from[i] : 0;
      }
    }
    for (int i = 0; i < width; ++i) sums[team.rank() * width + i] = total[i];
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    TrainStatus status = *parts.before;
    if (status.stop != Stop::not_yet) return;
    const int first = static_cast<int>(team.index()) * run();
    const int count = backend::min(run(), network.weight_count - first);
    SquaredErrors own;
    for (int part = team.rank(); part < parts.error_parts; part += Team::size) {
      own = {own.training + parts.squares[part].training,
             own.validation + parts.squares[part].validation};
    }
    sum_slices(team, scratch.sums, first, count);
    scratch.errors.gather(team, own);
    const Decision decision = decide(status, scratch.errors.total(), network, rule, slot < 0);
    const T per_sample = 1 / static_cast<T>(network.samples.training);
    for (int i = team.rank(); i < count; i += Team::size) {
      T sum = 0;
      for (int slice = 0; slice < slices(); ++slice) sum += scratch.sums[slice * run() + i];
      network.apply(first + i, network.read(first + i, decision), decision, sum * per_sample, rule);
    }
    if (team.thread() != 0) return;
    *network.status = status;
    if (slot >= 0) network.note(slot, decision.errors);
  }
};

/// Launches the variant of a kernel that suits so many teams.
template <template <class, class, bool> class Kernel, class T, class Space, class... Members>
void launch_tiled(const Space& exec, const char* label, std::int64_t teams,
                  const Members&... members) {
  if constexpr (backend::Launcher<Space>::knows_multiprocessors) {
    if (teams <= backend::Launcher<Space>::multiprocessors(exec))
      return backend::for_each_team(exec, label, teams, Kernel<Space, T, true>{members...});
  }
  backend::for_each_team(exec, label, teams, Kernel<Space, T, false>{members...});
}

}  // namespace

template <class Space, class T>
int Schedules<Space, T>::largest_tile(const Plan& plan) {
  constexpr int lanes = backend::pack_lanes<Space, T>;
  using Scratch = TileScratch<Space, T>;
  const int fitting =
      (Scratch::capacity - static_cast<int>(plan.layers().size()) * Scratch::values_per_layer -
       plan.weight_count()) /
      plan.rows();
  return backend::min(backend::max(fitting, 0), 256) / lanes * lanes;
}

template <class Space, class T>
void Schedules<Space, T>::run_small(const DeviceNetwork<T>* networks, std::int64_t count,
                                    int epochs) const {
  launch_tiled<TrainSmall, T>(exec, "isokern::network::train_small", count, networks, rule, epochs);
}

template <class Space, class T>
void Schedules<Space, T>::run_tall(const DeviceNetwork<T>& network, const EpochParts& parts,
                                   int slot) const {
  launch_tiled<SumTallPart, T>(exec, "isokern::network::sum_tall", parts.error_parts, network,
                               parts, slot < 0);
  update(network, parts, slot);
}

template <class Space, class T>
void Schedules<Space, T>::update(const DeviceNetwork<T>& network, const EpochParts& parts,
                                 int slot) const {
  const UpdateFromParts<Space, T> kernel{network, parts, rule, slot};
  backend::for_each_team(exec, "isokern::network::update",
                         backend::divide_up(network.weight_count, kernel.run()), kernel);
}

#define ISOKERN_INSTANTIATE(Space, T)                                                             \
  template int Schedules<Space, T>::largest_tile(const Plan&);                                    \
  template void Schedules<Space, T>::run_small(const DeviceNetwork<T>*, std::int64_t, int) const; \
  template void Schedules<Space, T>::run_tall(const DeviceNetwork<T>&, const EpochParts&, int)    \
      const;                                                                                      \
  template void Schedules<Space, T>::update(const DeviceNetwork<T>&, const EpochParts&, int) const;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
