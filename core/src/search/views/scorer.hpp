// The steps of scoring that concern one item: its ratio to the query, its checks, and its score.
#pragma once

#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/search/exact/row_sums.hpp"
#include "core/src/search/formulas.hpp"
#include "core/src/search/parameters.hpp"
#include "isokern/search.hpp"

namespace isokern::detail::search {

/// Turns an item's centre into the query's units. For sharp Gaussians the two nearly cancel, so the
/// factor has twice the precision of T, and means are never rounded on their own.
template <class T>
struct Ratio {
  T high;
  T low;

  ISOKERN_INLINE T difference(T item, T query) const {
    return backend::fused_multiply_add(low, item, backend::fused_multiply_add(high, item, -query));
  }
};

/// All that a score needs to know of two means.
struct Squares {
  double distance;
  double item;
};

/// What the steps pass on to each other.
template <class T>
struct Staging {
  /// Null if parameters are trusted.
  long long* first_invalid_row;
  double* query_square;
  Vector<T> scores;
};

inline constexpr long long no_row = backend::largest<long long>;

template <class T>
class Scorer {
 public:
  /// What an item has besides its centre.
  struct Scalars {
    T spread;
    T log_weight;
  };

  Scorer(const Batch<T>& all, const Query<T>& asked, Score score, const Staging<T>& staging)
      : items(all),
        query(asked.centre),
        query_variance_(variance_of(asked.form, asked.spread)),
        query_factor_(mean_factor(asked.form, query_variance_)),
        inverse_query_factor_(1 / query_factor_),
        formula_(formula_id(score)),
        staging_(staging) {}

  Batch<T> items;
  Vector<const T> query;

  ISOKERN_INLINE std::int64_t size() const { return items.centres.rows; }

  /// Comes first, on `Width` threads of one warp.
  template <int Width, class Team>
  ISOKERN_INLINE void prepare(const Team& team, int rank) const {
    const double square = sum_in_order<Width>(
        team, rank, formula_ == Posterior::id ? query.size : 0,
        [&](std::int64_t k) { return (query[k] * query_factor_) * (query[k] * query_factor_); });
    if (rank != 0) return;
    if (staging_.first_invalid_row != nullptr) *staging_.first_invalid_row = no_row;
    *staging_.query_square = square;
  }

  ISOKERN_INLINE Scalars scalars(std::int64_t row) const {
    return {items.spreads(row, 0), items.has_weights ? items.log_weights[row] : 0};
  }

  ISOKERN_INLINE Ratio<T> ratio(T spread) const {
    const double exact =
        mean_factor(items.form, variance_of(items.form, spread)) * inverse_query_factor_;
    const auto high = static_cast<T>(exact);
    return {high, static_cast<T>(exact - high)};
  }

  /// Stages an item's score from the squares of the centres as given, and notes whether any of its
  /// parameters is invalid.
  ISOKERN_INLINE void finish(std::int64_t row, const Scalars& item, double distance,
                             double square) const {
    const double variance = variance_of(items.form, item.spread);
    const double factor = mean_factor(items.form, variance);
    Squares squares{distance * query_factor_ * query_factor_, square * factor * factor};
    const bool centres_are_finite =
        backend::is_finite(squares.distance + squares.item) || sum_in_double(row, factor, squares);
    const QueryScalars asked{query_variance_,
                             formula_ == Posterior::id ? *staging_.query_square : 0, 0};
    IsotropicFormulas::with(formula_, [&](auto formula) {
      const Key key =
          decltype(formula)::key({squares.distance, squares.item}, {variance, item.log_weight},
                                 asked, static_cast<double>(query.size));
      staging_.scores[row] = static_cast<T>(key.high);
    });
    if (staging_.first_invalid_row == nullptr) return;
    if (!centres_are_finite || !is_valid_spread(items.form, item.spread) ||
        !is_valid_log_weight(item.log_weight)) {
      backend::atomic_min(*staging_.first_invalid_row, row);
    }
  }

 private:
  /// Redoes squares that overflowed T. False if the cause was a centre that is not finite.
  ISOKERN_INLINE bool sum_in_double(std::int64_t row, double factor, Squares& squares) const {
    squares.distance = 0;
    squares.item = 0;
    ISOKERN_NO_UNROLL
    for (std::int64_t k = 0; k < query.size; ++k) {
      if (!backend::is_finite(items.centres(row, k)) || !backend::is_finite(query[k])) return false;
      const double mean = items.centres(row, k) * factor;
      const double difference = mean - query[k] * query_factor_;
      squares.distance += difference * difference;
      squares.item += mean * mean;
    }
    return true;
  }

  double query_variance_;
  double query_factor_;
  double inverse_query_factor_;
  FormulaId formula_;
  Staging<T> staging_;
};

}  // namespace isokern::detail::search
