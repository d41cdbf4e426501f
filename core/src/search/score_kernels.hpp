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
  static constexpr int helpers = backend::Traits<Space>::row_gang_size;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int pack_step = helpers * lanes;
  static constexpr int chunk_bytes = 1024;
  static constexpr int chunk_columns = chunk_bytes / sizeof(T);

  Scorer<T> scorer;
  bool is_wide;

  ISOKERN_INLINE static void add(LaneSquares<T, lanes>& sums, const Ratio<T>& ratio,
                                 const backend::Pack<T, lanes>& centre, const backend::Pack<T, lanes>& query) {
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane) sums.add(lane, ratio, centre[lane], query[lane]);
  }

  /// This thread's part of a row's squares.
  ISOKERN_INLINE Squares part_of_row(std::int64_t row, const Ratio<T>& ratio, int rank) const {
    const Matrix<const T>& centres = scorer.items.centres;
    const Vector<const T>& query = scorer.query;
    Squares squares;
    for (std::int64_t chunk = 0; chunk < query.size; chunk += chunk_columns) {
      const std::int64_t first = chunk + std::int64_t{rank} * lanes;
      LaneSquares<T, lanes> sums;
      if (is_wide && chunk + chunk_columns <= query.size) {
        const T* centre = centres.data + row * centres.row_stride + first;
        backend::Pack<T, lanes> packs[chunk_columns / pack_step];
        ISOKERN_UNROLL
        for (int k = 0; k < chunk_columns; k += pack_step) packs[k / pack_step] = backend::load_once<lanes>(centre + k);
        
        ISOKERN_UNROLL
        for (int k = 0; k < chunk_columns; k += pack_step) {
          add(sums, ratio, packs[k / pack_step], backend::load_wide<lanes>(query.data + first + k));
        }
      } else {
        const std::int64_t last = backend::min(query.size, chunk + chunk_columns);
        ISOKERN_UNROLL_SOME
        for (auto k = first; k < last; k += pack_step) {
          const std::int64_t left = query.size - k;
          add(sums, ratio, backend::load_run<lanes>(centres.data, centres.offset(row, k), centres.column_stride, left, is_wide),
              backend::load_run<lanes>(query.data, k * query.stride, query.stride, left, is_wide));
        }
      }
      squares.distance += backend::lane_sum(sums.distance);
      squares.item += backend::lane_sum(sums.item);
    }
    return squares;
  }

  /// There are items for whole gangs, some past the last row.
  ISOKERN_INLINE First operator()(backend::Share share) const {
    const auto rank = static_cast<int>(share.first % helpers);
    Squares own{0, 0, scorer.template query_square<helpers>(rank)};
    First invalid;
    for (std::int64_t row = share.first; row < share.last; row += share.step) {
      const auto scalars = scorer.scalars(row);
      const Ratio<T> own_ratio = scorer.ratio(scalars);
      ISOKERN_NO_UNROLL
      for (int owner = 0; owner < helpers; ++owner) {
        const Ratio<T> ratio{backend::gang_read<helpers>(own_ratio.high, owner), backend::gang_read<helpers>(own_ratio.low, owner)};
        const Squares part = part_of_row(backend::min(row - rank + owner, scorer.size() - 1), ratio, rank);
        const double distance = backend::gang_sum<helpers>(part.distance);
        const double item = backend::gang_sum<helpers>(part.item);
        if (owner == rank) own = {distance, item, own.query};
      }
      if (row < scorer.size() && !scorer.finish(row, scalars, own)) invalid.note(row);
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
