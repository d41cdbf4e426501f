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

/// The order of all items, which no screen takes part in, must suit the oracle, and the best k must
/// be its head, bit for bit. `allowed` has a flag for each row.
template <template <class, class> class Index, class T>
Hits<T> check_search(Index<T, ExecutionSpace>& index, const Given& items, const Given& queries,
                     int64_t k, const isokern::SearchOptions<>& options = {},
                     const std::vector<std::uint8_t>& allowed = {},
                     const Placement& placement = right) {
  using reference::Formula;
  auto formula = static_cast<Formula>(options.score);
  if constexpr (holds_vectors<Index<T, ExecutionSpace>>)
    formula =
        static_cast<Formula>(static_cast<int>(Formula::product) + static_cast<int>(index.metric()));
  const T sign = formula == Formula::l2 ? -1 : 1;
  const int64_t size = items.centres.rows;
  const int64_t count = queries.centres.rows;
  CAPTURE(size, items.centres.columns, count, k, formula, items.is_diagonal(),
          queries.is_diagonal(), placement.name);
  REQUIRE(index.size() == size);
  const Placed<T> placed(Grid(count, size, 7), left);
  ask(index, queries, options, right, [&](const auto& asked, const auto& own_options) {
    index.score(asked, placed.matrix(), own_options);
  });
  const std::vector<T> all = placed.values();
  const Hits<T> order = best_of(index, queries, size, options);

  // An index rounds the means that it makes from natural parameters.
  const double order_error =
      items.is_natural || queries.is_natural ? by_type<T>(5e-6, 1e-12) : 1e-12;
  Hits<T> head;
  for (int64_t query = 0; query < count; ++query) {
    const int64_t first = query * size;
    for (int64_t place = 0; place < k; ++place) {
      head.ids.push_back(place < size ? order.ids[first + place] : -1);
      head.scores.push_back(place < size ? order.scores[first + place]
                                         : -sign * std::numeric_limits<T>::infinity());
    }
    if (query >= 2 && query + 1 < count) continue;
    const reference::Gaussian asked = queries[query];
    std::vector<reference::Scored> exact(size, {-HUGE_VAL});
    for (int64_t row = 0; row < size; ++row) {
      if (allowed.empty() || allowed[row] != 0)
        exact[row] = reference::score(formula, asked, items[row]);
    }
    CHECK(faults_in<T>({all.data() + first, order.scores.data() + first, order.ids.data() + first},
                       items, exact, sign, order_error) == 0);
  }
  CHECK((best_of(index, queries, k, options, placement) == head));
  if (count > 1) {
    const Hits<T> alone = best_of(index, queries.rows(0, 1), k, options);
    CHECK(std::equal(alone.ids.begin(), alone.ids.end(), head.ids.begin()));
    CHECK(std::equal(alone.scores.begin(), alone.scores.end(), head.scores.begin()));
  }
  return head;
}

template <class T>
Hits<T> check_search(const Given& items, const Given& queries, int64_t k,
                     Score score = Score::overlap) {
  auto index = index_of<T>(items);
  return check_search(index, items, queries, k, {score});
}

}  // namespace test
