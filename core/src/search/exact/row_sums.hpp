// Sums a formula's summand over the dimensions, in double, and in one order on every backend:
// dimension k goes to partial sum k mod 32, and those are joined in pairs of neighbours.
#pragma once

#include "core/src/search/store/arrays.hpp"

namespace isokern::detail::search {

struct Add {
  template <class T>
  ISOKERN_INLINE T operator()(T a, T b) const {
    return a + b;
  }
};

/// Joins neighbouring lanes until so many are left.
template <int Left, class T, int Lanes, class Join>
ISOKERN_INLINE backend::Pack<T, Left> pair_up(const backend::Pack<T, Lanes>& pack,
                                              [[maybe_unused]] const Join& join) {
  if constexpr (Lanes == Left) {
    return pack;
  } else {
    backend::Pack<T, Lanes / 2> pairs;
    ISOKERN_SIMD
    for (int lane = 0; lane < Lanes / 2; ++lane)
      pairs[lane] = join(pack[2 * lane], pack[2 * lane + 1]);
    return pair_up<Left>(pairs, join);
  }
}

/// Joins the partial sums that `Threads` neighbours hold, and gives each the result.
template <int Threads, class Team, class T, int Lanes, class Join>
ISOKERN_INLINE T join_partials([[maybe_unused]] const Team& team,
                               const backend::Pack<T, Lanes>& own, const Join& join) {
  T total = pair_up<1>(own, join)[0];
  if constexpr (Threads > 1) {
    ISOKERN_UNROLL
    for (int distance = 1; distance < Threads; distance *= 2)
      total = join(total, team.from_partner(total, distance));
  }
  return total;
}

template <int Threads, class Team, class T, int Lanes>
ISOKERN_INLINE T add_partials(const Team& team, const backend::Pack<T, Lanes>& own) {
  return join_partials<Threads>(team, own, Add());
}

/// The sum of term(k) for k below `count`. A warp of `Width` threads must call.
template <int Width, class Team, class Term>
ISOKERN_INLINE double sum_in_order(const Team& team, int rank, std::int64_t count,
                                   const Term& term) {
  constexpr int threads = Width < dimension_step ? Width : dimension_step;
  constexpr int lanes = dimension_step / threads;
  backend::Pack<double, lanes> partials{};
  for (std::int64_t first = rank % threads * lanes; first < count; first += dimension_step) {
    for (int lane = 0; lane < lanes && first + lane < count; ++lane)
      partials[lane] += term(first + lane);
  }
  return add_partials<threads>(team, partials);
}

/// A row's sums, with the logarithm of a product still to take.
struct RowTotals {
  double first;
  double second;
  int exponent;

  template <class Summand>
  ISOKERN_INLINE Sums sums() const {
    return {first, Summand::divides ? backend::log(second) + backend::log_two * exponent : second};
  }
};

template <class Space, class Summand, class T>
class RowSums {
 public:
  static constexpr int threads = std::min(8, backend::Tuning<Space>::warp_size);

  Rows<T> items;
  Rows<double> queries;

  /// The whole warp must call. Threads whose row is no_item read nothing.
  ISOKERN_INLINE RowTotals operator()(const backend::Team<Space>& team, Row row, int query) const {
    Partials sums;
    const int end = row == no_item ? 0 : items.dimension;
    ISOKERN_NO_UNROLL
    for (int k = team.rank() % threads * lanes; k < end; k += at_once * dimension_step) {
      if (k + (at_once - 1) * dimension_step + lanes <= end) {
        add_steps<true>(sums, row, query, k);
      } else {
        add_steps<false>(sums, row, query, k);
      }
    }
    RowTotals totals{add_partials<threads>(team, sums.first), 0, 0};
    if constexpr (Summand::divides) {
      totals.second =
          join_partials<threads>(team, sums.second, [](double a, double b) { return a * b; });
      totals.exponent = add_partials<threads>(team, sums.exponent);
    } else if constexpr (Summand::count == 2) {
      totals.second = add_partials<threads>(team, sums.second);
    }
    return totals;
  }

