#include "core/src/search/select/plan.hpp"

#include <algorithm>
#include <cmath>

#include "core/src/search/select/merge.hpp"

namespace isokern::detail::search {
namespace {

constexpr std::int64_t most_queries_together = 4096;
/// What aligning the arrays takes, and padding the queries to a tile of so many.
constexpr std::int64_t alignment_bytes = 20 * 256;
constexpr std::int64_t padded_queries = 32;
/// A screen proposes about so many items for each that beats the threshold.
constexpr std::int64_t proposed_per_hit = 3;

/// The most of a count that is likely, when its items come in whole tiles: four deviations more.
std::int64_t likely_most(double expected) {
  return static_cast<std::int64_t>(expected + 4 * std::sqrt(tile_rows * expected)) + 2 * tile_rows;
}

std::int64_t code_bytes(const Problem& problem, Screen screen) {
  const int planes = screen == Screen::fine_codes ? 2 : screen == Screen::stored_codes ? 1 : 0;
  return planes * problem.features * padded_dimension(problem.dimension);
}

/// What a query takes, apart from its lists.
std::int64_t query_bytes(const Problem& problem, Screen screen) {
  const std::int64_t values =
      padded_dimension(problem.dimension) * (problem.is_diagonal ? 2 : 1) + 2;
  return values * sizeof(double) + sizeof(QueryState) + sizeof(QueryTerms) +
         code_bytes(problem, screen) + (problem.k > 0 ? room_for_best(problem.k) * sizeof(Hit) : 0);
}

std::int64_t free_bytes(const Problem& problem, Screen screen) {
  return problem.workspace_limit - alignment_bytes - padded_queries * code_bytes(problem, screen);
}

std::int64_t bytes_for_each(const Plan& plan, const Problem& problem) {
  return query_bytes(problem, plan.screen) + plan.found_room * sizeof(Hit) +
         plan.proposed_room * sizeof(Row) * (plan.chooses ? 3 : 1) +
         (plan.surveyed_rows + plan.surveyed_rows / tile_rows) * sizeof(float);
}

/// The size of groups that are about equal, and have at most so many.
std::int64_t even_groups(std::int64_t queries, std::int64_t most) {
  const std::int64_t groups =
      backend::divide_up(queries, std::clamp<std::int64_t>(most, 1, most_queries_together));
  return backend::divide_up(queries, std::max<std::int64_t>(groups, 1));
}

/// Whether ChooseProposed can spare a stage the scoring of all but its k best proposals.
bool may_choose(const Plan& plan) {
  return !plan.is_safe && plan.screen != Screen::none &&
         2 * plan.k <= backend::TeamCut<ReferenceSpace>::groups;
}

void set_stages(Plan& plan, const Problem& problem) {
  if (problem.k == 0) return;
  const Costs& costs = problem.costs;
  const std::int64_t queries = std::clamp<std::int64_t>(problem.queries, 1, most_queries_together);
  // A stage costs its launches, and each pair that passes it costs more.
  const std::int64_t least_sample =
      2 * (plan.is_safe ? plan.k : std::min<std::int64_t>(plan.k, 512));
  const std::int64_t sample = std::max<std::int64_t>(
      {least_sample, tile_rows,
       std::min(costs.launch_values / (queries * padded_dimension(problem.dimension)),
                costs.launch_hits)});
  // A stage that chooses also costs k scores, and each takes as long as so many proposals.
  const std::int64_t pairs_per_score =
      may_choose(plan) ? problem.dimension * costs.launch_pairs / costs.launch_values : 0;
  const std::int64_t most_growth = std::max(
      costs.least_growth,
      std::min(costs.launch_pairs / queries, costs.launch_hits) / plan.k + pairs_per_score);
  const double thinning = static_cast<double>(problem.items) / static_cast<double>(sample);
  if (thinning < 2) return;
  const auto steps = static_cast<int>(std::ceil(std::log(thinning) / std::log(most_growth)));
  plan.growth = std::max(static_cast<int>(std::lround(std::pow(thinning, 1.0 / steps))), 2);
  for (int step = 0; step < steps; ++step) plan.first_stride *= plan.growth;
}

/// Whether a survey costs less than the plan's stages, and has enough tiles to find its cut in.
bool prefers_survey(const Plan& plan, const Problem& problem) {
  std::int64_t spared_stages = 0;
  for (int stride = plan.first_stride; stride > 1; stride /= plan.growth) ++spared_stages;
  // A stage of a few queries takes no longer than a survey's own steps.
  constexpr std::int64_t few_queries = 8;
  if (spared_stages < (problem.queries < few_queries ? 2 : 1)) return false;
  // Many queries call for more stages, and make each of them dearer too.
  const std::int64_t affordable = spared_stages * problem.costs.surveyed_pairs / problem.items;
  const bool pays = padded_queries <= affordable &&
                    std::min(problem.queries, most_queries_together) <= spared_stages * affordable;
  const std::int64_t groups =
      std::min<std::int64_t>(problem.items / tile_rows, backend::TeamCut<ReferenceSpace>::groups);
  return pays && 2 * problem.k <= groups;
}

}  // namespace

// A stage holds 1 / stride of the best k. If that share is large it varies little, so the stage can
// take its threshold from not many more, and the next has far fewer items to score.
std::int64_t Plan::wanted(int stride) const {
  return is_safe ? k : std::min(k, likely_most(static_cast<double>(k) / stride));
}

std::int64_t Plan::bytes(const Problem& problem) const {
  return problem.workspace_limit - free_bytes(problem, screen) +
         queries * bytes_for_each(*this, problem);
}

Plan Plan::for_all_scores(const Problem& problem) {
  Plan plan;
  plan.queries = even_groups(problem.queries,
                             free_bytes(problem, plan.screen) / query_bytes(problem, plan.screen));
  return plan;
}

Plan Plan::safe(const Problem& problem, Screen screen) {
  constexpr std::int64_t least_tiles = 4;
  const std::int64_t most_pairs = std::max<std::int64_t>(128 * problem.costs.launch_pairs, 1 << 22);
  constexpr std::int64_t pair_bytes = sizeof(Row) + sizeof(int) + sizeof(Hit);
  const std::int64_t row_bytes =
      screen == Screen::fine_codes ? code_bytes(problem, screen) + sizeof(ItemTerms) : 0;
  const std::int64_t bytes = free_bytes(problem, screen);
  const std::int64_t each = query_bytes(problem, screen);

  Plan plan{screen, problem.k};
  set_stages(plan, problem);
  plan.queries =
      even_groups(problem.queries, std::min((bytes - least_tiles * tile_rows * row_bytes) /
                                                (each + least_tiles * tile_rows * pair_bytes),
                                            most_queries_together / 4));
  const std::int64_t queries = std::max<std::int64_t>(plan.queries, 1);
  const std::int64_t rows =
      std::min((bytes - queries * each) / (queries * pair_bytes + row_bytes), most_pairs / queries);
  plan.range_tiles = std::max<std::int64_t>(
      std::min(rows / tile_rows, backend::divide_up(problem.items, tile_rows)), 1);
  plan.found_room = plan.range_tiles * tile_rows;
  plan.proposed_room = screen == Screen::none ? 0 : plan.found_room;
  return plan;
}

Plan Plan::quick(const Problem& problem, Screen screen) {
  Plan plan{screen, problem.k};
  plan.is_safe = false;
  set_stages(plan, problem);
  const std::int64_t tiles = backend::divide_up(problem.items, tile_rows);
  const std::int64_t last_wanted = plan.wanted(plan.growth);
  plan.range_tiles = tiles;
  plan.found_room =
      std::min(tiles * tile_rows,
               std::max(backend::divide_up(tiles, plan.first_stride) * tile_rows,
                        plan.growth * likely_most(2.0 * static_cast<double>(last_wanted))));
  if (screen != Screen::none) {
    plan.chooses = may_choose(plan) && problem.queries * plan.growth * last_wanted *
                                               padded_dimension(problem.dimension) >
                                           2 * problem.costs.launch_values;
    // Beyond this share of the items, a second search costs less than scoring them.
    const std::int64_t share = problem.queries < padded_queries ? 16 : 64;
    plan.proposed_room = std::min(
        problem.items, std::max(proposed_per_hit * plan.found_room, problem.items / share));
  }
  if (screen == Screen::stored_codes && prefers_survey(plan, problem)) {
    Plan survey = plan;
    survey.queries = even_groups(problem.queries, most_queries_together);
    survey.surveyed_rows = tiles * tile_rows;
    survey.chooses = false;
    if (survey.bytes(problem) <= problem.workspace_limit) return survey;
  }
  const std::int64_t fitting = free_bytes(problem, screen) / bytes_for_each(plan, problem);
  plan.queries = even_groups(problem.queries, fitting);
  const bool fits = fitting >= std::min(problem.queries, padded_queries) &&
                    std::max(plan.found_room, plan.proposed_room) < std::int64_t{1} << 30;
  return fits ? plan : safe(problem, screen);
}

}  // namespace isokern::detail::search
