#include <algorithm>
#include <optional>

#include "isokern/gaussian_index.hpp"
#include "isokern/vector_index.hpp"
#include "perf/bench.hpp"
#include "perf/cases/population.hpp"
#include "perf/peers/script_peer.hpp"
#include "perf/sweep.hpp"

namespace isokern::perf {
namespace {

constexpr std::int64_t best_k = 100;

struct PopulationRows {
  Floats means;
  Floats variances;
  Floats log_weights;
};

/// Rows first, first + step, and so on.
PopulationRows rows_of(const Population& population, std::int64_t first, std::int64_t step,
                       std::int64_t count) {
  const std::int64_t dimension = population.dimension;
  const std::int64_t each = population.items == Items::diagonal ? dimension : 1;
  PopulationRows rows{Floats(count * dimension), Floats(count * each), Floats(count)};
  float* means = rows.means.data();
  float* variances = rows.variances.data();
  float* log_weights = rows.log_weights.data();
  for_all(
      count * dimension, KOKKOS_LAMBDA(std::int64_t at) {
        const std::int64_t i = at / dimension;
        const std::int64_t k = at % dimension;
        means[at] = population.mean(first + i * step, k);
        if (k < each) variances[i * each + k] = population.variance(first + i * step, k);
        if (k == 0) log_weights[i] = population.log_weight(first + i * step);
      });
  return rows;
}

/// Whether each score is right, and no other item is plainly better than the last of them.
bool are_the_best(const Population& population, std::int64_t query,
                  const std::vector<float>& scores, const std::vector<std::int64_t>& ids) {
  const bool has_vectors = population.items == Items::vectors;
  const double sign = has_vectors && population.metric == Metric::l2 ? -1 : 1;
  const auto margin_of = [](double score) { return 1e-6 * std::max(std::abs(score), 1.0); };
  const double bar = sign * scores.back() + margin_of(scores.back());
  double above_bar = 0;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const double exact = population.key(query, ids[i]);
    if (!(std::abs(sign * scores[i] - exact) <= margin_of(exact)) ||
        std::count(ids.begin(), ids.end(), ids[i]) > 1)
      return false;
    above_bar += exact > bar ? 1 : 0;
  }
  return above_bar == sum_of(
                          population.size, KOKKOS_LAMBDA(std::int64_t row) {
                            return population.key(query, row) > bar ? 1.0 : 0.0;
                          });
}

bool are_all_right(const Population& population, const Floats& scores) {
  const float* found = scores.data();
  return 0 == sum_of(
                  population.size, KOKKOS_LAMBDA(std::int64_t row) {
                    return std::fabs(found[row] / population.key(0, row) - 1) <= 1e-5 ? 0.0 : 1.0;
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
                  gaussians_->score(gaussians(means_of(*queries_), queries_->variances.vector()),
                                    scores.matrix(1, population_.size));
                },
                [&] { return are_all_right(population_, scores); }});
  }

  /// On a CPU, `peer` is a library with a script in perf/peers.
  void top(const std::string& name, std::int64_t queries, std::int64_t k = best_k,
           const std::string& peer = "") {
    Floats scores(queries * k);
    backend::Buffer<std::int64_t> ids(std::vector<std::int64_t>(queries * k, -1));
    const auto search = [&](auto& index, const auto&... variances) {
      index->search(means_of(*queries_), variances..., scores.matrix(queries, k),
                    ids.matrix(queries, k));
    };
    const auto is_right = [&](std::int64_t query) {
      return are_the_best(population_, query, scores.to_host(query * k, k),
                          ids.to_host(query * k, k));
    };
    Case timed{name,
               Traffic::read,
               0,
               [&] { prepare(queries); },
               [&] { with_index(*queries_, search); },
               [&] { return is_right(queries - 1) && (queries == 1 || is_right(0)); }};
    timed.workspace_bytes = [&] {
      return vectors_ ? vectors_->workspace_bytes() : gaussians_->workspace_bytes();
    };
    timed.shape = {{"items", population_.size},
                   {"dimension", population_.dimension},
                   {"queries", queries},
                   {"k", k}};
    if (!peer.empty() && !on_gpu) {
      timed.peer = peer;
      timed.time_peer = [&] {
        return time_script(peer == "NumPy" ? "numpy_search.py" : "faiss_search.py",
                           {population_.size, population_.dimension, queries, k});
      };
    }
    bench_.run(timed);
  }

 private:
  double item_bytes() const {
    return 4.0 * static_cast<double>(population_.size * (population_.dimension + 2));
  }

  Floats::View<float**, Kokkos::LayoutRight> means_of(const PopulationRows& rows) const {
    return rows.means.matrix(rows.log_weights.size(), population_.dimension);
  }

  /// Calls use(index), with the rows' variances if it has any.
  template <class Use>
  void with_index(const PopulationRows& rows, const Use& use) {
    if (population_.items == Items::vectors) return use(vectors_);
    if (population_.items == Items::isotropic) return use(gaussians_, rows.variances.vector());
    use(gaussians_, rows.variances.matrix(rows.log_weights.size(), population_.dimension));
  }

  void prepare(std::int64_t queries) {
    queries_ = rows_of(population_, -1, -1, queries);
    if (vectors_ || gaussians_) return;
    const std::int64_t dimension = population_.dimension;
    if (population_.items == Items::vectors) {
      vectors_.emplace(ExecutionSpace(), dimension, VectorIndexOptions{population_.metric});
    } else {
      const bool is_diagonal = population_.items == Items::diagonal;
      gaussians_.emplace(
          ExecutionSpace(), dimension,
          GaussianIndexOptions{is_diagonal ? Variances::diagonal : Variances::isotropic});
    }
    const std::int64_t block = scaled(1 << 28) / dimension;
    for (std::int64_t first = 0; first < population_.size; first += block) {
      const PopulationRows rows =
          rows_of(population_, first, 1, std::min(population_.size - first, block));
      with_index(rows, [&](auto& index, const auto&... variances) {
        index->reserve(population_.size);
        if constexpr (sizeof...(variances) == 0) {
          index->add(means_of(rows));
        } else {
          index->add(means_of(rows), variances..., rows.log_weights.vector());
        }
      });
    }
  }

  Bench& bench_;
  Population population_;
  std::optional<GaussianIndex<float>> gaussians_;
  std::optional<VectorIndex<float>> vectors_;
  std::optional<PopulationRows> queries_;
};

