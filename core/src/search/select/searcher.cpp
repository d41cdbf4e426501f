// Plans a search and queues its kernels.
//
// Items are taken in stages: a thin sample from all over the index, a denser one, and at last the
// rest. Each stage starts from the threshold that the one before left, so few items pass it, in
// whatever order they lie.
#include "core/src/search/index/searcher.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "backends/runtime/gemm.hpp"
#include "core/src/common/divide_workspace.hpp"
#include "core/src/common/progress.hpp"
#include "core/src/search/index/exact_scores.hpp"
#include "core/src/search/index/merge.hpp"
#include "core/src/search/index/query_group.hpp"

namespace isokern::detail::search {
namespace {

constexpr std::int64_t most_queries_together = 256;

struct Stages {
  /// Each stage is this many times denser than the last. It is odd, to miss most periodic orders.
  std::int64_t growth = 1;
  std::int64_t first_stride = 1;

  Stages(std::int64_t items, std::int64_t k, bool screens) {
    // A lone query pays for each stage's launches, and a batch for each candidate.
    const double most_growth = screens ? 64 : 512;
    const std::int64_t first_sample = std::max<std::int64_t>(screens ? 1024 : 8192, 4 * k);
    const double thinning = static_cast<double>(items) / static_cast<double>(first_sample);
    if (thinning < 2) return;
    const int steps = static_cast<int>(std::ceil(std::log(thinning) / std::log(most_growth)));
    growth = static_cast<std::int64_t>(std::ceil(std::pow(thinning, 1.0 / steps))) | 1;
    for (int step = 0; step < steps; ++step) first_stride *= growth;
  }
};

/// The kernels for one group of queries, and their share of the workspace.
template <class Space, class T>
class GroupSearch {
  using Merge = MergeCandidates<Space, T>;
  using Tuning = backend::Tuning<Space>;
  static constexpr int lanes = backend::pack_lanes<Space, T>;

 public:
  /// Takes as many queries from `first` on as suit the workspace. With k = 0 nothing is selected.
  GroupSearch(const Searcher<Space, T>& searcher, std::int64_t first, std::int64_t k)
      : searcher_(searcher),
        items_(searcher.store.arrays()),
        first_(first),
        k_(k),
        is_diagonal_(items_.is_diagonal || searcher.queries.variances == Variances::diagonal) {
    std::int64_t count = std::min(searcher.queries.centres.rows - first, most_queries_together);
    while (lay_out(count) < std::min(searcher.store.size(), least_tile) && count > 1) count /= 2;
    auto states = unplaced<QueryState<T>>(count, 1);
    divide_workspace(searcher.exec, searcher.workspace, states, group_.means, group_.variances,
                     group_.centred, group_.candidates, group_.hits, products_);
    group_.states = states.data;
    backend::for_each(searcher.exec, "isokern::search::prepare_queries",
                      std::max(count, products_.columns) * Tuning::warp_size,
                      PrepareQueries<Space, T>{searcher.queries, first, items_, group_});
  }

  std::int64_t count() const { return group_.count; }

  void write_all(const Matrix<T>& scores) const {
    constexpr std::int64_t most_positions = 1 << 28;
    for (std::int64_t first = 0; first < scores.columns; first += most_positions) {
      const ItemRange range{
          first, std::min(most_positions, scores.columns - first), 1, 0, 0, searcher_.allowed};
      score_exactly(searcher_.exec, ScoringTask::write_all, items_, group_, range,
                    Matrix<T>{&scores(first_, first), count(), range.count, scores.row_stride,
                              scores.column_stride});
    }
  }

  /// Calls report(fraction) after each tile.
  template <class Report>
  void select(const Report& report) const {
    const std::int64_t size = searcher_.store.size();
    const Stages stages(size, k_, products_.columns > 0);
    for (std::int64_t stride = stages.first_stride;; stride /= stages.growth) {
      const std::int64_t positions = backend::divide_up(size, stride);
      const bool has_threshold = stride < stages.first_stride;
      const std::int64_t tile =
          backend::divide_up(positions, backend::divide_up(positions, group_.candidates.columns));
      for (std::int64_t first = 0; first < positions; first += tile) {
        const auto seen_every = static_cast<unsigned>(has_threshold ? stages.growth : 0);
        const ItemRange range{first,
                              std::min(tile, positions - first),
                              stride,
                              seen_every,
                              static_cast<unsigned>(first % stages.growth),
                              searcher_.allowed};
        select_from(range, has_threshold && products_.columns > 0);
        if (stride == 1)
          report(static_cast<double>(first + range.count) / static_cast<double>(size));
      }
      if (stride == 1) return;
    }
  }

  /// Waits, and returns the first invalid query, whose results it leaves unwritten.
  First deliver(const Matrix<T>& scores, const Matrix<std::int64_t>& ids) const {
    return backend::ordered_reduce(searcher_.exec, "isokern::search::deliver_hits",
                                   count() * ids.columns, sizeof(Hit<T>),
                                   DeliverHits<T>{group_, first_, scores, ids});
  }

 private:
  static constexpr std::int64_t least_tile = 256;

