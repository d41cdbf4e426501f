// The one kernel that gives an index's scores, so that an item and a query get the same bits
// however they came to meet.
#pragma once

#include <cstdint>

#include "backends/launch.hpp"
#include "core/src/search/formulas.hpp"
#include "core/src/search/row_sums.hpp"
#include "core/src/search/search_state.hpp"

namespace isokern::detail {

enum class ScoringTask {
  write_all,  ///< Every position's score goes to the caller.
  propose,    ///< Positions that beat the bar become candidates.
  rescore,    ///< The screen's candidates get their scores.
};

template <class Space, class T>
struct ScoringShape {
  static constexpr int team_size = backend::Team<Space>::size;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int packs_at_once = 4;
  static constexpr int most_rows = team_size > 1 ? team_size : 64;

  /// Threads that share a row. It depends on the dimension alone, and so does the order of sums.
  int sharers;
  int team_rows;

  explicit ScoringShape(std::int64_t dimension)
      : sharers(static_cast<int>(backend::min<std::int64_t>(
            backend::power_of_two_from(backend::divide_up(dimension, lanes * packs_at_once)),
            backend::Traits<Space>::row_gang_size))),
        team_rows(team_size > 1 ? backend::min(most_rows, 4 * team_size / sharers) : most_rows) {}
};

template <class Space, class T, bool IsDiagonal>
struct ExactScores {
  using Team = backend::Team<Space>;
  using Shape = ScoringShape<Space, T>;
  static constexpr int resident_teams = IsDiagonal ? 3 : 5;
  static constexpr int lanes = Shape::lanes;
  static constexpr int at_once = Shape::packs_at_once;
  using Pack = backend::Pack<T, lanes>;
  using Sums = LaneSums<T, lanes, IsDiagonal>;

  struct Scratch {
    /// -1 for a row that is not wanted.
    std::int64_t ids[Shape::most_rows];
    T distances[Shape::most_rows];
    double logarithms[IsDiagonal ? Shape::most_rows : 1];
  };

  struct Scalars {
    T variance;
    T log_weight;
    T length;
  };

  ScoringTask task;
  ItemArrays<T> items;
  QueryGroup<T> queries;
  ItemRange range;
  Matrix<T> scores;
  Shape shape;
  bool is_wide;
  /// Teams for each query. Those of one block of rows run side by side, and so share it in cache.
  int blocks;

  template <bool IsWhole>
  ISOKERN_INLINE Pack read(const T* row, int k) const {
    const std::int64_t left = items.dimension - k;
    if (IsWhole || (is_wide && left >= lanes)) return backend::load_once<lanes>(row + k);
    return backend::load_some<lanes>(row, k, 1, left);
  }

  template <bool IsWhole>
  ISOKERN_INLINE void add_packs(Sums& sums, std::int64_t id, int query, int first) const {
    const int step = shape.sharers * lanes;
    const auto has = [&](int i) { return IsWhole || first + i * step < items.dimension; };
    Pack means[at_once];
    [[maybe_unused]] Pack variances[at_once];
    ISOKERN_UNROLL
    for (int i = 0; i < at_once; ++i) {
      if (!has(i)) break;
      means[i] = read<IsWhole>(items.means + id * items.dimension, first + i * step);
      if (!IsDiagonal) continue;
      variances[i] = items.is_diagonal
                         ? read<IsWhole>(items.variances + id * items.dimension, first + i * step)
                         : backend::broadcast<lanes>(items.variances[id]);
    }
    ISOKERN_UNROLL
    for (int i = 0; i < at_once; ++i) {
      if (!has(i)) break;
      const std::int64_t at = query * queries.means.row_stride + first + i * step;
      if constexpr (IsDiagonal) {
        sums.add(means[i], backend::load_wide<lanes>(queries.means.data + at), variances[i],
                 backend::load_wide<lanes>(queries.variances.data + at));
      } else {
        sums.add(means[i], backend::load_wide<lanes>(queries.means.data + at));
      }
    }
  }

  /// This thread's part of a row.
  ISOKERN_INLINE RowSums sum_row(std::int64_t id, int query, int sharer) const {
    const auto dimension = static_cast<int>(items.dimension);
    const int step = shape.sharers * lanes;
    RowSums total;
    ISOKERN_NO_UNROLL
    for (int chunk = sharer * lanes; chunk < dimension; chunk += Sums::most_packs * step) {
      Sums sums;
      const int end = backend::min(dimension, chunk + Sums::most_packs * step);
      ISOKERN_NO_UNROLL
      for (int k = chunk; k < end; k += at_once * step) {
        if (is_wide && k + (at_once - 1) * step + lanes <= dimension) {
          add_packs<true>(sums, id, query, k);
        } else {
          add_packs<false>(sums, id, query, k);
        }
      }
      sums.add_to(total);
    }
    return total;
  }

