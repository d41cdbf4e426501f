// Data on which a bound that is not quite one would drop a true result.
#include <functional>

#include "backends/kernel.hpp"
#include "core/src/search/select/plan.hpp"
#include "tests/search/checks.hpp"

namespace test {
namespace {

/// Turns an even draw from -1 to 1 into the value at a row and a column. Queries are rows below 0.
using Shaping = std::function<double(double draw, int64_t row, int64_t k)>;

const std::map<std::string, Shaping>& shapings() {
  static const std::map<std::string, Shaping> all{
      {"far offset",
       [](double x, int64_t, int64_t k) { return x + 3e4 * static_cast<double>(k % 3); }},
      {"huge row", [](double x, int64_t row, int64_t) { return row % 500 == 7 ? 1e15 * x : x; }},
      {"huge dimension", [](double x, int64_t, int64_t k) { return k == 0 ? 1e4 * x : x; }},
      {"huge query", [](double x, int64_t row, int64_t) { return row < 0 ? 1e6 * x : x; }},
      {"heavy tails", [](double x, int64_t, int64_t) { return std::pow(std::tan(1.57 * x), 3); }},
      {"near ties",
       [](double x, int64_t row, int64_t k) { return row < 0 ? x : std::sin(k + 1) + 1e-7 * x; }},
      {"duplicates", [](double x, int64_t row,
                        int64_t k) { return row < 0 ? x : std::sin(row % 9 + 9 * k + 1); }},
      {"mostly zeros",
       [](double x, int64_t row, int64_t) { return row % 4 == 0 || x < 0.8 ? 0 : x; }},
      {"subnormals", [](double x, int64_t, int64_t) { return 1e-41 * x; }},
      {"every scale", [](double x, int64_t row,
                         int64_t) { return std::ldexp(x, static_cast<int>(row * 7 % 110) - 60); }},
      // Every rounding error points the same way, which is where Cauchy-Schwarz is tight.
      {"aligned errors",
       [](double x, int64_t row, int64_t k) {
         return (row % 2 == 0 ? 1 : -1) * (k == 0              ? 1
                                           : std::abs(x) < 0.5 ? 0.49 / 127
                                                               : 0.49 / 126 + x * 1e-5);
       }},
      {"two tight clusters", [](double x, int64_t row, int64_t k) {
         return std::sin(k + 1) * static_cast<double>(row & 1) + x / 2000;
       }}};
  return all;
}

Given shaped(Random& random, const Shaping& shaping, int64_t first, int64_t rows, int64_t dimension,
             bool is_diagonal) {
  Given given = random_gaussians(random, false, rows, dimension, 1, 0, is_diagonal);
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t k = 0; k < dimension; ++k)
      given.centres(row, k) = static_cast<float>(shaping(random.real(-1, 1), first + row, k));
  }
  return given;
}

/// Cosine takes no zero vector.
Given with_directions(Given given) {
  for (int64_t row = 0; row < given.centres.rows; ++row) {
    if (given.centres(row, 0) == 0) given.centres(row, 0) = 0x1p-140;
  }
  return given;
}

using isokern::detail::search::Plan;

Plan plan_for(int64_t items, int64_t dimension, int64_t queries, int64_t k) {
  using namespace isokern::detail::search;
  using Tuning = isokern::backend::Tuning<ExecutionSpace>::Search;
  return Plan::quick({items, dimension, false, 1, queries, k, 1 << 30, Costs::of<Tuning>()},
                     Screen::stored_codes);
}

constexpr int64_t query_count = 8;

/// Enough items that this backend screens them, and a k for each way of doing so.
struct ScreenedSizes {
  int64_t items = 1001;
  int64_t surveyed_k = 7;
  int64_t staged_k = 0;

  explicit ScreenedSizes(int64_t dimension) {
    while (plan_for(items, dimension, query_count, surveyed_k).first_stride == 1) items += 1000;
    staged_k = items / 100;
    REQUIRE(plan_for(items, dimension, query_count, surveyed_k).surveyed_rows > 0);
    const Plan staged = plan_for(items, dimension, query_count, staged_k);
    REQUIRE((staged.surveyed_rows == 0 && staged.first_stride > 1));
  }

  template <class Index>
  void check(Index& index, const Given& given, const Given& queries,
             const isokern::SearchOptions<>& options = {}) const {
    const auto order = check_order(index, given, queries, options);
    for (const int64_t k : {int64_t{1}, surveyed_k, staged_k})
      check_head(index, order, queries, k, options);
  }
};

