// Gaussians on the host, and the ways to hand them to an index and to the oracle. A VectorIndex
// takes just their means.
#pragma once

#include <cmath>
#include <vector>

#include "isokern/gaussian_index.hpp"
#include "isokern/vector_index.hpp"
#include "tests/reference/search.hpp"
#include "tests/support/placed.hpp"

namespace test {

using isokern::Metric;
using isokern::Score;
using reference::Grid;

inline constexpr Score all_scores[] = {Score::overlap,     Score::codec, Score::posterior,
                                       Score::wasserstein, Score::kl,    Score::reverse_kl};
inline constexpr Score diagonal_scores[] = {Score::overlap, Score::codec, Score::wasserstein,
                                            Score::kl, Score::reverse_kl};
inline constexpr Metric all_metrics[] = {Metric::inner_product, Metric::cosine, Metric::l2};

/// Means and variances, or b and a. There is a spread for each row, or for each element.
struct Given {
  bool is_natural;
  Grid centres;
  std::vector<double> spreads;
  std::vector<double> log_weights{};
  Extents ids{};

  bool is_diagonal() const { return static_cast<int64_t>(spreads.size()) > centres.rows; }

  Given rows(int64_t first, int64_t count) const {
    const auto part = [&](const auto& all) {
      const auto each = static_cast<int64_t>(all.size()) / std::max<int64_t>(centres.rows, 1);
      return std::vector(all.begin() + first * each, all.begin() + (first + count) * each);
    };
    Given some{is_natural, Grid(count, centres.columns), part(spreads), part(log_weights),
               part(ids)};
    some.centres.values = part(centres.values);
    return some;
  }

  reference::Gaussian operator[](int64_t row) const {
    const Given own = rows(row, 1);
    reference::Gaussian gaussian{own.centres.values, 0, log_weights.empty() ? 0 : log_weights[row]};
    for (const double spread : own.spreads)
      gaussian.diagonal.push_back(is_natural ? -1 / (2 * spread) : spread);
    for (int64_t k = 0; is_natural && k < centres.columns; ++k)
      gaussian.mean[k] *= gaussian.diagonal[is_diagonal() ? k : 0];
    gaussian.variance = gaussian.diagonal[0];
    if (!is_diagonal()) gaussian.diagonal.clear();
    return gaussian;
  }

  template <class T>
  isokern::HostGaussians<T> on_host() const {
    return {{centres.values.begin(), centres.values.end()},
            {spreads.begin(), spreads.end()},
            {log_weights.begin(), log_weights.end()},
            is_diagonal() ? isokern::Variances::diagonal : isokern::Variances::isotropic,
            is_natural ? isokern::Form::natural : isokern::Form::moments,
            ids};
  }

  /// Calls use(what isokern::gaussians returns), without the log weights.
  template <class T, class Space = ExecutionSpace, class Use>
  void on_device(const Placement& placement, const Use& use) const {
    const Placed<T, Space> placed_centres(centres, placement);
    const std::vector<T> values(spreads.begin(), spreads.end());
    const auto use_with = [&](const auto& view) {
      use(is_natural ? isokern::natural_gaussians(view, placed_centres.matrix())
                     : isokern::gaussians(placed_centres.matrix(), view));
      Space().fence();
    };
    if (is_diagonal()) {
      use_with(
          Placed<T, Space>(values, Extents{centres.rows, centres.columns}, placement).matrix());
    } else {
      use_with(Placed<T, Space>(values, placement).vector());
    }
  }
};

/// Means lie around `offset`, a few standard deviations apart. All values are floats.
inline Given random_gaussians(Random& random, bool is_natural, int64_t size, int64_t dimensions,
                              double variance, double offset = 0, bool is_diagonal = false) {
  const int64_t each = is_diagonal ? dimensions : 1;
  Given given{is_natural,
              random.grid(size, dimensions, offset - 3 * std::sqrt(variance),
                          offset + 3 * std::sqrt(variance)),
              random.grid(size, each, variance / 4, variance).values};
  if (!is_natural) return given;
  for (double& spread : given.spreads) spread = static_cast<float>(-0.5 / spread);
  for (int64_t at = 0; at < size * dimensions; ++at) {
    given.centres.values[at] =
        static_cast<float>(-2 * given.spreads[at * each / dimensions] * given.centres.values[at]);
  }
  return given;
}

template <class T>
struct Hits {
  std::vector<T> scores;
  Extents ids;