  /// For sums that T cannot hold.
  ISOKERN_INLINE RowSums sum_in_double(std::int64_t id, int query, double& square) const {
    RowSums sums;
    square = 0;
    ISOKERN_NO_UNROLL
    for (std::int64_t k = 0; k < items.dimension; ++k) {
      const double mean = items.means[id * items.dimension + k];
      const double difference = mean - queries.means(query, k);
      const double s = IsDiagonal
                           ? double{queries.variances(query, k)} +
                                 items.variances[items.is_diagonal ? id * items.dimension + k : id]
                           : 1;
      square += mean * mean;
      sums.distance += IsDiagonal ? difference * (difference / s) : difference * difference;
      if (IsDiagonal) sums.logarithm += std::log(s);
    }
    return sums;
  }

  ISOKERN_INLINE Scalars scalars_of(std::int64_t id) const {
    if (id < 0) return {};
    return {IsDiagonal ? 0 : items.variances[id], items.log_weights[id],
            queries.score == Score::posterior ? items.lengths[id] : 0};
  }

  ISOKERN_INLINE T score_of(std::int64_t id, int query, const Scalars& item, RowSums sums) const {
    const QueryState<T>& asked = queries.states[query];
    const auto dimension = static_cast<double>(items.dimension);
    double square = double{item.length} * item.length;
    if (!backend::is_finite(sums.distance + square) || (IsDiagonal && asked.has_extreme_variance))
      sums = sum_in_double(id, query, square);
    const double score =
        IsDiagonal ? -(sums.distance + sums.logarithm + dimension * constant_of(queries.score)) / 2
                   : unweighted_score(queries.score, {sums.distance, square, asked.square},
                                      item.variance, asked.variance, dimension);
    return static_cast<T>(item.log_weight + score);
  }

  ISOKERN_INLINE std::int64_t id_at(int query, std::int64_t slot) const {
    if (task == ScoringTask::rescore) return range.id(queries.candidates(query, slot).position);
    return range.wants(slot) ? range.id(slot) : -1;
  }

  ISOKERN_INLINE void deliver(int query, std::int64_t slot, const Hit<T>& hit) const {
    if (task == ScoringTask::write_all) {
      scores(query, slot) = hit.score;
    } else if (task == ScoringTask::rescore) {
      queries.candidates(query, slot).score = hit.score;
    } else if (hit < queries.states[query].bar) {
      queries.propose(query, hit.score, slot);
    }
  }

  ISOKERN_INLINE void score_block(const Team& team, Scratch& scratch, int query, std::int64_t first,
                                  int rows) const {
    for (int i = team.rank(); i < shape.team_rows; i += Team::size)
      scratch.ids[i] = i < rows ? id_at(query, first + i) : -1;
    // Read now, so that the team does not wait for memory again at its end.
    Scalars scalars = scalars_of(team.rank() < rows ? scratch.ids[team.rank()] : -1);
    team.barrier();
    const int sharers = Team::size > 1 ? shape.sharers : 1;
    const int sharer = team.rank() & (sharers - 1);
    ISOKERN_NO_UNROLL
    for (int i = team.rank() / sharers; i < shape.team_rows; i += Team::size / sharers) {
      const RowSums part = scratch.ids[i] < 0 ? RowSums{} : sum_row(scratch.ids[i], query, sharer);
      const T distance = backend::gang_sum(static_cast<T>(part.distance), sharers);
      const double logarithm = IsDiagonal ? backend::gang_sum(part.logarithm, sharers) : 0;
      if (sharer == 0) scratch.distances[i] = distance;
      if (sharer == 0 && IsDiagonal) scratch.logarithms[i] = logarithm;
      team.barrier();
    }
    for (int i = team.rank(); i < rows; i += Team::size) {
      Hit<T> hit{scratch.ids[i]};
      if (i != team.rank()) scalars = scalars_of(hit.id);
      if (hit.id >= 0)
        hit.score = score_of(hit.id, query, scalars,
                             {scratch.distances[i], IsDiagonal ? scratch.logarithms[i] : 0});
      deliver(query, first + i, hit);
    }
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const auto index = static_cast<int>(team.index());
    const int query = index % queries.count;
    const std::int64_t count =
        task == ScoringTask::rescore ? queries.states[query].candidates : range.count;
    const std::int64_t rows = shape.team_rows;
    ISOKERN_NO_UNROLL
    for (std::int64_t first = index / queries.count * rows; first < count; first += blocks * rows) {
      score_block(team, scratch, query, first, static_cast<int>(backend::min(rows, count - first)));
    }
  }
};

}  // namespace isokern::detail
