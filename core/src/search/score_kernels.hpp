// Scores all items in one pass, for either dense layout. Squares are summed in T over a short chunk
// of columns and in double across chunks, so the error does not grow with the dimension.
#pragma once

#include <cstdint>

#include "backends/pack.hpp"
#include "core/src/primitives/ordered_reduce.hpp"
#include "core/src/search/formulas.hpp"

namespace isokern::detail {

/// Turns an item's centre into the query's units. For sharp Gaussians the two nearly cancel, so the
/// factor has twice the precision of T, and means are never rounded on their own.
template <class T>
struct Ratio {
  T high;
  T low;

  ISOKERN_INLINE T difference(T item, T query) const {
    return low * item + backend::fused_multiply_add(high, item, -query);
  }
};

template <class T>
class Scorer {
 public:
  /// What an item has besides its centre.
  struct Scalars {
    T spread;
    T log_weight;
  };

  Scorer(const Items<T>& all, const Query<T>& asked, Score score, T* scores)
      : items(all), query(asked.centre), query_variance_(variance_of(asked.form, asked.spread)),
        query_factor_(mean_factor(asked.form, query_variance_)), inverse_query_factor_(1 / query_factor_), score_(score), scores_(scores) {}

  Items<T> items;
  Vector<const T> query;

  ISOKERN_INLINE std::int64_t size() const { return items.centres.rows; }

  /// A row past the end stands for the last one.
  ISOKERN_INLINE Scalars scalars(std::int64_t row) const {
    row = backend::min(row, size() - 1);
    return {items.spreads[row], items.log_weights.data != nullptr ? items.log_weights[row] : 0};
  }

  ISOKERN_INLINE Ratio<T> ratio(const Scalars& item) const {
    const double exact = mean_factor(items.form, variance_of(items.form, item.spread)) * inverse_query_factor_;
    const auto high = static_cast<T>(exact);
    return {high, static_cast<T>(exact - high)};
  }

  /// The query's own square, summed by `Width` threads.
  template <int Width>
  ISOKERN_INLINE double query_square(int rank) const {
    if (score_ != Score::posterior) return 0;
    double sum = 0;
    for (std::int64_t k = rank; k < query.size; k += Width) {
      const double mean = query[k] * query_factor_;
      sum += mean * mean;
    }
    return backend::gang_sum<Width>(sum);
  }

  /// Takes the squares of centres, before any factor. False if a parameter is not valid.
  ISOKERN_INLINE bool finish(std::int64_t row, const Scalars& item, Squares squares) const {
    const double variance = variance_of(items.form, item.spread);
    const double factor = mean_factor(items.form, variance);
    squares.distance *= query_factor_ * query_factor_;
    squares.item *= factor * factor;
    const bool centres_are_finite = backend::is_finite(squares.distance + squares.item) || sum_again(row, factor, squares);
    scores_[row] = static_cast<T>(item.log_weight + unweighted_score(score_, squares, variance, query_variance_, static_cast<double>(query.size)));
    return centres_are_finite && is_valid_variance(variance) && is_valid_log_weight(item.log_weight);
  }

 private:
  /// Tells squares that only overflowed T from a centre that is not finite.
  ISOKERN_INLINE bool sum_again(std::int64_t row, double factor, Squares& squares) const {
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
  Score score_;
  T* scores_;
};

/// Running squares, one pair a lane.
template <class T, int Lanes>
struct LaneSquares {
  backend::Pack<T, Lanes> distance{};
  backend::Pack<T, Lanes> item{};

  ISOKERN_INLINE void add(int lane, const Ratio<T>& ratio, T centre, T query) {
    const T difference = ratio.difference(centre, query);
    distance[lane] += difference * difference;
    item[lane] += centre * centre;
  }
};

/// For items that lie along rows. Each thread owns a row, and its neighbours help to read it.
template <class Space, class T>
struct ScoreRows {
  using Result = First;
  static constexpr int resident_teams = 3;
  static constexpr int gang = backend::Traits<Space>::gang_size;
  static constexpr int helpers = backend::Traits<Space>::row_gang_size;
  /// Rows that a gang reads side by side. They are neighbours, which memory likes best.
  static constexpr int abreast = gang / helpers;
  static constexpr int rows_at_once = helpers > 1 ? 2 : 1;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int pack_step = helpers * lanes;
  static constexpr int chunk_bytes = 1024;
  static constexpr int chunk_columns = chunk_bytes / sizeof(T);
  static constexpr int chunk_packs = chunk_columns / pack_step;
  using Pack = backend::Pack<T, lanes>;

  Scorer<T> scorer;
  bool is_wide;

  /// One of this thread's packs of a row or of the query, counted from column `first`.
  template <bool IsWhole>
  ISOKERN_INLINE Pack load(const Vector<const T>& row, std::int64_t first, int pack, bool is_reused) const {
    const std::int64_t k = first + pack * pack_step;
    if constexpr (IsWhole) {
      return is_reused ? backend::load_wide<lanes>(row.data + k) : backend::load_once<lanes>(row.data + k);
    } else {
      return backend::load_run<lanes>(row.data, k * row.stride, row.stride, row.size - k, is_wide);
    }
  }