  /// Shapes the arrays for so many queries, and returns how many items a tile can then hold.
  std::int64_t lay_out(std::int64_t count) {
    const std::int64_t pitch = backend::divide_up(items_.dimension, lanes) * lanes;
    const bool screens = count >= Tuning::Search::least_screened_queries && k_ > 0 && !is_diagonal_;
    const std::int64_t padded = std::max<std::int64_t>(
        lanes, std::min(backend::power_of_two_from(count),
                        backend::divide_up(count, Tuning::Search::product_columns) *
                            Tuning::Search::product_columns));
    const std::int64_t columns = screens ? padded : 0;
    group_ = {static_cast<int>(count),
              searcher_.score,
              nullptr,
              unplaced<T>(count, pitch),
              unplaced<T>(is_diagonal_ ? count : 0, pitch),
              unplaced<T>(screens ? items_.dimension : 0, columns),
              {},
              unplaced<Hit<T>>(count, k_ > 0 ? Merge::row_length(k_) : 0)};
    if (k_ == 0) return least_tile;
    constexpr std::int64_t alignment_bytes = 2048;
    const std::int64_t fixed = bytes_of(group_.means) + bytes_of(group_.variances) +
                               bytes_of(group_.centred) + bytes_of(group_.hits) +
                               count * static_cast<std::int64_t>(sizeof(QueryState<T>)) +
                               alignment_bytes;
    constexpr std::int64_t real = sizeof(T);
    const std::int64_t limit = static_cast<std::int64_t>(
        std::min<std::size_t>(searcher_.workspace_limit, std::size_t{1} << 33));
    const std::int64_t fitting =
        (limit - fixed) /
        (columns * real + count * static_cast<std::int64_t>(sizeof(Candidate<T>)));
    const std::int64_t tile =
        std::min({std::max(fitting, least_tile),
                  Tuning::Search::product_bytes / (std::max(columns, count) * real),
                  searcher_.store.size()});
    group_.candidates = unplaced<Candidate<T>>(count, tile);
    products_ = unplaced<T>(tile, columns);
    return fitting;
  }

  void screen(const ItemRange& range) const {
    const std::int64_t dimension = items_.dimension;
    const std::int64_t columns = products_.columns;
    backend::gemm<Space, T>(
        searcher_.exec, backend::Product::a_b,
        backend::Rows<const T>{items_.means + range.id(0) * dimension, range.count, dimension,
                               range.stride * dimension},
        backend::Rows<const T>{group_.centred.data, dimension, columns, columns},
        backend::Rows<T>{products_.data, range.count, columns, columns});
    const auto launch = [&](const auto& kernel) {
      backend::for_each_team(searcher_.exec, "isokern::search::screen",
                             backend::divide_up(range.count, kernel.team_rows()), kernel);
    };
    if (searcher_.score == Score::posterior) {
      launch(Screen<Space, T, true>{items_, group_, range, products_});
    } else {
      launch(Screen<Space, T, false>{items_, group_, range, products_});
    }
  }

  void select_from(const ItemRange& range, bool screens) const {
    if (screens) screen(range);
    score_exactly(searcher_.exec, screens ? ScoringTask::rescore : ScoringTask::propose, items_,
                  group_, range);
    backend::for_each_team(searcher_.exec, "isokern::search::merge", count(),
                           Merge{group_, range, static_cast<int>(k_)});
  }

  const Searcher<Space, T>& searcher_;
  ItemArrays<T> items_;
  std::int64_t first_;
  std::int64_t k_;
  bool is_diagonal_;
  QueryGroup<T> group_{};
  Matrix<T> products_;
};

}  // namespace

template <class Space, class T>
void Searcher<Space, T>::write_all(const Matrix<T>& scores) const {
  const Progress<Space> progress(exec, listener, 1);
  const Parameters<Space, T> parameters{exec, call, queries, Role::queries};
  if (scores.rows > 1) parameters.check_moments();
  for (std::int64_t first = 0; first < scores.rows && scores.columns > 0;) {
    const GroupSearch<Space, T> group(*this, first, 0);
    group.write_all(scores);
    first += group.count();
    progress.report(static_cast<double>(first) / static_cast<double>(scores.rows));
  }
  // Nothing is written for an invalid query, so a lone one is checked afterwards, which waits less.
  if (scores.rows == 1) parameters.check_moments();
}

template <class Space, class T>
void Searcher<Space, T>::write_best(const Matrix<T>& scores,
                                    const Matrix<std::int64_t>& ids) const {
  const Progress<Space> progress(exec, listener, 1);
  // A lone query is checked as it is searched, which spares it a wait.
  const Parameters<Space, T> parameters{exec, call, queries, Role::queries};
  if (ids.rows > 1 || ids.columns == 0) parameters.check_moments();
  const std::int64_t k = std::min(ids.columns, store.size());
  for (std::int64_t first = 0; first < ids.rows && ids.columns > 0;) {
    const GroupSearch<Space, T> group(*this, first, k);
    const auto report = [&](double fraction) {
      progress.report((static_cast<double>(first) + fraction * static_cast<double>(group.count())) /
                      static_cast<double>(ids.rows));
    };
    if (k > 0) group.select(report);
    const First invalid = group.deliver(scores, ids);
    if (invalid.found()) parameters.fail_at(invalid.position);
    first += group.count();
  }
}

#define ISOKERN_INSTANTIATE(Space, T) template struct Searcher<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search
