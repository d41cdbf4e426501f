// Queues the kernels for one group of queries, in their share of the workspace.
#pragma once

#include <algorithm>
#include <vector>

#include "backends/kernel/byte_product.hpp"
#include "backends/runtime/buffer.hpp"
#include "core/src/search/exact/exact_scores.hpp"
#include "core/src/search/select/choose.hpp"
#include "core/src/search/select/merge.hpp"
#include "core/src/search/select/plan.hpp"
#include "core/src/search/select/queries.hpp"
#include "core/src/search/select/searcher.hpp"
#include "core/src/search/select/surveyed.hpp"

namespace isokern::detail::search {

template <class Space, class T>
class GroupSearch {
  using Transfer = backend::Transfer<Space>;

 public:
  /// Takes `count` queries: those listed, or else those from the `first` on.
  GroupSearch(const Searcher<Space, T>& searcher, const Plan& plan, std::int64_t first,
              std::int64_t count, const std::int64_t* listed = nullptr, const Hit& threshold = {})
      : searcher_(searcher), exec_(searcher.exec), store_(searcher.store), plan_(plan) {
    std::int64_t* const on_device = lay_out(count);
    picks_ = {first, listed != nullptr ? on_device : nullptr};
    if (listed != nullptr)
      Transfer::bytes_to_device(exec_, on_device, listed, count * sizeof(*listed));
    backend::for_each_team(exec_, "isokern::search::prepare_queries", count,
                           PrepareQueries<Space, T>{searcher.queries, picks_, group_, threshold});
    if (plan.screen == Screen::estimates) prepare_estimates(exec_, group_);
    if (plan.screen == Screen::stored_codes)
      codes_ = searcher.cache.codes(exec_, store_, group_.formula);
    if (has_codes())
      encode_queries(exec_, group_, searcher.cache.frame(exec_, store_, group_.formula));
  }

  void write_all(const Matrix<T>& scores) const {
    const Matrix<T> own{&scores(picks_.first, 0), group_.count, scores.columns, scores.row_stride,
                        scores.column_stride};
    score_exactly(exec_, ScoringJob<T>{ScoringTask::write_all, store_.rows(), store_.ids(), group_,
                                       range_of(0, store_.tiles()), 0, own});
  }

  /// Finds each query's best. Calls report(fraction) at least `reports` times on the way.
  template <class Report>
  void select(int reports, const Report& report) const {
    if (plan_.surveyed_rows > 0) return select_by_survey(reports, report);
    select_in_stages(reports, report);
  }

  /// Waits, and returns the queries that have given up.
  std::vector<std::int64_t> deliver(const Results<T>& results) const {
    const auto outcome = backend::ordered_reduce(exec_, "isokern::search::deliver_hits",
                                                 group_.count * results.ids.columns, sizeof(Hit),
                                                 DeliverHits<T>{group_, picks_, results});
    if (outcome.invalid.found()) {
      Parameters<Space, T>{exec_, searcher_.call, searcher_.queries, Role::queries}.fail_at(
          outcome.invalid.position);
    }
    std::vector<std::int64_t> left;
    if (outcome.has_given_up == 0) return left;
    const std::vector<QueryState> states = Transfer::to_host(exec_, group_.states, group_.count);
    for (int query = 0; query < group_.count; ++query) {
      if (states[query].has_given_up) left.push_back(picks_.first + query);
    }
    return left;
  }

  /// Adds to each query's list, in any order, the hits that beat the threshold it started with.
  template <class Report>
  void collect(HitLists& lists, const Report& report) const {
    for (std::int64_t first = 0; first < store_.tiles(); first += plan_.range_tiles) {
      const ItemRange range = range_of(first, std::min(plan_.range_tiles, store_.tiles() - first));
      find_in(range, plan_.screen, 0);
      const unsigned count = Transfer::to_host(exec_, group_.counts, 1)[0].found;
      const std::vector<Hit> hits = Transfer::to_host(exec_, group_.found.data, count);
      const std::vector<int> owners = Transfer::to_host(exec_, group_.owners, count);
      for (unsigned i = 0; i < count; ++i) lists[picks_.first + owners[i]].push_back(hits[i]);
      backend::for_each(exec_, "isokern::search::empty_lists", group_.count, EmptyLists{group_});
      report(static_cast<double>(first + range.tiles) / store_.tiles());
    }
  }

 private:
  template <class Report>
  void select_in_stages(int reports, const Report& report) const {
    for (int stride = plan_.first_stride;; stride /= plan_.growth) {
      const bool is_first = stride == plan_.first_stride;
      const std::int64_t sampled = backend::divide_up(store_.tiles(), stride);
      const std::int64_t tiles =
          sampled - (is_first ? 0 : backend::divide_up(sampled, plan_.growth));
      const std::int64_t ranges = std::max<std::int64_t>(
          backend::divide_up(tiles, plan_.range_tiles), stride == 1 ? reports : 1);
      const std::int64_t length = backend::divide_up(tiles, ranges);
      for (std::int64_t first = 0; first < tiles; first += length) {
        ItemRange range = range_of(first, std::min(length, tiles - first));
        range.stride = stride;
        range.seen_every = is_first ? 0 : plan_.growth;
        const auto wanted = static_cast<int>(plan_.wanted(stride));
        find_in(range, is_first ? Screen::none : plan_.screen, wanted);
        merge(wanted, stride == 1 && first + length >= tiles && !plan_.chooses);
        if (stride == 1)
          report(static_cast<double>(first + range.tiles) / static_cast<double>(tiles));
      }
      if (stride == 1) break;
    }
    if (!plan_.chooses) return;
    choose(0);
    score(ScoringTask::rescore, {}, 2 * plan_.k);
    merge(static_cast<int>(plan_.k), true);
  }