TEMPLATE_TEST_CASE("the screen drops no true result, however the values lie", "[search]", float,
                   double) {
  Random random(68);
  const ScreenedSizes sizes(1);
  for (const auto& entry : shapings()) {
    CAPTURE(entry.first);
    const auto draw = [&](bool is_diagonal) {
      const int64_t dimension = random.pick(Extents{1, 2, 5, 24, 33, 70});
      return std::pair(
          shaped(random, entry.second, 0, sizes.items, dimension, is_diagonal),
          shaped(random, entry.second, -query_count, query_count, dimension, is_diagonal));
    };
    for (const Metric metric : all_metrics) {
      auto [items, queries] = draw(false);
      if (metric == Metric::cosine)
        std::tie(items, queries) = std::pair(with_directions(items), with_directions(queries));
      auto index = vectors_of<TestType>(items, metric);
      sizes.check(index, items, queries);
    }
    for (const bool is_diagonal : {false, true}) {
      auto [items, queries] = draw(is_diagonal);
      if (random.below(2) == 0) items.spreads.assign(items.spreads.size(), 0.25);
      auto index = index_of<TestType>(items);
      for (const Score score : all_scores) {
        if (score != Score::codec && (score != Score::posterior || !is_diagonal))
          sizes.check(index, items, queries, {score});
      }
    }
  }
}

TEMPLATE_TEST_CASE("the screen drops no true result, however the variances and weights lie",
                   "[search]", float, double) {
  Random random(69);
  const ScreenedSizes sizes(9);
  for (const double decades : {1e-6, 3.0, 12.0, 30.0}) {
    for (const bool is_diagonal : {false, true}) {
      CAPTURE(decades);
      Given items = random_gaussians(random, false, sizes.items, 9, 1, 0, is_diagonal);
      Given queries = random_gaussians(random, false, query_count, 9, 1, 0, is_diagonal);
      const auto any_size = [&] {
        return static_cast<float>(std::pow(10, random.real(-decades, decades)));
      };
      for (Given* given : {&items, &queries})
        std::generate(given->spreads.begin(), given->spreads.end(), any_size);
      for (int row = 0; row < sizes.items; ++row)
        items.log_weights.push_back(row % 100 == 0 ? -HUGE_VAL : -any_size());
      auto index = index_of<TestType>(items);
      for (const Score score : all_scores) {
        if (score != Score::posterior || (!is_diagonal && decades > 1))
          sizes.check(index, items, queries, {score});
      }
    }
  }
}

TEST_CASE("a survey heeds a filter and a listener", "[search]") {
  Random random(75);
  const ScreenedSizes sizes(20);
  const Shaping along_a_line = [&](double x, int64_t row, int64_t) {
    return x / 64 + static_cast<double>(row < 0 ? (-row - 1) * sizes.items / 7 : row) / 1000;
  };
  const Given items = shaped(random, along_a_line, 0, sizes.items, 20, false);
  const Given queries = shaped(random, along_a_line, -query_count, query_count, 20, false);
  auto index = vectors_of<float>(items, Metric::l2);
  std::vector<double> fractions;
  index.on_progress([&](double fraction) { fractions.push_back(fraction); });
  best_of(index, queries, sizes.surveyed_k);
  REQUIRE(fractions.size() >= 8);
  CHECK(std::is_sorted(fractions.begin(), fractions.end()));
  CHECK(fractions.back() == 1);
  for (const int64_t one_in : {int64_t{1}, int64_t{3}, sizes.items / 4}) {
    std::vector<std::uint8_t> allowed(sizes.items);
    for (auto& flag : allowed) flag = random.below(one_in) == 0 ? 1 : 0;
    const Placed<std::uint8_t> flags(allowed);
    check_search(index, items, queries, sizes.surveyed_k, {{}, flags.vector()}, allowed);
  }
}

TEST_CASE("a survey keeps to the workspace limit", "[search]") {
  Random random(76);
  const ScreenedSizes sizes(20);
  const Given items = random_gaussians(random, false, sizes.items, 20, 1);
  const Given queries = random_gaussians(random, false, query_count, 20, 1);
  auto roomy = index_of<float>(items);
  const auto expected = best_of(roomy, queries, sizes.surveyed_k);
  const std::size_t limit = roomy.workspace_bytes() - 1;
  auto tight = index_of<float>(items, right, limit);
  CHECK((best_of(tight, queries, sizes.surveyed_k) == expected));
  CHECK(tight.workspace_bytes() <= limit);
}

