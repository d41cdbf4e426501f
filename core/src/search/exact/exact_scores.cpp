#include "core/src/search/exact/exact_scores.hpp"

#include <algorithm>

#include "core/src/search/exact/row_sums.hpp"

namespace isokern::detail::search {
namespace {

/// A few threads share each row, and then a thread apiece turns the team's sums into keys.
template <class Space, class Formula, class T>
struct ExactScores {
  using Team = backend::Team<Space>;
  using Summand = typename Formula::Summand;
  using Summer = RowSums<Space, Summand, T>;
  /// With more, registers spill, which costs more than the added reads in flight gain.
  static constexpr int registers = Summand::is_diagonal ? 128 : 64;
  static constexpr bool fuses = true;
  static constexpr int rows_per_step = Team::size / Summer::threads;
  static constexpr int most_rows = 128;
  static constexpr int own_rows = backend::divide_up(most_rows, Team::size);
  static_assert(most_rows % rows_per_step == 0);

  struct Scratch {
    Row rows[most_rows];
    RowTotals totals[most_rows];
  };

  ScoringJob<T> job;
  int team_rows;
  /// Teams for each query. Those of one block of rows run side by side, and so share it in cache.
  std::int64_t blocks;

  ISOKERN_INLINE std::int64_t count_of(int query) const {
    if (job.task == ScoringTask::write_all) return job.range.positions();
    const QueryState& state = job.queries.states[query];
    if (state.has_given_up || job.queries.has_overflowed(state)) return 0;
    if (job.task == ScoringTask::sift) return job.range.positions();
    return job.queries.chooses() ? state.chosen : state.proposed;
  }

  ISOKERN_INLINE Row row_at(int query, std::int64_t slot) const {
    if (job.task == ScoringTask::rescore)
      return (job.queries.chooses() ? job.queries.chosen : job.queries.proposed)(query, slot);
    const std::int64_t row = job.range.row(slot);
    return job.range.wants(row) ? static_cast<Row>(row) : no_item;
  }

  ISOKERN_INLINE void deliver(int query, std::int64_t slot, Row row, Key key) const {
    const QueryState& state = job.queries.states[query];
    if (job.task == ScoringTask::write_all) {
      const std::int64_t column = job.range.row(slot);
      if (state.is_valid && column < job.range.size)
        job.scores(query, column) =
            reported_score<T>(Formula::id, backend::with_plain_nan(key.high));
    } else if (static_cast<T>(key.high) > -backend::infinity<T> &&
               key.high >= state.threshold.high) {
      const Hit hit{key.high, key.low, job.ids[row]};
      if (hit < state.threshold) job.queries.add_found(query, hit);
    }
  }

  /// Calls visit(i, n) for row i of a block, which is this thread's n-th.
  template <class Visit>
  ISOKERN_INLINE static void for_own_rows(const Team& team, int rows, const Visit& visit) {
    ISOKERN_UNROLL
    for (int n = 0; n < own_rows; ++n) {
      if (n * Team::size + team.rank() < rows) visit(n * Team::size + team.rank(), n);
    }
  }

  ISOKERN_INLINE void score_block(const Team& team, Scratch& scratch, int query, std::int64_t first,
                                  int rows) const {
    // Read now, so that the team does not wait for memory again at its end.
    T variances[own_rows];
    T log_weights[own_rows];
    for_own_rows(team, rows, [&](int i, int n) {
      const Row row = scratch.rows[i] = row_at(query, first + i);
      variances[n] = row == no_item || Summand::is_diagonal ? 1 : job.items.variance(row);
      log_weights[n] = row == no_item ? 0 : job.items.log_weight(row);
    });
    team.barrier();
    const Summer sum_row{job.items, job.queries.rows};
    ISOKERN_NO_UNROLL
    for (int top = 0; top < rows; top += rows_per_step) {
      const int i = top + team.rank() / Summer::threads;
      if (constexpr int ahead = 2; i + ahead < rows) {
        backend::prefetch<1024 / sizeof(T)>(job.items.means.data,
                                            scratch.rows[i + ahead] * job.items.means.row_stride);
      }
      const RowTotals totals = sum_row(team, i < rows ? scratch.rows[i] : no_item, query);
      if (team.rank() % Summer::threads == 0) scratch.totals[i] = totals;
    }
    team.barrier();
    for_own_rows(team, rows, [&](int i, int n) {
      const Row row = scratch.rows[i];
      deliver(query, first + i, row,
              row == no_item
                  ? Key{-backend::infinity<double>}
                  : Formula::key(scratch.totals[i].template sums<Summand>(),
                                 {variances[n], log_weights[n]}, job.queries.states[query].scalars,
                                 job.items.dimension));
    });
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const auto index = static_cast<unsigned>(team.index());
    const unsigned block = job.queries.count == 1 ? index : index / job.queries.count;
    const auto query = static_cast<int>(index - block * job.queries.count);
    const std::int64_t count = count_of(query);
    ISOKERN_NO_UNROLL
    for (std::int64_t first = std::int64_t{block} * team_rows; first < count;
         first += blocks * team_rows) {
      score_block(team, scratch, query, first,
                  static_cast<int>(backend::min<std::int64_t>(team_rows, count - first)));
    }
  }
};

template <class Space, class Formula, class T>
void launch_exact_scores(const Space& exec, const ScoringJob<T>& job) {
  using Kernel = ExactScores<Space, Formula, T>;
  using Tuning = typename backend::Tuning<Space>::Search;
  const std::int64_t queries = job.queries.count;
  const bool rescores = job.task == ScoringTask::rescore;
  const std::int64_t rows = rescores ? job.expected : job.range.positions();
  // Many rows make up for the waits at a team's start and end, but a small job needs more teams.
  int team_rows = Kernel::most_rows;
  while (team_rows > Kernel::rows_per_step && rows * queries < Tuning::least_teams * team_rows)
    team_rows /= 2;
  // Only the device knows how many items there are to rescore, so enough teams share them.
  const std::int64_t blocks = std::min(
      std::max(backend::divide_up(rows, team_rows), rescores ? Tuning::filling_teams / queries : 0),
      backend::largest<int> / queries);
  backend::for_each_team(exec, "isokern::search::exact_scores", blocks * queries,
                         Kernel{job, team_rows, blocks});
}

}  // namespace

template <class Space, class T>
void score_exactly(const Space& exec, const ScoringJob<T>& job) {
  Formulas::on_host(job.queries.formula, [&](auto formula) {
    launch_exact_scores<Space, decltype(formula)>(exec, job);
  });
}

#define ISOKERN_INSTANTIATE(Space, T) \
  template void score_exactly(const Space&, const ScoringJob<T>&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search