void run_vector_cases(Bench& bench) {
  for (const auto& [word, metric] :
       {std::pair("/ip", Metric::inner_product), std::pair("/cosine", Metric::cosine),
        std::pair("/l2", Metric::l2)}) {
    IndexCases(bench, {scaled(1 << 21), Scatter::random, Items::vectors, 256, metric})
        .top(std::string("search.vectors.1024") + word, 1024);
    IndexCases(bench, {scaled(500'000), Scatter::random, Items::vectors, 768, metric})
        .top(std::string("search.vectors.768") + word, 1000, 10);
  }
  IndexCases cases(bench, {200'000, Scatter::random, Items::vectors});
  for (const int queries : {1, 256})
    cases.top("search.small." + std::to_string(queries), queries, 10, "faiss");
}

}  // namespace

void run_search_cases(Bench& bench) {
  constexpr std::int64_t size = scaled(1 << 21);
  {
    IndexCases cases(bench, {size});
    cases.score_all("search.score");
    for (const int queries : {1, 64, 1024})
      cases.top("search.top." + std::to_string(queries), queries, best_k,
                queries == 64 ? "NumPy" : "");
    for (const int queries : {2, 3, 4, 7, 8, 16, 17, 32, 33, 65, 128, 129, 256, 257, 512}) {
      if (on_gpu || queries <= 16) cases.top("search.batch." + std::to_string(queries), queries);
    }
    for (const int queries : {1, 64}) {
      cases.top("search.k2048." + std::to_string(queries), queries, 2048);
      cases.top("search.k10000." + std::to_string(queries), queries, 10'000, "NumPy");
    }
  }
  run_vector_cases(bench);
  IndexCases(bench, {size / 2, Scatter::random, Items::diagonal}).top("search.diagonal", 1);
  IndexCases(bench, {scaled(500'000), Scatter::random, Items::diagonal, 512})
      .top("search.diagonal.batch", scaled(1000), 10);
  const auto batches = [&](const std::string& name, const Population& population,
                           const std::vector<int>& sizes) {
    IndexCases cases(bench, population);
    for (const int queries : sizes) cases.top(name + std::to_string(queries), queries);
  };
  batches("search.rising.", {size, Scatter::rising}, {1, 64});
  batches("search.clustered.", {size, Scatter::clustered}, {1, 64});
  batches("search.tight.", {size, Scatter::tight}, {1, 8, 64, 512});
  batches("search.shifted.", {size, Scatter::shifted}, {1, 64});
  if (on_gpu && bench.is_named("search.full")) batches("search.full.", {28'000'000}, {1, 64});
}

void run_search_sweep(Bench& bench, std::uint64_t seed) {
  Sweep sweep("search", seed);
  constexpr double most_values = on_gpu ? 4e9 : 1e8;
  constexpr double most_products = on_gpu ? 2e12 : 1e10;
  for (int kept = 0; sweep.wants_more();) {
    const Population population{sweep.whole(1e5, 1e7),
                                kept % 2 == 0 ? Scatter::random : Scatter::embedded,
                                kept / 2 % 2 == 0 ? Items::vectors : Items::isotropic,
                                sweep.whole(16, 1536),
                                static_cast<Metric>(kept / 4 % 3),
                                sweep.whole(10, 10'000),
                                static_cast<float>(sweep.real(0.3, 1))};
    const std::int64_t queries = sweep.whole(1, 10'000);
    const std::int64_t k = sweep.whole(1, 200);
    const auto values = static_cast<double>(population.size * population.dimension);
    if (values > most_values || values * static_cast<double>(queries) > most_products) continue;
    IndexCases(bench, population).top(sweep.next_name(), queries, k);
    ++kept;
  }
}

}  // namespace isokern::perf
