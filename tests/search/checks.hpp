// Builds indexes, and holds their answers against the oracle.
#pragma once

#include <algorithm>
#include <map>

#include "tests/search/given.hpp"
#include "tests/support/catch.hpp"

namespace test {

using isokern::GaussianIndex;
using isokern::Variances;
using isokern::VectorIndex;

/// Adds a third from Views and the rest from the host, so the index has to grow.
template <class Index>
Index filled(Index index, const Given& items, const Placement& placement) {
  const int64_t third = items.centres.rows / 3;
  add_views(index, items.rows(0, third), placement);
  add_from_host(index, items.rows(third, items.centres.rows - third));
  return index;
}

template <class T, class Space = ExecutionSpace>
GaussianIndex<T, Space> index_of(const Given& items, const Placement& placement = right,
                                 std::size_t limit = std::size_t{1} << 30) {
  const Variances variances = items.is_diagonal() ? Variances::diagonal : Variances::isotropic;
  return filled(GaussianIndex<T, Space>(Space(), items.centres.columns, {variances, limit}), items,
                placement);
}

template <class T, class Space = ExecutionSpace>
VectorIndex<T, Space> vectors_of(const Given& items, Metric metric,
                                 const Placement& placement = right) {
  return filled(VectorIndex<T, Space>(Space(), items.centres.columns, {metric}), items, placement);
}

/// One query's scores and its order of all items.
template <class T>
struct FullAnswer {
  const T* by_row;
  const T* sorted;
  const int64_t* ids;
};

/// Counts the scores that are not the oracle's, and the neighbours that are out of its order.
template <class T>
int64_t faults_in(const FullAnswer<T>& answer, const Given& items,
                  const std::vector<reference::Scored>& exact, T sign, double order_error) {
  const int64_t size = items.centres.rows;
  int64_t faults = 0;
  std::map<int64_t, int64_t> unlisted;
  for (int64_t row = 0; row < size; ++row) {
    const T score = sign * answer.by_row[row];
    const double error = by_type<T>(1e-5, 1e-12) * exact[row].largest_term;
    const bool is_near =
        score == static_cast<T>(exact[row].value) ||
        std::abs(score - exact[row].value) <= error + std::numeric_limits<T>::denorm_min();
    faults += is_near ? 0 : 1;
    if (score > -HUGE_VAL) unlisted[items.ids.empty() ? row : items.ids[row]] = row;
  }
  for (int64_t place = 0, last = -1; place < size; ++place) {
    const auto found = unlisted.find(answer.ids[place]);
    if (found == unlisted.end()) {
      faults +=
          unlisted.empty() && answer.ids[place] == -1 && sign * answer.sorted[place] == -HUGE_VAL
              ? 0
              : 1;
      continue;
    }
    const int64_t row = found->second;
    unlisted.erase(found);
    faults += answer.sorted[place] == answer.by_row[row] ? 0 : 1;
    if (last >= 0) {
      const double error =
          order_error * std::max(exact[last].largest_term, exact[row].largest_term);
      const bool are_twins = exact[last].value == exact[row].value && items[last] == items[row];
      faults += exact[row].value > exact[last].value + error ||
                        sign * answer.sorted[place] > sign * answer.sorted[place - 1] ||
                        (are_twins && answer.ids[place] < answer.ids[place - 1])
                    ? 1
                    : 0;
    }
    last = row;
  }
  return faults;
}

template <template <class, class> class Index, class T>
reference::Formula formula_of(const Index<T, ExecutionSpace>& index, Score score) {
  using reference::Formula;
  if constexpr (holds_vectors<Index<T, ExecutionSpace>>) {
    return static_cast<Formula>(static_cast<int>(Formula::product) +
                                static_cast<int>(index.metric()));
  } else {
    return static_cast<Formula>(score);
  }
}

/// Each query's order of all items, which no screen takes part in.
template <class T>
struct FullOrder {
  Hits<T> hits;
  int64_t size;
  reference::Formula formula;

  T sign() const { return formula == reference::Formula::l2 ? -1 : 1; }

  Hits<T> head(int64_t queries, int64_t k) const {
    Hits<T> best;
    for (int64_t query = 0; query < queries; ++query) {
      for (int64_t place = 0; place < k; ++place) {
        best.ids.push_back(place < size ? hits.ids[query * size + place] : -1);
        best.scores.push_back(place < size ? hits.scores[query * size + place]
                                           : -sign() * std::numeric_limits<T>::infinity());
      }
    }
    return best;
  }
};

/// The full order must suit the oracle. `allowed` has a flag for each row.
template <template <class, class> class Index, class T>
FullOrder<T> check_order(Index<T, ExecutionSpace>& index, const Given& items, const Given& queries,
                         const isokern::SearchOptions<>& options,
                         const std::vector<std::uint8_t>& allowed = {}) {
  const reference::Formula formula = formula_of(index, options.score);
  const int64_t size = items.centres.rows;
  const int64_t count = queries.centres.rows;
  CAPTURE(size, items.centres.columns, count, formula, items.is_diagonal(), queries.is_diagonal());
  REQUIRE(index.size() == size);
  const Placed<T> placed(Grid(count, size, 7), left);
  ask(index, queries, options, right, [&](const auto& asked, const auto& own_options) {
    index.score(asked, placed.matrix(), own_options);
  });
  const std::vector<T> all = placed.values();
  FullOrder<T> order{best_of(index, queries, size, options), size, formula};

  // An index rounds the means that it makes from natural parameters.
  const double order_error =
      items.is_natural || queries.is_natural ? by_type<T>(5e-6, 1e-12) : 1e-12;
  for (int64_t query = 0; query < count; ++query) {
    if (query >= 2 && query + 1 < count) continue;
    const reference::Gaussian asked = queries[query];
    std::vector<reference::Scored> exact(size, {-HUGE_VAL});
    for (int64_t row = 0; row < size; ++row) {
      if (allowed.empty() || allowed[row] != 0)
        exact[row] = reference::score(formula, asked, items[row]);
    }
    const int64_t first = query * size;
    const FullAnswer<T> answer{all.data() + first, order.hits.scores.data() + first,
                               order.hits.ids.data() + first};
    CHECK(faults_in(answer, items, exact, order.sign(), order_error) == 0);
  }
  return order;
}

/// The best k must be the head of the full order, bit for bit, in a batch and for one query alone.
template <class Index, class T>
Hits<T> check_head(Index& index, const FullOrder<T>& order, const Given& queries, int64_t k,
                   const isokern::SearchOptions<>& options, const Placement& placement = right) {
  const int64_t count = queries.centres.rows;
  CAPTURE(order.size, queries.centres.columns, count, k, order.formula, queries.is_diagonal(),
          placement.name);
  Hits<T> head = order.head(count, k);
  CHECK((best_of(index, queries, k, options, placement) == head));
  if (count > 1) CHECK((best_of(index, queries.rows(0, 1), k, options) == order.head(1, k)));
  return head;
}

template <template <class, class> class Index, class T>
Hits<T> check_search(Index<T, ExecutionSpace>& index, const Given& items, const Given& queries,
                     int64_t k, const isokern::SearchOptions<>& options = {},
                     const std::vector<std::uint8_t>& allowed = {},
                     const Placement& placement = right) {
  CAPTURE(items.is_diagonal(), placement.name);
  return check_head(index, check_order(index, items, queries, options, allowed), queries, k,
                    options, placement);
}

template <class T>
Hits<T> check_search(const Given& items, const Given& queries, int64_t k,
                     Score score = Score::overlap) {
  auto index = index_of<T>(items);
  return check_search(index, items, queries, k, {score});
}

}  // namespace test