  /// Adds one chunk of columns to the squares of each helper's own row.
  template <bool IsWhole>
  ISOKERN_INLINE void add_chunk(std::int64_t own_row, const Ratio<T>& own_ratio, int rank, std::int64_t chunk, Squares& own) const {
    const Matrix<const T>& centres = scorer.items.centres;
    const std::int64_t first = chunk + rank * lanes;
    ISOKERN_NO_UNROLL
    for (int owner = 0; owner < helpers; owner += rows_at_once) {
      LaneSquares<T, lanes> sums[rows_at_once];
      Ratio<T> ratios[rows_at_once];
      Vector<const T> rows[rows_at_once];
      for (int i = 0; i < rows_at_once; ++i) {
        const std::int64_t row = backend::min(own_row + (owner + i - rank) * abreast, scorer.size() - 1);
        rows[i] = {&centres(row, 0), centres.columns, centres.column_stride};
        ratios[i] = {backend::gang_read<helpers>(own_ratio.high, owner + i), backend::gang_read<helpers>(own_ratio.low, owner + i)};
      }
      ISOKERN_UNROLL
      for (int pack = 0; pack < chunk_packs; ++pack) {
        if (gang == 1 && !IsWhole && first + pack * pack_step >= centres.columns) break;
        const Pack query = load<IsWhole>(scorer.query, first, pack, true);
        for (int i = 0; i < rows_at_once; ++i) {
          const Pack centre = load<IsWhole>(rows[i], first, pack, false);
          ISOKERN_SIMD
          for (int lane = 0; lane < lanes; ++lane) sums[i].add(lane, ratios[i], centre[lane], query[lane]);
        }
      }
      for (int i = 0; i < rows_at_once; ++i) {
        const T distance = backend::gang_sum<helpers>(backend::lane_sum(sums[i].distance));
        const T item = backend::gang_sum<helpers>(backend::lane_sum(sums[i].item));
        own.distance += owner + i == rank ? distance : T{0};
        own.item += owner + i == rank ? item : T{0};
      }
    }
  }

  /// There are items for whole gangs, some past the last row.
  ISOKERN_INLINE First operator()(backend::Share share) const {
    const auto in_gang = static_cast<int>(share.first % gang);
    const int rank = in_gang % helpers;
    const double query_square = scorer.template query_square<helpers>(rank);
    First invalid;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      const std::int64_t row = item - in_gang + rank * abreast + in_gang / helpers;
      const auto scalars = scorer.scalars(row);
      const Ratio<T> ratio = scorer.ratio(scalars);
      Squares squares{0, 0, query_square};
      for (std::int64_t chunk = 0; chunk < scorer.query.size; chunk += chunk_columns) {
        if (is_wide && chunk + chunk_columns <= scorer.query.size) {
          add_chunk<true>(row, ratio, rank, chunk, squares);
        } else {
          add_chunk<false>(row, ratio, rank, chunk, squares);
        }
      }
      if (row < scorer.size() && !scorer.finish(row, scalars, squares)) invalid.note(row);
    }
    return invalid;
  }
};

/// For items that lie down columns. Each lane of a thread owns a row.
template <class Space, class T>
struct ScoreColumns {
  using Result = First;
  static constexpr int resident_teams = 2;
  static constexpr int columns_per_step = 8;
  static constexpr int chunk_columns = 32;
  static constexpr int lanes = backend::pack_lanes<Space, T> * backend::Traits<Space>::packs_per_step / columns_per_step;

  Scorer<T> scorer;
  bool is_wide;

  ISOKERN_INLINE static void add(LaneSquares<T, lanes>& sums, const Ratio<T> (&ratios)[lanes],
                                 const backend::Pack<T, lanes>& centres, T query) {
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) sums.add(lane, ratios[lane], centres[lane], query);
  }

  ISOKERN_INLINE LaneSquares<T, lanes> chunk_of_rows(std::int64_t row, std::int64_t first, const Ratio<T> (&ratios)[lanes]) const {
    const Matrix<const T>& centres = scorer.items.centres;
    const std::int64_t last = backend::min(first + chunk_columns, centres.columns);
    const std::int64_t left = centres.rows - row;
    LaneSquares<T, lanes> sums;
    std::int64_t k = first;
    ISOKERN_NO_UNROLL
    for (; is_wide && left >= lanes && k + columns_per_step <= last; k += columns_per_step) {
      backend::Pack<T, lanes> packs[columns_per_step];
      ISOKERN_UNROLL
      for (int i = 0; i < columns_per_step; ++i) packs[i] = backend::load_once<lanes>(&centres(row, k + i));
      ISOKERN_UNROLL
      for (int i = 0; i < columns_per_step; ++i) add(sums, ratios, packs[i], scorer.query[k + i]);
    }
    ISOKERN_UNROLL_SOME
    for (; k < last; ++k) {
      add(sums, ratios, backend::load_run<lanes>(centres.data, centres.offset(row, k), centres.row_stride, left, is_wide), scorer.query[k]);
    }
    return sums;
  }

  ISOKERN_INLINE First operator()(backend::Share share) const {
    const double query_square = scorer.template query_square<1>(0);
    First invalid;
    for (std::int64_t item = share.first; item < share.last; item += share.step) {
      const std::int64_t row = item * lanes;
      typename Scorer<T>::Scalars scalars[lanes];
      Ratio<T> ratios[lanes];
      ISOKERN_UNROLL
      for (int lane = 0; lane < lanes; ++lane) scalars[lane] = scorer.scalars(row + lane);
      ISOKERN_UNROLL
      for (int lane = 0; lane < lanes; ++lane) ratios[lane] = scorer.ratio(scalars[lane]);
      LaneSquares<double, lanes> totals;
      for (std::int64_t first = 0; first < scorer.query.size; first += chunk_columns) {
        const LaneSquares<T, lanes> sums = chunk_of_rows(row, first, ratios);
        totals.distance += sums.distance;
        totals.item += sums.item;
      }
      ISOKERN_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        const Squares squares{totals.distance[lane], totals.item[lane], query_square};
        if (row + lane < scorer.size() && !scorer.finish(row + lane, scalars[lane], squares)) invalid.note(row + lane);
      }
    }
    return invalid;
  }
};

}  // namespace isokern::detail