  bool operator==(const Hits& other) const {
    return ids == other.ids && identical(scores, other.scores);
  }
};

/// An index here and below may be sharded.
template <class Index, class = void>
inline constexpr bool holds_vectors = false;
template <class Index>
inline constexpr bool holds_vectors<Index, std::void_t<decltype(&Index::metric)>> = true;

template <template <class, class> class Index, class T, class Space>
void add_from_host(Index<T, Space>& index, const Given& items) {
  if constexpr (holds_vectors<Index<T, Space>>) {
    index.add(isokern::HostVectors<T>{items.on_host<T>().centres, items.ids});
  } else {
    index.add(items.on_host<T>());
  }
}

template <template <class, class> class Index, class T, class Space>
void add_views(Index<T, Space>& index, const Given& items, const Placement& placement) {
  const Placed<T, Space> weights(std::vector<T>(items.log_weights.begin(), items.log_weights.end()),
                                 placement);
  const Placed<int64_t, Space> ids(items.ids, placement);
  const auto add = [&](const auto& rows) {
    items.ids.empty() ? index.add(rows) : index.add(rows, ids.vector());
  };
  items.on_device<T, Space>(placement, [&](const auto& given) {
    if constexpr (holds_vectors<Index<T, Space>>) {
      add(given.centres);
    } else {
      auto weighted = isokern::gaussians(given.centres, given.spreads, weights.vector());
      weighted.form = given.form;
      items.log_weights.empty() ? add(given) : add(weighted);
    }
  });
}

/// Calls use(queries, options) as this kind of index takes them.
template <template <class, class> class Index, class T, class Space, class Use>
void ask(const Index<T, Space>& /*index*/, const Given& queries,
         const isokern::SearchOptions<Space>& options, const Placement& placement, const Use& use) {
  queries.on_device<T, Space>(placement, [&](const auto& asked) {
    if constexpr (holds_vectors<Index<T, Space>>) {
      use(asked.centres, isokern::VectorSearchOptions<Space>{options.allowed, options.allowed_ids});
    } else {
      use(asked, options);
    }
  });
}

template <template <class, class> class Index, class T, class Space>
Hits<T> best_of(Index<T, Space>& index, const Given& queries, int64_t k,
                const isokern::SearchOptions<Space>& options = {},
                const Placement& placement = right) {
  const Grid spoiled(queries.centres.rows, k, 7);
  const Placed<T, Space> scores(spoiled, placement);
  const Placed<int64_t, Space> ids(spoiled, placement);
  ask(index, queries, options, placement, [&](const auto& asked, const auto& own_options) {
    index.search(asked, scores.matrix(), ids.matrix(), own_options);
  });
  return {scores.values(), ids.values()};
}

/// The offsets follow the ids.
template <template <class, class> class Index, class T, class Space>
Hits<T> all_beyond(Index<T, Space>& index, const Given& queries, double threshold,
                   const isokern::SearchOptions<Space>& options = {}) {
  isokern::Matches<T> matches;
  ask(index, queries, options, left, [&](const auto& asked, const auto& own_options) {
    matches = index.search_beyond(asked, static_cast<T>(threshold), own_options);
  });
  matches.ids.insert(matches.ids.end(), matches.offsets.begin(), matches.offsets.end());
  return {matches.scores, matches.ids};
}

}  // namespace test
