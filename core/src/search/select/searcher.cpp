// Chooses the screen for a search, and takes its queries a group at a time.
#include "core/src/search/select/searcher.hpp"

#include <algorithm>

#include "core/src/common/progress.hpp"
#include "core/src/search/select/group_search.hpp"

namespace isokern::detail::search {
namespace {

/// From so many queries on, a pass over the items' floats that serves all beats one for each.
constexpr std::int64_t least_batch = 4;

template <class Space, class T>
Problem problem_of(const Searcher<Space, T>& searcher, std::int64_t queries, std::int64_t k) {
  using Tuning = typename backend::Tuning<Space>::Search;
  return {searcher.store.size(),
          searcher.store.rows().dimension,
          is_diagonal(searcher.formula),
          features_of(searcher.formula),
          queries,
          k,
          static_cast<std::int64_t>(std::min(searcher.workspace_limit, std::size_t{1} << 40)),
          Costs::of<Tuning>()};
}

/// The best screen that does without the index's own codes.
Screen screen_from_floats(const Problem& problem) {
  if (problem.queries < least_batch) return Screen::none;
  if (problem.features == 0) return Screen::estimates;
  const std::int64_t features = problem.features * padded_dimension(problem.dimension);
  // The planes of a tile of items and of one of queries should leave room for the rest.
  const bool fits =
      features <= most_fine_features && 8 * tile_rows * features < problem.workspace_limit;
  return fits ? Screen::fine_codes : Screen::none;
}

template <class Space, class T>
Screen screen_for(const Searcher<Space, T>& searcher, const Problem& problem) {
  if (problem.items <= std::max<std::int64_t>(2 * problem.k, 2 * tile_rows)) return Screen::none;
  if (problem.features != searcher.store.features()) return screen_from_floats(problem);
  if (searcher.cache.is_worth_using(searcher.formula, problem.queries >= least_batch))
    return Screen::stored_codes;
  // The next such call will use the codes, and must not allocate.
  if (problem.k > 0) {
    searcher.workspace.reserve(searcher.exec,
                               Plan::quick(problem, Screen::stored_codes).bytes(problem));
  }
  return Screen::none;
}

/// Calls search(first, count, report) for each group, where report(fraction) tells of its progress.
template <class Space, class T, class Search>
void for_each_group(const Searcher<Space, T>& searcher, const Plan& plan, const Search& search) {
  const Progress<Space> progress(searcher.exec, searcher.listener, 1);
  const std::int64_t queries = searcher.queries.centres.rows;
  for (std::int64_t first = 0; first < queries; first += plan.queries) {
    const std::int64_t count = std::min(plan.queries, queries - first);
    search(first, count, [&](double fraction) {
      progress.report((static_cast<double>(first) + fraction * static_cast<double>(count)) /
                      static_cast<double>(queries));
    });
  }
}

}  // namespace

template <class Space, class T>
void Searcher<Space, T>::write_all(const Matrix<T>& scores) const {
  const Parameters<Space, T> parameters{exec, call, queries, Role::queries};
  if (scores.rows > 1) parameters.check_moments();
  const Plan plan = Plan::for_all_scores(problem_of(*this, scores.rows, 0));
  for_each_group(*this, plan, [&](std::int64_t first, std::int64_t count, const auto& report) {
    if (scores.columns > 0) GroupSearch<Space, T>(*this, plan, first, count).write_all(scores);
    report(1);
  });
  // Nothing is written for an invalid query, so a lone one is checked afterwards, which waits less.
  if (scores.rows == 1) parameters.check_moments();
}

template <class Space, class T>
void Searcher<Space, T>::write_best(const Results<T>& results) const {
  constexpr int reports = 8;
  const Problem problem =
      problem_of(*this, results.ids.rows, std::min(results.ids.columns, store.size()));
  if (problem.queries == 0) return;
  const Screen screen = problem.k > 0 ? screen_for(*this, problem) : Screen::none;
  const Plan plan = problem.k == 0                 ? Plan::for_all_scores(problem)
                    : screen == Screen::fine_codes ? Plan::safe(problem, screen)
                                                   : Plan::quick(problem, screen);
  // A lone group is checked as it is searched, which spares it a wait.
  if (plan.queries < problem.queries || problem.k == 0)
    Parameters<Space, T>{exec, call, queries, Role::queries}.check_moments();

  for_each_group(*this, plan, [&](std::int64_t first, std::int64_t count, const auto& report) {
    const GroupSearch<Space, T> group(*this, plan, first, count);
    if (plan.k > 0) group.select(listener ? reports : 1, report);
    const std::vector<std::int64_t> left = group.deliver(results);
    if (left.empty()) return;
    const Problem rest = problem_of(*this, static_cast<std::int64_t>(left.size()), plan.k);
    const Plan safe = Plan::safe(rest, screen_from_floats(rest));
    for (std::int64_t next = 0; next < rest.queries; next += safe.queries) {
      const GroupSearch<Space, T> again(*this, safe, 0, std::min(safe.queries, rest.queries - next),
                                        &left[next]);
      again.select(1, [&](double) { report(1); });
      again.deliver(results);
    }
  });
}

template <class Space, class T>
HitLists Searcher<Space, T>::find_beyond(T threshold) const {
  Parameters<Space, T>{exec, call, queries, Role::queries}.check_moments();
  const Problem problem = problem_of(*this, queries.centres.rows, 0);
  const Plan plan = Plan::safe(problem, screen_for(*this, problem));
  const auto least = reported_score<T>(formula, threshold);
  HitLists lists(problem.queries);
  for_each_group(*this, plan, [&](std::int64_t first, std::int64_t count, const auto& report) {
    GroupSearch<Space, T>(*this, plan, first, count, nullptr, Hit{least, backend::infinity<double>})
        .collect(lists, report);
  });
  for (std::vector<Hit>& hits : lists) {
    std::sort(hits.begin(), hits.end());
    // A key may beat the threshold and yet be rounded to it.
    while (!hits.empty() && static_cast<T>(hits.back().high) == least) hits.pop_back();
  }
  return lists;
}

#define ISOKERN_INSTANTIATE(Space, T) template struct Searcher<Space, T>;
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search
