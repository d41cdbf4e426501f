// The one kernel that gives an index's scores, so that an item and a query get the same bits
// however they came to meet.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/search/formulas.hpp"
#include "core/src/search/index/row_sums.hpp"
#include "core/src/search/index/search_state.hpp"

namespace isokern::detail::search {

enum class ScoringTask {
  write_all,  ///< Every position's score goes to the caller.
  propose,    ///< Positions that beat the threshold become candidates.
  rescore,    ///< The screen's candidates get their scores.
};

template <class T>
struct ScoringJob {
  ScoringTask task;
  ItemArrays<T> items;
  QueryGroup<T> queries;
  ItemRange range;
  Matrix<T> scores;
  bool is_wide;
  int team_rows;
  /// Teams for each query. Those of one block of rows run side by side, and so share it in cache.
  int blocks;
};

/// `RowThreads` threads share a row. That must depend on the dimension alone, as the order of sums
/// then does.
template <class Space, class T, int RowThreads, bool IsDiagonal, bool Rescores>
struct ExactScores : ScoringJob<T> {
  using Job = ScoringJob<T>;
  using Job::blocks, Job::is_wide, Job::items, Job::queries, Job::range, Job::scores, Job::task,
      Job::team_rows;
  using Team = backend::Team<Space>;
  /// With more, registers spill, which costs more than the added reads in flight gain.
  static constexpr int registers = IsDiagonal ? 128 : 64;
  static constexpr bool fuses = true;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int at_once = 4;
  static constexpr int step = RowThreads * lanes;
  static constexpr int rows_per_step = Team::size / RowThreads;
  static constexpr int most_rows = rows_per_step > 64 ? Team::size : 64;
  using Pack = backend::Pack<T, lanes>;
  using Sums = LaneSums<T, lanes, IsDiagonal>;

  struct Scratch {
    /// -1 for a row that is not wanted.
    std::int64_t ids[most_rows];
    T distances[most_rows];
    double logarithms[IsDiagonal ? most_rows : 1];
  };

  struct Scalars {
    T variance;
    T log_weight;
    T length;
  };

  ISOKERN_INLINE int dimension() const { return static_cast<int>(items.dimension); }

  template <bool IsWhole>
  ISOKERN_INLINE Pack read(const T* row, int k) const {
    const int left = dimension() - k;
    if (IsWhole || (is_wide && left >= lanes)) return backend::load_once<lanes>(row + k);
    return backend::load_some<lanes>(row, k, 1, left);
  }

