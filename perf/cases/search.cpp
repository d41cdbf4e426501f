#include <algorithm>
#include <optional>

#include "isokern/gaussian_index.hpp"
#include "perf/bench.hpp"
#include "perf/data.hpp"
#include "perf/peers/script_peer.hpp"

namespace isokern::perf {
namespace {

constexpr std::int64_t index_dimension = 256;
constexpr std::int64_t best_k = 100;

enum class Scatter { random, rising, clustered, shifted };

/// Every value is a function of its place, so the checks need no second copy of the items. Queries
/// are the rows below 0.
struct Population {
  std::int64_t size;
  Scatter scatter = Scatter::random;
  bool is_diagonal = false;

  KOKKOS_INLINE_FUNCTION float mean(std::int64_t row, std::int64_t k) const {
    const float value = random_unit(1, row * index_dimension + k);
    if (scatter != Scatter::clustered) return scatter == Scatter::shifted ? value + 1000 : value;
    constexpr std::int64_t clusters = 256;
    const std::int64_t cluster = row < 0 ? -row % clusters : row * clusters / size;
    return random_unit(4, cluster * index_dimension + k) + value / 16;
  }
  KOKKOS_INLINE_FUNCTION float variance(std::int64_t row, std::int64_t k) const {
    const float share = (1 + random_unit(2, is_diagonal ? row * index_dimension + k : row)) / 2;
    return scatter == Scatter::clustered ? share / 1024 : share;
  }
  KOKKOS_INLINE_FUNCTION float log_weight(std::int64_t row) const {
    return scatter == Scatter::rising ? 128 * static_cast<float>(row) : -5 * random_unit(3, row);
  }

  KOKKOS_INLINE_FUNCTION double overlap(std::int64_t query, std::int64_t row) const {
    double score = log_weight(row);
    for (std::int64_t k = 0; k < index_dimension; ++k) {
      const double s = double{variance(-1 - query, k)} + variance(row, k);
      const double difference = double{mean(-1 - query, k)} - mean(row, k);
      score -= (difference * difference / s + std::log(2 * M_PI * s)) / 2;
    }
    return score;
  }
};

struct PopulationRows {
  Floats means;
  Floats variances;
  Floats log_weights;
};

/// Rows first, first + step, and so on.
PopulationRows rows_of(const Population& population, std::int64_t first, std::int64_t step,
                       std::int64_t count) {
  const std::int64_t each = population.is_diagonal ? index_dimension : 1;
  PopulationRows rows{Floats(count * index_dimension), Floats(count * each), Floats(count)};
  float* means = rows.means.data();
  float* variances = rows.variances.data();
  float* log_weights = rows.log_weights.data();
  for_all(
      count * index_dimension, KOKKOS_LAMBDA(std::int64_t at) {
        const std::int64_t i = at / index_dimension;
        const std::int64_t k = at % index_dimension;
        means[at] = population.mean(first + i * step, k);
        if (k < each) variances[i * each + k] = population.variance(first + i * step, k);
        if (k == 0) log_weights[i] = population.log_weight(first + i * step);
      });
  return rows;
}

/// Whether each score is right, and no other item is plainly better than the last of them.
bool are_the_best(const Population& population, std::int64_t query,
                  const std::vector<float>& scores, const std::vector<std::int64_t>& ids) {
  const auto margin_of = [](double score) { return 1e-5 * std::max(std::abs(score), 1e3); };
  const double bar = scores.back() + margin_of(scores.back());
  double above_bar = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const double exact = population.overlap(query, ids[i]);
    if (!(std::abs(scores[i] - exact) <= margin_of(exact)) ||
        std::count(ids.begin(), ids.end(), ids[i]) > 1)
      return false;
    above_bar += exact > bar ? 1 : 0;
  }
  return above_bar == sum_of(
                          population.size, KOKKOS_LAMBDA(std::int64_t row) {
                            return population.overlap(query, row) > bar ? 1.0 : 0.0;
                          });
}

bool are_all_right(const Population& population, const Floats& scores) {
  const float* found = scores.data();
  return 0 == sum_of(
                  population.size, KOKKOS_LAMBDA(std::int64_t row) {
                    return std::fabs(found[row] / population.overlap(0, row) - 1) <= 1e-5 ? 0.0
                                                                                          : 1.0;
                  });
}

/// Builds its index when the first case that the filters pick needs it.
class IndexCases {
 public:
  IndexCases(Bench& bench, const Population& population) : bench_(bench), population_(population) {}

