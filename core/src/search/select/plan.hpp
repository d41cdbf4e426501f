// Decides how a search goes, and how much room it takes.
//
// Items are taken in stages: a thin sample from all over the index, denser ones, and at last the
// rest. Each stage starts from the threshold that the one before left, so few items pass it, in
// whatever order they lie. A quick plan has room for several times as many as are expected to. A
// query for which that is too little is searched again by a safe plan, which takes no more items at
// a time than there is room for.
//
// In a small search the stages' launches take most of the time. A quick plan then makes a survey
// instead: one pass that writes down every bound. The k items whose bounds are highest are scored,
// and then all whose bounds reach the threshold that those leave.
#pragma once

#include <cstdint>

namespace isokern::detail::search {

/// What proposes the items to score, once there is a threshold.
enum class Screen {
  none,
  stored_codes,
  /// Two planes, made for each range as it comes. They tell apart items that lie close together.
  fine_codes,
  estimates,
};

/// The figures of backend::Tuning::Search that a plan needs.
struct Costs {
  std::int64_t launch_values;
  std::int64_t launch_pairs;
  std::int64_t launch_hits;
  std::int64_t least_growth;
  std::int64_t surveyed_pairs;

  template <class Tuning>
  static Costs of() {
    return {Tuning::launch_values, Tuning::launch_pairs, Tuning::launch_hits, Tuning::least_growth,
            Tuning::surveyed_pairs};
  }
};

struct Problem {
  std::int64_t items;
  std::int64_t dimension;
  bool is_diagonal;
  /// For each dimension.
  int features;
  std::int64_t queries;
  /// At most the items. With 0 there are no stages.
  std::int64_t k;
  std::int64_t workspace_limit;
  Costs costs;
};

struct Plan {
  Screen screen = Screen::none;
  std::int64_t k = 0;
  /// Those that are searched together.
  std::int64_t queries = 0;
  bool is_safe = true;
  bool chooses = false;
  /// Each stage is this many times denser than the last.
  int growth = 1;
  int first_stride = 1;
  /// The most tiles to take at a time.
  std::int64_t range_tiles = 0;
  /// For each query.
  std::int64_t proposed_room = 0;
  std::int64_t found_room = 0;
  /// The items in whole tiles if a survey takes the place of the stages, and else 0.
  std::int64_t surveyed_rows = 0;

  /// How many hits a stage keeps.
  std::int64_t wanted(int stride) const;
  /// The workspace for the best k, without fine codes.
  std::int64_t bytes(const Problem& problem) const;

  /// For scoring every pair, with nothing to select.
  static Plan for_all_scores(const Problem& problem);
  static Plan safe(const Problem& problem, Screen screen);
  /// A safe one, if the workspace is too small.
  static Plan quick(const Problem& problem, Screen screen);
};

}  // namespace isokern::detail::search
