// Drops the pairs that a matrix product proves cannot reach the threshold.
//
// With the origin o and y = query - o, the distance is |x - o|^2 + (|y|^2 + 2 o.y) - 2 x.y. In any
// order of summation the product x.y is within d roundings of |x| |y|, and each other term gets a
// margin that covers both its rounding here and that in ExactScores. So a pair that is dropped
// would have scored below the threshold. Anything that comes out as NaN is kept.
#pragma once

#include <cmath>
#include <cstdint>

#include "backends/kernel.hpp"
#include "core/src/search/formulas.hpp"
#include "core/src/search/index/search_state.hpp"

namespace isokern::detail::search {

template <class T>
inline constexpr T screen_margin = 256 * backend::epsilon<T>;

/// Sets what the screen needs of a query, from |y|^2 and o.y.
template <class T>
ISOKERN_INLINE void prepare_screen(QueryState<T>& query, double centred_square, double along_origin,
                                   double dimension) {
  const double length = std::sqrt(centred_square);
  const double offset = centred_square + 2 * along_origin;
  const double underflow = 4 * dimension * backend::least_normal<T> * (1 + length);
  const bool can_be_screened = length + std::sqrt(query.square) < screened_length<T>;
  query.offset =
      can_be_screened
          ? static_cast<T>(offset - screen_margin<T> * (std::fabs(offset) + centred_square) -
                           underflow)
          : backend::not_a_number<T>;
  constexpr double other_roundings = 8;
  const double roundings = (dimension + other_roundings) * backend::epsilon<T>;
  query.error = static_cast<T>(roundings * (1 + roundings) * length);
}

template <class Space, class T, bool IsPosterior>
struct Screen {
  using Team = backend::Team<Space>;
  static constexpr int registers = 80;
  static constexpr bool fuses = true;
  static constexpr int lanes = backend::pack_lanes<Space, T>;
  static constexpr int at_once = backend::Tuning<Space>::Search::screen_reads;
  static constexpr int rows_each = backend::Tuning<Space>::Search::screened_rows;
  static constexpr T margin = screen_margin<T>;
  static constexpr T log_margin = 0x1p-15;
  using Pack = backend::Pack<T, lanes>;

  struct Item {
    T variance;
    T log_weight;
    T length;
    T centred_square;
  };

  /// One query a lane.
  struct Lanes {
    Pack variance;
    Pack offset;
    Pack error;
    Pack square;
    /// The threshold, less what every item loses to the constant term.
    Pack threshold;
  };

  ItemArrays<T> items;
  QueryGroup<T> queries;
  ItemRange range;
  /// A row for each position.
  Matrix<T> products;

  ISOKERN_INLINE int packs() const { return static_cast<int>(products.columns / lanes); }
  ISOKERN_INLINE int across() const { return backend::min(packs(), int{Team::size}); }
  ISOKERN_INLINE int team_rows() const { return Team::size / across() * rows_each; }

  ISOKERN_INLINE static T raised(T value) { return value * (value < 0 ? 1 - margin : 1 + margin); }

  ISOKERN_INLINE Lanes lanes_from(int first) const {
    const auto constant = static_cast<T>(static_cast<double>(items.dimension) / 2 *
                                         (constant_of(queries.score) * (1 - margin) - log_margin));
    Lanes asked;
    ISOKERN_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      const QueryState<T>& query = queries.states[backend::min(first + lane, queries.count - 1)];
      asked.variance[lane] = query.variance;
      asked.offset[lane] = query.offset;
      asked.error[lane] = query.error;
      asked.square[lane] = static_cast<T>(query.square);
      asked.threshold[lane] = first + lane < queries.count
                                  ? constant - raised(-query.threshold.score)
                                  : backend::infinity<T>;
    }
    return asked;
  }

  ISOKERN_INLINE static bool is_dropped(const Item& item, const Lanes& asked, int lane, T product,
                                        T half_dimension) {
    T exponent = item.centred_square + asked.offset[lane];
    backend::add_product(exponent, T{-2}, product);
    backend::add_product(exponent, -asked.error[lane], item.length);
    const T s = item.variance + asked.variance[lane];
    T divisor = s;
    if (IsPosterior) {
      exponent -= (1 + margin) * (item.variance * asked.square[lane] +
                                  asked.variance[lane] * item.length * item.length);
      divisor = backend::fused_multiply_add(-item.variance, asked.variance[lane], s);
    }
    const T logarithm = backend::rough_log(divisor);
    T room = item.log_weight - asked.threshold[lane];
    backend::add_product(room, -half_dimension,
                         backend::fused_multiply_add(-log_margin, std::fabs(logarithm), logarithm));
    const bool falls_short = exponent > 2 * divisor * room;
    // A t that has cancelled this far is too rough to judge by, unless it is plainly negative.
    constexpr T cancelled = T{1} / 64;
    if (IsPosterior) return (falls_short & (divisor > cancelled * s)) | (divisor < -cancelled * s);
    return falls_short;
  }

  ISOKERN_INLINE void screen_row(std::int64_t position, int first, const Lanes& asked, Item item,
                                 const Pack& product) const {
    const T half_dimension = static_cast<T>(items.dimension) / 2;
    item.centred_square *= 1 - margin;
    item.log_weight = raised(item.log_weight);
    backend::Pack<backend::BitsOf<T>, lanes> is_kept;
    ISOKERN_SIMD
    for (int lane = 0; lane < lanes; ++lane)
      is_kept[lane] = is_dropped(item, asked, lane, product[lane], half_dimension) ? 0 : 1;
    if (!backend::any_lane(is_kept) || position >= range.count || !range.wants(position)) return;
    ISOKERN_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      if (is_kept[lane] != 0 && first + lane < queries.count)
        queries.propose(first + lane, 0, position);
    }
  }

  ISOKERN_INLINE void operator()(const Team& team) const {
    const std::int64_t down = Team::size / across();
    const std::int64_t top = team.index() * team_rows() + team.rank() / across();
    for (int first = team.rank() % across() * lanes; first < queries.count;
         first += across() * lanes) {
      const Lanes asked = lanes_from(first);
      const std::int64_t end = backend::min(top + rows_each * down, range.count);
      ISOKERN_NO_UNROLL
      for (std::int64_t position = top; position < end; position += at_once * down) {
        Pack read[at_once];
        Item item[at_once];
        ISOKERN_UNROLL
        for (int i = 0; i < at_once; ++i) {
          const std::int64_t row = backend::min(position + i * down, range.count - 1);
          const std::int64_t id = range.id(row);
          read[i] = backend::load_wide<lanes>(products.data + row * products.row_stride + first);
          item[i] = {items.variances[id], items.log_weights[id], items.lengths[id],
                     items.centred_squares[id]};
        }
        ISOKERN_UNROLL
        for (int i = 0; i < at_once; ++i)
          screen_row(position + i * down, first, asked, item[i], read[i]);
      }
    }
  }
};

}  // namespace isokern::detail::search