// In few dimensions the error of rounding comes close to its bound, at every angle.
TEST_CASE("the screen drops no true result that points much the same way as its query",
          "[search]") {
  Random random(72);
  for (const int64_t dimension : {2, 3, 4}) {
    for (const double angle : {0.003, 0.1, 0.4, 1.0}) {
      CAPTURE(dimension, angle);
      // Many items lie opposite, which keeps the typical one near 0.
      const auto on_cone = [&](int64_t rows, double opening) {
        Given given = random_gaussians(random, false, rows, dimension, 1, 0);
        for (int64_t row = 0; row < rows; ++row) {
          const double turn = random.real(0, 7);
          const double length = (row % 7 < 3 ? -1 : 1) * random.real(1, 1.003);
          const double own = opening * random.real(1, 1.003);
          const double along = std::cos(own + 0.5);
          const double across = std::sin(own + 0.5);
          for (int64_t k = 0; k < dimension; ++k) {
            const double value = k == 0 ? along : k == 1 ? across : std::sin(turn * k) * own / 8;
            given.centres(row, k) = static_cast<float>(length * value);
          }
        }
        return given;
      };
      const Given items = on_cone(3000, angle);
      for (const Metric metric : all_metrics) {
        auto index = vectors_of<float>(items, metric);
        check_search(index, items, on_cone(24, 0), 3);
      }
    }
  }
}

TEST_CASE("items may drift far from those that were added first", "[search]") {
  Random random(70);
  const Shaping drifting = [](double x, int64_t row, int64_t) {
    return row < 0 ? x * static_cast<double>(row * row * row) : x + std::pow(1.005, row);
  };
  const Given items = shaped(random, drifting, 0, 3000, 16, false);
  const Given queries = shaped(random, drifting, -40, 40, 16, false);
  VectorIndex<float> index(ExecutionSpace(), 16);
  index.reserve(3000);
  for (const int64_t size : {700, 701, 1300, 3000}) {
    add_from_host(index, items.rows(index.size(), size - index.size()));
    check_search(index, items.rows(0, size), queries, 8);
    check_search(index, items.rows(0, size), items.rows(size - 5, 5), 8);
  }
}

TEST_CASE("the widest vectors overflow no sum of products", "[search]") {
  Random random(71);
  const Shaping signs = [](double x, int64_t row, int64_t) {
    return (row % 2 == 0 ? 1 : -1) + x / 512;
  };
  const Given items = shaped(random, signs, 0, 140, 65'536, false);
  auto index = vectors_of<float>(items, Metric::inner_product);
  check_search(index, items, items.rows(0, 4), 3);
}

TEMPLATE_TEST_CASE("the screen drops no true result, whatever the scale and offset", "[search]",
                   float, double) {
  Random random(52);
  for (const double variance : {1e-36, 1e-6, 1.0, 4.0, 1e30, 1e37}) {
    for (const double offset : {0.0, 1000 * std::sqrt(variance)}) {
      for (const Score score : all_scores) {
        CAPTURE(variance, offset);
        Given items = random_gaussians(random, false, 3000, 24, variance, offset);
        // Near ties, which the product cannot tell apart.
        for (int64_t row = 0; row < 3000; row += 2) items.spreads[row] = items.spreads[0];
        for (int64_t at = 0; at < 3000L * 24; ++at) {
          if (at / 24 % 2 == 0 && random.below(24) > 0)
            items.centres.values[at] = items.centres.values[at % 24];
        }
        check_search<TestType>(items, random_gaussians(random, false, 9, 24, variance, offset), 20,
                               score);
      }
    }
  }
}

TEST_CASE("no true result is lost when stages score only their most promising items", "[search]") {
  constexpr int64_t size = 8000;
  constexpr int64_t dimension = 256;
  constexpr int64_t queries = 96;
  constexpr int64_t k = 200;
  const Plan plan = plan_for(size, dimension, queries, k);
  REQUIRE(plan.chooses);
  REQUIRE(plan.first_stride > plan.growth);

  Random random(72);
  for (const auto& [name, metric] :
       {std::pair("heavy tails", Metric::inner_product), std::pair("far offset", Metric::l2)}) {
    const Shaping& shaping = shapings().at(name);
    const Given items = shaped(random, shaping, 0, size, dimension, false);
    auto index = vectors_of<float>(items, metric);
    check_search(index, items, shaped(random, shaping, -queries, queries, dimension, false), k);
  }
}

TEST_CASE("the best of many items in tight clusters are found", "[search]") {
  constexpr int64_t size = 20'000;
  constexpr int64_t dimension = 32;
  Random random(63);
  const Grid centres = random.grid(20, dimension, -30, 30);
  const auto clustered = [&](int64_t count) {
    Given given{false, random.grid(count, dimension, -0.1, 0.1), std::vector<double>(count, 1)};
    for (int64_t at = 0; at < count * dimension; ++at) {
      double& value = given.centres.values[at];
      value = static_cast<float>(value + centres.values[at % centres.values.size()]);
    }
    return given;
  };
  check_search<float>(clustered(size), clustered(64), 10);
}

}  // namespace
}  // namespace test