  template <bool IsWhole>
  ISOKERN_INLINE void add_packs(Sums& sums, std::int64_t id, int query, int first) const {
    const auto has = [&](int i) { return IsWhole || first + i * step < dimension(); };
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
  ISOKERN_INLINE RowSums<T> sum_row(std::int64_t id, int query, int row_rank) const {
    RowSums<T> total;
    Sums sums;
    int packs = 0;
    ISOKERN_NO_UNROLL
    for (int k = row_rank * lanes; k < dimension(); k += at_once * step) {
      if (is_wide && k + (at_once - 1) * step + lanes <= dimension()) {
        add_packs<true>(sums, id, query, k);
      } else {
        add_packs<false>(sums, id, query, k);
      }
      packs += at_once;
      if (packs % Sums::most_packs == 0 || k + at_once * step >= dimension()) {
        sums.add_to(total);
        sums = {};
      }
    }
    return total;
  }

  /// For sums that T cannot hold.
  ISOKERN_INLINE RowSums<double> sum_in_double(std::int64_t id, int query, double& square) const {
    RowSums<double> sums;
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

  ISOKERN_INLINE T score_of(std::int64_t id, int query, const Scalars& item,
                            RowSums<double> sums) const {
    const QueryState<T>& asked = queries.states[query];

    double square = double{item.length} * item.length;
    if (!backend::is_finite(sums.distance + square) || (IsDiagonal && asked.has_extreme_variance))
      sums = sum_in_double(id, query, square);
    const double score =
        IsDiagonal
            ? -(sums.distance + sums.logarithm + dimension() * constant_of(queries.score)) / 2
            : unweighted_score(queries.score, {sums.distance, square, asked.square}, item.variance,
                               asked.variance, dimension());
    return static_cast<T>(item.log_weight + score);
  }

  ISOKERN_INLINE std::int64_t id_at(int query, std::int64_t slot) const {
    if (Rescores) return range.id(queries.candidates(query, slot).position);
    return range.wants(slot) ? range.id(slot) : -1;
  }

  ISOKERN_INLINE void deliver(int query, std::int64_t slot, const Hit<T>& hit) const {
    if (Rescores) {
      queries.candidates(query, slot).score = hit.score;
    } else if (task == ScoringTask::write_all) {
      if (queries.states[query].is_valid) scores(query, slot) = hit.score;
    } else if (hit < queries.states[query].threshold) {
      queries.propose(query, hit.score, slot);
    }
  }

  /// Calls visit(i) for this thread's share of a block's rows.
  template <class Visit>
  ISOKERN_INLINE static void for_own_rows(const Team& team, int rows, const Visit& visit) {
    ISOKERN_UNROLL
    for (int first = 0; first < most_rows; first += Team::size) {
      if (first + team.rank() < rows) visit(first + team.rank(), first / Team::size);
    }
  }

  ISOKERN_INLINE void score_block(const Team& team, Scratch& scratch, int query, std::int64_t first,
                                  int rows) const {
    // Read now, so that the team does not wait for memory again at its end.
    Scalars scalars[(most_rows + Team::size - 1) / Team::size];
    for_own_rows(team, rows, [&](int i, int own) {
      scalars[own] = scalars_of(scratch.ids[i] = id_at(query, first + i));
    });
    team.barrier();
    ISOKERN_NO_UNROLL
    for (int top = 0; top < rows; top += rows_per_step) {
      const int i = top + team.rank() / RowThreads;
      const int row_rank = team.rank() % RowThreads;
      const std::int64_t id = i < rows ? scratch.ids[i] : -1;
      const RowSums<T> part = id < 0 ? RowSums<T>{} : sum_row(id, query, row_rank);
      const T distance = backend::warp_sum<RowThreads>(team, part.distance);
      const double logarithm = IsDiagonal ? backend::warp_sum<RowThreads>(team, part.logarithm) : 0;
      if (row_rank == 0) scratch.distances[i] = distance;
      if (row_rank == 0 && IsDiagonal) scratch.logarithms[i] = logarithm;
      team.barrier();
    }
    for_own_rows(team, rows, [&](int i, int own) {
      Hit<T> hit{scratch.ids[i]};
      if (hit.id >= 0)
        hit.score = score_of(hit.id, query, scalars[own],
                             {scratch.distances[i], IsDiagonal ? scratch.logarithms[i] : 0});
      deliver(query, first + i, hit);
    });
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const auto index = static_cast<unsigned>(team.index());
    const unsigned block = queries.count == 1 ? index : index / queries.count;
    const auto query = static_cast<int>(index - block * queries.count);
    const std::int64_t count = Rescores ? queries.states[query].candidates : range.count;
    ISOKERN_NO_UNROLL
    for (std::int64_t first = std::int64_t{block} * team_rows; first < count;
         first += std::int64_t{blocks} * team_rows) {
      score_block(team, scratch, query, first,
                  static_cast<int>(backend::min<std::int64_t>(team_rows, count - first)));
      if (!Rescores) break;
    }
  }
};

template <class Kernel, class Space, class T>
void launch_exact_scores(const Space& exec, ScoringJob<T> job) {
  using Tuning = typename backend::Tuning<Space>::Search;
  const std::int64_t queries = job.queries.count;
  // A small job is bound by latency, so its teams take one turn each.
  const bool is_small = job.range.count * queries < Tuning::short_job_teams * Kernel::rows_per_step;
  job.team_rows = is_small ? Kernel::rows_per_step : Kernel::most_rows;
  std::int64_t blocks = backend::divide_up(job.range.count, job.team_rows);
  // Only the device knows how many candidates there are, so a fixed number of teams share them.
  if (job.task == ScoringTask::rescore)
    blocks = backend::min(blocks, Tuning::filling_teams / queries);
  job.blocks = static_cast<int>(blocks);
  backend::for_each_team(exec, "isokern::search::exact_scores", blocks * queries, Kernel{job});
}

/// The range may have 2^28 positions.
template <class Space, class T>
void score_exactly(const Space& exec, ScoringTask task, const ItemArrays<T>& items,
                   const QueryGroup<T>& queries, const ItemRange& range,
                   const Matrix<T>& scores = {}) {
  const ScoringJob<T> job{task,    items,
                          queries, range,
                          scores,  backend::allows_wide_access<Space>(items.means, items.dimension),
                          0,       0};
  const auto launch_with = [&](auto threads) {
    constexpr int row_threads = decltype(threads)::value;
    if (queries.variances.rows > 0)
      return launch_exact_scores<ExactScores<Space, T, row_threads, true, false>>(exec, job);
    if (task == ScoringTask::rescore)
      return launch_exact_scores<ExactScores<Space, T, row_threads, false, true>>(exec, job);
    launch_exact_scores<ExactScores<Space, T, row_threads, false, false>>(exec, job);
  };
  constexpr int for_long_rows = backend::Tuning<Space>::threads_per_row;
  constexpr int for_short_rows = for_long_rows > 2 ? 2 : for_long_rows;
  // NOLINTNEXTLINE(bugprone-branch-clone): the two are one where a warp is small.
  if (items.dimension > for_long_rows * backend::pack_lanes<Space, T>) {
    launch_with(std::integral_constant<int, for_long_rows>());
  } else {
    launch_with(std::integral_constant<int, for_short_rows>());
  }
}

}  // namespace isokern::detail::search