  template <class Report>
  void select_by_survey(int reports, const Report& report) const {
    const std::int64_t tiles = store_.tiles();
    const std::int64_t length = backend::divide_up(tiles, reports);
    for (std::int64_t first = 0; first < tiles; first += length) {
      if (first > 0) report(static_cast<double>(first) / static_cast<double>(tiles));
      survey_codes(exec_, codes_, group_, range_of(first, std::min(length, tiles - first)));
    }
    backend::for_each_team(exec_, "isokern::search::cut_survey", group_.count,
                           CutSurvey<Space>{group_, static_cast<int>(plan_.k)});
    for (const bool is_last : {false, true}) {
      backend::for_each(exec_, "isokern::search::propose_surveyed",
                        group_.count * plan_.surveyed_rows / ProposeSurveyed::run,
                        ProposeSurveyed{group_});
      score(ScoringTask::rescore, {}, plan_.k);
      merge(static_cast<int>(plan_.k), is_last);
    }
    report(1);
  }

  bool has_codes() const {
    return plan_.screen == Screen::stored_codes || plan_.screen == Screen::fine_codes;
  }

  /// Returns room for a list of queries. Plan counts the same bytes.
  std::int64_t* lay_out(std::int64_t count) {
    constexpr int tile_columns = backend::ByteProduct<Space>::tile_columns;
    const std::int64_t padded = backend::divide_up(count, tile_columns) * tile_columns;
    const int dimension = store_.rows().dimension;
    const std::int64_t pitch = padded_dimension(dimension);
    const FormulaId formula = searcher_.formula;
    const int planes = plan_.screen == Screen::fine_codes ? 2 : has_codes() ? 1 : 0;
    const std::int64_t choices = plan_.chooses ? plan_.proposed_room : 0;
    auto listed = unplaced<std::int64_t>(count, 1);
    auto states = unplaced<QueryState>(count, 1);
    auto counts = unplaced<GroupCounts>(1, 1);
    auto terms = unplaced<QueryTerms>(padded, 1);
    auto owners = unplaced<int>(plan_.k == 0 ? count : 0, plan_.found_room);
    group_.count = static_cast<int>(count);
    group_.formula = formula;
    group_.rows = {dimension, unplaced<double>(count, pitch),
                   unplaced<double>(count, is_diagonal(formula) ? pitch : 1)};
    group_.codes = Codes::unplaced_for(padded, dimension, features_of(formula), planes);
    group_.survey = {unplaced<float>(count, plan_.surveyed_rows),
                     unplaced<float>(count, plan_.surveyed_rows / tile_rows)};
    group_.proposed = unplaced<Row>(count, plan_.proposed_room);
    group_.bounds = unplaced<float>(count, choices);
    group_.chosen = unplaced<Row>(count, choices);
    group_.found = unplaced<Hit>(count, plan_.found_room);
    group_.best = unplaced<Hit>(count, plan_.k > 0 ? room_for_best(plan_.k) : 0);
    codes_ = ItemCodes::unplaced_for(planes == 2 ? plan_.range_tiles * tile_rows : 0, dimension,
                                     features_of(formula), planes);
    divide_workspace(exec_, searcher_.workspace, listed, states, counts, terms, owners,
                     group_.rows.means, group_.rows.variances, group_.codes.planes,
                     group_.survey.bounds, group_.survey.greatest, group_.proposed, group_.bounds,
                     group_.chosen, group_.found, group_.best, codes_.codes.planes, codes_.terms);
    group_.states = states.data;
    group_.counts = counts.data;
    group_.terms = terms.data;
    group_.owners = plan_.k == 0 ? owners.data : nullptr;
    return listed.data;
  }

  ItemRange range_of(std::int64_t first, std::int64_t tiles) const {
    return {store_.size(), searcher_.allowed, static_cast<int>(first), static_cast<int>(tiles)};
  }

  void score(ScoringTask task, const ItemRange& range, std::int64_t expected = 0) const {
    score_exactly(exec_, ScoringJob<T>{task, store_.rows(), store_.ids(), group_, range, expected});
  }

  void choose(int wanted) const {
    backend::for_each_team(exec_, "isokern::search::choose", group_.count,
                           ChooseProposed<Space>{group_, wanted});
  }

  void merge(int wanted, bool is_last) const {
    backend::for_each_team(exec_, "isokern::search::merge", group_.count,
                           MergeHits<Space>{group_, wanted, is_last});
  }

  void find_in(const ItemRange& range, Screen screen, int wanted) const {
    if (screen == Screen::none) return score(ScoringTask::sift, range);
    if (screen == Screen::fine_codes)
      encode_items(exec_, group_.formula, store_.rows(), range, store_.frame(), codes_, 0);
    if (screen == Screen::estimates) {
      screen_estimates(exec_, store_.rows(), group_, range);
    } else {
      screen_codes(exec_, codes_, screen == Screen::stored_codes, group_, range);
    }
    if (plan_.chooses) choose(wanted);
    const std::int64_t expected =
        plan_.chooses || plan_.is_safe ? wanted : 2 * plan_.growth * std::int64_t{wanted};
    score(ScoringTask::rescore, range, std::min(expected + 1, range.positions()));
  }

  const Searcher<Space, T>& searcher_;
  const Space& exec_;
  const ItemStore<Space, T>& store_;
  Plan plan_;
  Picks picks_{};
  QueryGroup group_{};
  /// The index's own, or room for the fine ones of a range.
  ItemCodes codes_{};
};

}  // namespace isokern::detail::search
