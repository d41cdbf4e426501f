#include "core/src/network/fused/fused_launches.hpp"

#include <algorithm>

#include "core/src/network/fused/part_pass.hpp"

namespace isokern::detail::network {
namespace {

/// Without its rows.
FusedTiling columns_for(const std::vector<Stages>& kinds, bool has_dropout) {
  FusedTiling tiling{0, 0, 0, has_dropout};
  for (const Stages& kind : kinds) {
    for (const Stage& stage : kind.list) {
      tiling.keeps_slopes |= !Activations::get(stage.activation, false, [](auto activation) {
        return tells_slope<decltype(activation)>;
      });
    }
    tiling.inputs = std::max(tiling.inputs, (kind.list[0].inputs + fused_lanes - 1) & -fused_lanes);
  }
  for (const Stages& kind : kinds) {
    const Stage& last = kind.list.back();
    tiling.columns = std::max(tiling.columns, tiling.slopes_of(last) + last.pitch);
  }
  return tiling;
}

template <class Space, class T>
constexpr int tile_values = backend::Tuning<Space>::Network::fused_bytes / sizeof(T);

}  // namespace

template <class Space, class T>
std::optional<std::string> FusedLaunches<Space, T>::unmet_need(const std::vector<Stages>& kinds,
                                                               bool has_dropout) {
  constexpr int most_stages = NearNetwork<T>::most_stages;
  for (const Stages& kind : kinds) {
    for (const Stage& stage : kind.list) {
      if (stage.kind == Stage::Kind::encodes) return "networks without an encoding";
      if (stage.kind == Stage::Kind::fills_missing) return "inputs without missing values";
      if (stage.partner_value != Stage::none) return "networks without gates";
    }
    if (kind.list.size() > most_stages)
      return "networks of at most " + std::to_string(most_stages) + " layers";
  }
  constexpr int room = tile_values<Space, T> / (FusedTiling::row_block + 1);
  const int columns = columns_for(kinds, has_dropout).columns;
  if (columns <= room) return {};
  return "networks that keep at most " + std::to_string(room) +
         " values for a row, and these keep " + std::to_string(columns);
}

template <class Space, class T>
FusedLaunches<Space, T>::FusedLaunches(const Space& exec, const std::vector<Stages>& kinds,
                                       bool has_dropout, std::int64_t count, int rows,
                                       const Lesson<T>& lesson)
    : exec_(exec), count_(count), lesson_(lesson), tiling_(columns_for(kinds, has_dropout)) {
  constexpr int block = FusedTiling::row_block;
  const int fitting = (tile_values<Space, T> / tiling_.columns - 1) / block;
  // The tiles of a part are about equally long.
  const std::int64_t blocks = backend::divide_up(std::min(rows, part_rows), block);
  tiling_.rows =
      static_cast<int>(backend::divide_up(blocks, backend::divide_up(blocks, fitting))) * block;
}

template <class Space, class T>
double FusedLaunches<Space, T>::cycles(const std::vector<Stages>& kinds, int rows) const {
  using Tuning = typename backend::Tuning<Space>::Network;
  // Starting and finishing a product take about as long as so many more inputs and neurons.
  constexpr int overhead = 16;
  int products = 0;
  for (const Stages& kind : kinds) {
    int own = 0;
    for (const Stage& stage : kind.list)
      own += (stage.inputs + overhead) * (stage.neurons + overhead);
    products = std::max(products, own);
  }
  constexpr int block = FusedTiling::row_block;
  const std::int64_t padded_rows = backend::divide_up(std::min(rows, part_rows), block) * block;
  const std::int64_t turns =
      backend::divide_up(count_ * backend::divide_up(rows, part_rows), backend::processors(exec_));
  // Each tile reads the weights and rewrites the gradient, which costs as much as a block of rows.
  const double per_row = 1 + static_cast<double>(block) / tiling_.rows;
  return Tuning::launch_cycles +
         static_cast<double>(padded_rows * products) * per_row *
             (Tuning::fused_waiting_cycles + static_cast<double>(turns) * Tuning::fused_cycles);
}

template <class Space, class T>
void FusedLaunches<Space, T>::pass(const LayeredNetwork<T>* networks, const Chunk& chunk, int rows,
                                   bool goes_back, int updates) const {
  const auto parts = static_cast<int>(backend::divide_up(rows, part_rows));
  backend::for_each_team(
      exec_, "isokern::network::part_pass", count_ * parts,
      PartPass<Space, T>{networks, lesson_, chunk, tiling_, parts, goes_back, updates});
}

#define ISOKERN_INSTANTIATE(Space, T) template class FusedLaunches<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::network
