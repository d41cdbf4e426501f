// Screens for the overlap of diagonal Gaussians, by estimating  S = sum (m_q - m)^2 / s + ln s  in
// tiles that share what they read. Four dimensions are brought to one denominator, the product of
// their s, so they take one rough reciprocal and one rough logarithm.
//
// The bound. A query's variances lie within 2^+-30, or nothing is dropped for it. So no denominator
// underflows, and one that overflows makes the estimate infinite or NaN, which is kept. A group's
// terms are off by under 2^-19 of 1 plus their magnitude, and there are d/2 additions. Since s >
// v_q, the negative terms add up to at most N = sum |ln v_q| in magnitude, and all to at most S +
// 2N. So the estimate exceeds S by under  e (S + 2N + d),  with e = (d/2 + 64) 2^-23.
#include <algorithm>

#include "core/src/search/screen/screens.hpp"

namespace isokern::detail::search {
namespace {

ISOKERN_INLINE double estimate_error(int dimension) { return (dimension / 2.0 + 64) * 0x1p-23; }

struct PrepareEstimates {
  QueryGroup group;

  ISOKERN_INLINE void operator()(std::int64_t query) const {
    const int dimension = group.rows.dimension;
    double magnitude = dimension;
    for (int k = 0; k < dimension; ++k) {
      const double variance = group.rows.variances(query, k);
      magnitude += variance > 0x1p-30 && variance < 0x1p30
                       ? std::fabs(backend::rough_log2(static_cast<float>(variance)))
                       : backend::not_a_number<double>;
    }
    QueryState& state = group.states[query];
    Formulas::with(group.formula, [&](auto formula) {
      if constexpr (!has_features<decltype(formula)>)
        state.constant = decltype(formula)::key({}, {}, {}, dimension).high;
    });
    state.slack = estimate_error(dimension) * magnitude;
    group.terms[query].threshold = state.level();
  }
};

template <class Space, class T>
struct EstimateOverlaps {
  using Team = backend::Team<Space>;
  static constexpr int registers = 128;
  static constexpr bool fuses = true;
  static constexpr int threads_down = std::min(16, int{Team::size});
  static constexpr int own_rows = tile_rows / threads_down;
  static constexpr int own_queries = backend::Tuning<Space>::Search::estimated_queries;
  static constexpr int team_queries = Team::size / threads_down * own_queries;
  /// Dimensions that share a denominator, and that are in scratch memory together.
  static constexpr int group = 4;
  static constexpr int chunk = 64 / sizeof(T);
  using Pack = backend::Pack<T, own_rows>;

  /// Four more to a line spread the writes over the banks of scratch memory.
  struct Scratch {
    alignas(16) T item_means[chunk][tile_rows + 4];
    alignas(16) T item_variances[chunk][tile_rows + 4];
    alignas(16) T query_means[team_queries][chunk];
    alignas(16) T query_variances[team_queries][chunk];
  };

  Rows<T> items;
  QueryGroup queries;
  ItemRange range;
  int sharing_teams;

  /// Past the last dimension, the means are 0 and s is 1.
  ISOKERN_INLINE void stage(const Team& team, Scratch& scratch, std::int64_t first_row,
                            int first_query, int first) const {
    struct Both {
      T mean;
      T variance;
    };
    backend::for_each_cell<tile_rows, chunk>(
        team, {0, tile_rows}, {0, chunk},
        [&](int i, int k) {
          const std::int64_t row = backend::min(first_row + i, range.size - 1);
          if (first + k >= items.dimension) return Both{0, 1};
          return Both{items.means.data[row * items.means.row_stride + first + k],
                      items.variance(row, first + k)};
        },
        [&](int i, int k, Both item) {
          scratch.item_means[k][i] = item.mean;
          scratch.item_variances[k][i] = item.variance;
        });
    backend::for_each_cell<team_queries, chunk>(
        team, backend::CellRange::within(queries.count, first_query, team_queries), {0, chunk},
        [&](int j, int k) {
          const std::int64_t at = (first_query + j) * queries.rows.means.row_stride + first + k;
          return Both{static_cast<T>(queries.rows.means.data[at]),
                      static_cast<T>(queries.rows.variances.data[at])};
        },
        [&](int j, int k, Both query) {
          scratch.query_means[j][k] = query.mean;
          scratch.query_variances[j][k] = query.variance;
        });
  }