  void score_all(const std::string& name) {
    Floats scores(0);
    bench_.run({name, Traffic::read, item_bytes() + 4.0 * static_cast<double>(population_.size),
                [&] {
                  prepare(1);
                  scores = random_floats(population_.size, 5);
                },
                [&] {
                  index_->score(gaussians(queries_->means.matrix(1, index_dimension),
                                          queries_->variances.vector()),
                                scores.matrix(1, population_.size));
                },
                [&] { return are_all_right(population_, scores); }});
  }

  void top(const std::string& name, std::int64_t queries, std::int64_t k = best_k) {
    Floats scores(queries * k);
    backend::Buffer<std::int64_t> ids(std::vector<std::int64_t>(queries * k, -1));
    const auto search_with = [&](const auto& variances) {
      index_->search(queries_->means.matrix(queries, index_dimension), variances,
                     scores.matrix(queries, k), ids.matrix(queries, k));
    };
    const auto is_right = [&](std::int64_t query) {
      return are_the_best(population_, query, scores.to_host(query * k, k),
                          ids.to_host(query * k, k));
    };
    Case timed{name,
               Traffic::read,
               queries == 1 ? item_bytes() : 0,
               [&] { prepare(queries); },
               [&] {
                 population_.is_diagonal
                     ? search_with(queries_->variances.matrix(queries, index_dimension))
                     : search_with(queries_->variances.vector());
               },
               [&] { return is_right(queries - 1) && (queries == 1 || is_right(0)); }};
    timed.workspace_bytes = [&] { return index_->workspace_bytes(); };
    if (name == "search.top.64" && !on_gpu) {
      timed.peer = "NumPy";
      timed.time_peer = [&] {
        return time_script("numpy_search.py", {population_.size, index_dimension, queries, k});
      };
    }
    bench_.run(timed);
  }

 private:
  double item_bytes() const {
    return 4.0 * static_cast<double>(population_.size) *
           (population_.is_diagonal ? 2 * index_dimension + 1 : index_dimension + 2);
  }

  void prepare(std::int64_t queries) {
    queries_ = rows_of(population_, -1, -1, queries);
    if (index_) return;
    index_.emplace(
        ExecutionSpace(), index_dimension,
        GaussianIndexOptions{population_.is_diagonal ? Variances::diagonal : Variances::isotropic});
    index_->reserve(population_.size);
    while (index_->size() < population_.size) {
      const std::int64_t count = std::min(population_.size - index_->size(), scaled(1 << 20));
      const PopulationRows rows = rows_of(population_, index_->size(), 1, count);
      const auto add_with = [&](const auto& variances) {
        index_->add(rows.means.matrix(count, index_dimension), variances,
                    rows.log_weights.vector());
      };
      population_.is_diagonal ? add_with(rows.variances.matrix(count, index_dimension))
                              : add_with(rows.variances.vector());
    }
  }

  Bench& bench_;
  Population population_;
  std::optional<GaussianIndex<float>> index_;
  std::optional<PopulationRows> queries_;
};

}  // namespace

void run_search_cases(Bench& bench) {
  constexpr std::int64_t size = scaled(1 << 21);
  {
    IndexCases cases(bench, {size});
    cases.score_all("search.score");
    for (const int queries : {1, 64, 1024})
      cases.top("search.top." + std::to_string(queries), queries);
    for (const int queries : {2, 3, 4, 7, 8, 16, 17, 32, 33, 65, 128, 129, 256, 257, 512}) {
      if (on_gpu || queries <= 16) cases.top("search.batch." + std::to_string(queries), queries);
    }
    for (const int queries : {1, 64})
      cases.top("search.k2048." + std::to_string(queries), queries, 2048);
  }
  IndexCases(bench, {size / 2, Scatter::random, true}).top("search.diagonal", 1);
  const auto one_and_many = [&](const std::string& name, const Population& population) {
    IndexCases cases(bench, population);
    for (const int queries : {1, 64}) cases.top(name + std::to_string(queries), queries);
  };
  one_and_many("search.rising.", {size, Scatter::rising});
  one_and_many("search.clustered.", {size, Scatter::clustered});
  one_and_many("search.shifted.", {size, Scatter::shifted});
  if (on_gpu && bench.is_named("search.full")) one_and_many("search.full.", {28'000'000});
}

}  // namespace isokern::perf