 private:
  static constexpr int lanes = dimension_step / threads;
  /// Steps whose quotients share a division. A double holds any product of four floats.
  static constexpr int shared_steps = Summand::divides && sizeof(T) == sizeof(float) ? 4 : 1;
  /// Steps whose reads are in flight together.
  static constexpr int at_once = std::max<int>(shared_steps, 64 / (lanes * sizeof(T)));
  using Pack = backend::Pack<T, lanes>;
  using Doubles = backend::Pack<double, lanes>;

  /// Where the summand divides, `second` and `exponent` are the product of the factors.
  struct Partials {
    Doubles first{};
    Doubles second = backend::broadcast<lanes>(Summand::divides ? 1.0 : 0.0);
    backend::Pack<int, lanes> exponent{};
  };

  struct Quotients {
    Doubles numerator;
    Doubles divisor;
    Doubles factor;

    ISOKERN_INLINE void add(int lane, const Quotient& next, bool is_first) {
      numerator[lane] = is_first ? next.numerator
                                 : backend::fused_multiply_add(numerator[lane], next.divisor,
                                                               next.numerator * divisor[lane]);
      divisor[lane] = is_first ? next.divisor : divisor[lane] * next.divisor;
      factor[lane] = is_first ? next.factor : factor[lane] * next.factor;
    }

    ISOKERN_INLINE void add_to(Partials& sums) const {
      using Binade = backend::Binade<double>;
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) {
        const bool is_subnormal = shared_steps == 1 && factor[lane] < backend::least_normal<double>;
        const double normal = is_subnormal ? factor[lane] * 0x1p64 : factor[lane];
        const double product = sums.second[lane] * Binade::mantissa(normal);
        sums.first[lane] += numerator[lane] / divisor[lane];
        sums.second[lane] = Binade::mantissa(product);
        sums.exponent[lane] +=
            Binade::exponent(normal) + Binade::exponent(product) - (is_subnormal ? 64 : 0);
      }
    }
  };

  template <bool IsWhole>
  ISOKERN_INLINE Pack read(const Matrix<T>& from, Row row, int k) const {
    const T* const start = from.data + row * from.row_stride;
    const int left = items.dimension - k;
    if (IsWhole || left >= lanes) return backend::load_once<lanes>(start + k);
    return backend::load_some<lanes>(start, k, 1, left);
  }

  template <bool IsWhole>
  ISOKERN_INLINE void add_steps(Partials& sums, Row row, int query, int first) const {
    const auto has = [&](int k) { return IsWhole || k < items.dimension; };
    Pack means[at_once];
    Pack variances[at_once];
    ISOKERN_FLATTEN
    for (int step = 0; step < at_once; ++step) {
      const int k = first + step * dimension_step;
      if (!has(k)) break;
      means[step] = read<IsWhole>(items.means, row, k);
      variances[step] = !Summand::is_diagonal ? Pack{}
                        : items.variances.columns == 1
                            ? backend::broadcast<lanes>(items.variance(row))
                            : read<IsWhole>(items.variances, row, k);
    }
    [[maybe_unused]] Quotients quotients;
    ISOKERN_FLATTEN
    for (int step = 0; step < at_once; ++step) {
      const int k = first + step * dimension_step;
      if (!has(k)) break;
      const std::int64_t at = query * queries.means.row_stride + k;
      const Doubles query_means = backend::load_wide<lanes>(queries.means.data + at);
      const Doubles query_variances =
          Summand::is_diagonal ? backend::load_wide<lanes>(queries.variances.data + at) : Doubles{};
      const auto add_lane = [&](int lane) {
        // Past the row's end both sides are all zeros.
        const T variance = variances[step][lane];
        const Coordinate item{means[step][lane], has(k + lane) ? variance : T{}};
        const Coordinate asked{query_means[lane], query_variances[lane]};
        if constexpr (Summand::divides) {
          const Quotient next = Summand::quotient(item, asked);
          quotients.add(
              lane,
              {next.numerator, has(k + lane) ? next.divisor : 1, has(k + lane) ? next.factor : 1},
              step % shared_steps == 0);
        } else {
          Summand::add(sums.first[lane], sums.second[lane], item, asked);
        }
      };
      ISOKERN_SIMD
      for (int lane = 0; lane < lanes; ++lane) add_lane(lane);
      if constexpr (Summand::divides) {
        if ((step + 1) % shared_steps == 0 || !has(k + dimension_step)) quotients.add_to(sums);
      }
    }
  }
};

}  // namespace isokern::detail::search