  ISOKERN_INLINE static void add_group(Pack (&sums)[own_queries], const Scratch& scratch, int top,
                                       int left, int count, int first) {
    Pack means[group];
    Pack variances[group];
    ISOKERN_FLATTEN
    for (int k = 0; k < group; ++k) {
      means[k] = backend::load_wide<own_rows>(&scratch.item_means[first + k][top]);
      variances[k] = backend::load_wide<own_rows>(&scratch.item_variances[first + k][top]);
    }
    ISOKERN_UNROLL
    for (int j = 0; j < own_queries; ++j) {
      const int query = left + backend::min(j, count - 1);
      const auto query_means = backend::load_wide<group>(&scratch.query_means[query][first]);
      const auto query_variances =
          backend::load_wide<group>(&scratch.query_variances[query][first]);
      ISOKERN_SIMD
      for (int i = 0; i < own_rows; ++i) {
        T numerator = (means[0][i] - query_means[0]) * (means[0][i] - query_means[0]);
        T denominator = variances[0][i] + query_variances[0];
        ISOKERN_FLATTEN
        for (int k = 1; k < group; ++k) {
          const T gap = means[k][i] - query_means[k];
          const T s = variances[k][i] + query_variances[k];
          numerator = backend::fused_multiply_add(numerator, s, gap * gap * denominator);
          denominator *= s;
        }
        backend::add_product(sums[j][i], numerator, backend::rough_reciprocal(denominator));
        backend::add_product(sums[j][i], static_cast<T>(backend::log_two),
                             backend::rough_log2(denominator));
      }
    }
  }

  ISOKERN_INLINE void operator()(const Team& team, Scratch& scratch) const {
    const auto index = static_cast<unsigned>(team.index());
    const std::int64_t first_row = range.tile(index / sharing_teams) * tile_rows;
    const int first_query = index % sharing_teams * team_queries;
    const int top = team.rank() % threads_down * own_rows;
    const int left = team.rank() / threads_down * own_queries;
    const int count = backend::min(own_queries, queries.count - first_query - left);
    Pack sums[own_queries] = {};
    for (int first = 0; first < items.dimension; first += chunk) {
      stage(team, scratch, first_row, first_query, first);
      team.barrier();
      const int end = count > 0 ? backend::min(chunk, items.dimension - first) : 0;
      for (int k = 0; k < end; k += group) add_group(sums, scratch, top, left, count, k);
      team.barrier();
    }

    const auto per_sum = static_cast<T>((estimate_error(items.dimension) - 1) / 2);
    ISOKERN_UNROLL
    for (int i = 0; i < own_rows; ++i) {
      const std::int64_t row = first_row + top + i;
      if (!range.wants(row)) continue;
      const T weight = backend::max<T>(items.log_weight(row), -backend::largest<float> / 2);
      ISOKERN_UNROLL
      for (int j = 0; j < own_queries; ++j) {
        if (j >= count) break;
        const int query = first_query + left + j;
        const T bound = weight + static_cast<T>(margin) * std::fabs(weight) + per_sum * sums[j][i];
        const float known =
            backend::is_finite(sums[j][i]) ? static_cast<float>(bound) : backend::infinity<float>;
        if (!(known < queries.terms[query].threshold)) queries.propose(query, row, known);
      }
    }
  }
};

}  // namespace

template <class Space>
void prepare_estimates(const Space& exec, const QueryGroup& queries) {
  backend::for_each(exec, "isokern::search::prepare_estimates", queries.count,
                    PrepareEstimates{queries});
}

template <class Space, class T>
void screen_estimates(const Space& exec, const Rows<T>& items, const QueryGroup& queries,
                      const ItemRange& range) {
  using Kernel = EstimateOverlaps<Space, T>;
  const std::int64_t sharing_teams = backend::divide_up(queries.count, Kernel::team_queries);
  backend::for_each_team(exec, "isokern::search::screen_estimates", range.tiles * sharing_teams,
                         Kernel{items, queries, range, static_cast<int>(sharing_teams)});
}

#define ISOKERN_INSTANTIATE(Space, T) \
  template void screen_estimates(const Space&, const Rows<T>&, const QueryGroup&, const ItemRange&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_FOR_REALS)
#undef ISOKERN_INSTANTIATE
#define ISOKERN_INSTANTIATE(Space) template void prepare_estimates(const Space&, const QueryGroup&);
ISOKERN_FOR_EACH_SPACE(ISOKERN_INSTANTIATE)
#undef ISOKERN_INSTANTIATE

}  // namespace isokern::detail::search
