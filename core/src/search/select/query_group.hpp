// What the kernels of a search know of the queries that are searched together.
#pragma once

#include <cstdint>

#include "core/src/search/formulas.hpp"
#include "core/src/search/store/arrays.hpp"
#include "isokern/detail/hit.hpp"

namespace isokern::detail::search {

struct QueryState {
  /// What an item must beat: the k-th best so far.
  Hit threshold;
  QueryScalars scalars;
  /// The parts of the key that bounds leave out. See formulas/bounds.hpp.
  double constant;
  double slack;
  /// Items that screens have proposed, of which a choice has seen and picked so many.
  unsigned proposed;
  unsigned considered;
  unsigned chosen;
  /// Hits that wait for a merge, and that merges have kept.
  unsigned found;
  int kept;
  bool is_valid;
  /// It ran out of room, and will be searched again in steps that cannot.
  bool has_given_up;

  /// The threshold as bounds see it.
  ISOKERN_INLINE float level() const {
    const double rest = threshold.high - constant;
    return static_cast<float>(rest - margin * std::fabs(rest) - slack - least_term);
  }
};

struct GroupCounts {
  /// Queries whose proposals have overflowed, and that are invalid.
  unsigned overflowed;
  unsigned invalid;
  /// Hits in the shared list.
  unsigned found;
};

/// A bound for every pair, and the greatest in each tile of items.
struct Survey {
  /// In place of the bound of an item that is not allowed, or has been proposed.
  static constexpr float settled = backend::not_a_number<float>;
  Matrix<float> bounds;
  Matrix<float> greatest;
};

/// Each matrix has a row for each query. Lists fill in any order, but that of hits is total, so
/// this leaves no trace.
struct QueryGroup {
  int count;
  FormulaId formula;
  Rows<double> rows;
  QueryState* states;
  GroupCounts* counts;

  /// Both go on to a whole tile of columns, so that no branch holds up the screen's reads.
  Codes codes;
  QueryTerms* terms;

  Survey survey;
  Matrix<Row> proposed;
  /// Only where a choice picks among the proposed items. Otherwise all are scored.
  Matrix<float> bounds;
  Matrix<Row> chosen;

  Matrix<Hit> found;
  /// If set, `found` is one list for all queries, and this tells whose each hit is.
  int* owners;
  /// The best so far in order, then room to sort in.
  Matrix<Hit> best;

  ISOKERN_INLINE QueryTerms terms_of(int query) const {
    return backend::bit_cast<QueryTerms>(
        backend::load_wide<sizeof(QueryTerms) / sizeof(float)>(&terms[query].scale));
  }
  ISOKERN_INLINE bool chooses() const { return chosen.columns > 0; }
  ISOKERN_INLINE bool has_overflowed(const QueryState& state) const {
    return state.proposed > proposed.columns;
  }

  /// Returns whether there was room.
  ISOKERN_INLINE bool propose(int query, std::int64_t row, float bound) const {
    const unsigned slot = backend::atomic_add(states[query].proposed, 1U);
    if (slot == proposed.columns) backend::atomic_add(counts->overflowed, 1U);
    if (slot >= proposed.columns) return false;
    proposed(query, slot) = static_cast<Row>(row);
    if (chooses()) bounds(query, slot) = backend::is_nan(bound) ? backend::infinity<float> : bound;
    return true;
  }

  ISOKERN_INLINE void add_found(int query, const Hit& hit) const {
    if (owners != nullptr) {
      const unsigned slot = backend::atomic_add(counts->found, 1U);
      found.data[slot] = hit;
      owners[slot] = query;
    } else if (const unsigned slot = backend::atomic_add(states[query].found, 1U);
               slot < found.columns) {
      found(query, slot) = hit;
    }
  }
};

}  // namespace isokern::detail::search
