#include <algorithm>
#include <numeric>

#include "tests/search/checks.hpp"
#include "tests/support/data.hpp"

namespace test {
namespace {

TEMPLATE_TEST_CASE("search equals a full sort for awkward shapes, forms and layouts", "[search]",
                   float, double) {
  Random random(51);
  for (const int64_t dimension : {1, 2, 3, 4, 7, 16, 33, 64, 100, 256, 260, 1027, 4096}) {
    for (int kind = 0; kind < 4; ++kind) {
      const int64_t size =
          dimension > 200 ? 1 + random.below(300) : random.pick(Extents{1, 63, 257, 2047, 2500});
      Given items =
          random_gaussians(random, random.below(2) == 0, size, dimension, 1.5, 0, kind == 2);
      if (kind != 1) items.log_weights = random.grid(size, 1, -9, 9).values;
      const bool is_diagonal = kind == 3 || (kind == 2 && random.below(2) == 0);
      const Given queries =
          random_gaussians(random, random.below(2) == 0, random.pick(Extents{1, 2, 9, 17, 33}),
                           dimension, 1.5, 0, is_diagonal);
      const Placement& placement = random.pick(placements);
      const Score score = kind < 2 ? random.pick(all_scores) : random.pick(diagonal_scores);
      const int64_t k = random.pick(Extents{1, 10, 100, 300});
      auto index = index_of<TestType>(items, placement);
      const auto found = check_search(index, items, queries, k, {score}, {}, placement);
      auto serial = index_of<TestType, ReferenceSpace>(items, placement);
      CHECK((found == best_of(serial, queries, k, {score})));
    }
  }
}

TEMPLATE_TEST_CASE("vectors of awkward shapes and layouts rank by each metric", "[search]", float,
                   double) {
  Random random(64);
  for (const int64_t dimension : {1, 2, 31, 32, 33, 96, 385, 5000}) {
    for (const Metric metric : all_metrics) {
      const int64_t size = dimension > 200 ? 200 : random.pick(Extents{1, 129, 1000, 3001});
      const Given items = random_gaussians(random, false, size, dimension, 1, 0.5);
      const Given queries =
          random_gaussians(random, false, random.pick(Extents{1, 3, 4, 35}), dimension, 1);
      const Placement& placement = random.pick(placements);
      const int64_t k = random.pick(Extents{1, 10, 70});
      auto index = vectors_of<TestType>(items, metric, placement);
      auto serial = vectors_of<TestType, ReferenceSpace>(items, metric, placement);
      CHECK((check_search(index, items, queries, k, {}, {}, placement) ==
             best_of(serial, queries, k)));
    }
  }
}

TEST_CASE("a large constant term does not spoil the order", "[search]") {
  Random random(65);
  const auto with_variance = [&](int64_t count) {
    return Given{false, random.grid(count, 384, -0.09, 0.09), std::vector<double>(count, 100)};
  };
  Given items = with_variance(2000);
  const Given queries = with_variance(16);
  auto by_distance = vectors_of<float>(items, Metric::l2);
  const Extents nearest = check_search(by_distance, items, queries, 10).ids;
  for (const double log_weight : {0.0, -1e18}) {
    items.log_weights.assign(2000, log_weight);
    auto index = index_of<float>(items);
    for (const Score score : {Score::overlap, Score::codec, Score::wasserstein, Score::kl})
      CHECK(best_of(index, queries, 10, {score}).ids == nearest);
  }
}

TEMPLATE_TEST_CASE("a threshold finds the head of the full order", "[search]", float, double) {
  Random random(66);
  const Given queries = random_gaussians(random, false, 7, 20, 1);
  const auto check = [&](auto index, Score score, bool rises) {
    const int64_t size = index.size();
    const auto order = best_of(index, queries, size, {score});
    for (const double threshold :
         std::vector<double>{order.scores[0], order.scores[40], HUGE_VAL, -HUGE_VAL}) {
      Hits<TestType> expected;
      Extents offsets{0};
      for (int64_t at = 0; at < 7 * size; ++at) {
        if (rises ? order.scores[at] < threshold : order.scores[at] > threshold) {
          expected.scores.push_back(order.scores[at]);
          expected.ids.push_back(order.ids[at]);
        }
        if ((at + 1) % size == 0) offsets.push_back(static_cast<int64_t>(expected.ids.size()));
      }
      expected.ids.insert(expected.ids.end(), offsets.begin(), offsets.end());
      CHECK((all_beyond(index, queries, threshold, {score}) == expected));
    }
    CHECK_THAT(error_of([&] { all_beyond(index, queries, NAN); }), has("threshold is nan"));
  };
  for (const bool is_diagonal : {false, true}) {
    const Given items = random_gaussians(random, false, 1500, 20, 1, 0, is_diagonal);
    for (const Score score : diagonal_scores)
      check(index_of<TestType>(items, right, score == Score::kl ? 100'000 : 1 << 30), score, false);
  }
  for (const Metric metric : all_metrics) {
    check(vectors_of<TestType>(random_gaussians(random, false, 1500, 20, 1), metric), Score{},
          metric == Metric::l2);
  }
}

TEST_CASE("a bad vector is named, and leaves the index as it was", "[search]") {
  Random random(67);
  Given items = random_gaussians(random, false, 200, 3, 1);
  auto index = vectors_of<float>(items, Metric::cosine);
  const Given queries = items.rows(0, 5);
  const auto before = best_of(index, queries, 300);
  for (int k = 0; k < 3; ++k) items.centres(150, k) = 0;
  CHECK_THAT(error_of([&] { add_from_host(index, items); }),
             has("isokern::VectorIndex::add: vectors(150) is all zeros"));
  CHECK_THAT(error_of([&] { best_of(index, items, 1); }), has("queries(150) is all zeros"));
  items.centres(9, 2) = NAN;
  CHECK_THAT(error_of([&] { add_views(index, items, left); }), has("vectors(9, 2) is nan"));
  CHECK_THAT(error_of([&] { add_views(index, random_gaussians(random, false, 2, 4, 1), right); }),
             has("vectors has shape 2 x 4; expected 2 x 3"));
  CHECK_THAT(error_of([] { VectorIndex<float>(ExecutionSpace(), 3, {Metric{7}}); }),
             has("options.metric is 7"));
  CHECK((best_of(index, queries, 300) == before));
}

TEST_CASE("extreme diagonal variances are summed in double", "[search]") {
  Random random(53);
  for (const double variance : {1e-42, 3e38}) {
    check_search<float>(random_gaussians(random, false, 50, 9, variance, 0, true),
                        random_gaussians(random, false, 2, 9, variance, 0, true), 5);
  }
}

TEST_CASE("ties and sorted scores give the exact best k", "[search]") {
  Random random(54);
  const Given queries = random_gaussians(random, false, 8, 4, 1);
  const int64_t size = 70'001;
  const auto ids_with = [&](int64_t k, const auto& log_weight_of) {
    Given items{false, Grid(size, 4, 0.5), std::vector<double>(size, 1)};
    for (int64_t id = 0; id < size; ++id)
      items.log_weights.push_back(log_weight_of(static_cast<double>(id)));
    const Extents ids = check_search<float>(items, queries, k).ids;
    return Extents{ids.front(), ids.back()};
  };
  for (const int64_t k : {100, 2048, 5000}) {
    CHECK(ids_with(k, [](double) { return 0.0; }) == Extents{0, k - 1});
    CHECK(ids_with(k, [](double id) { return id; }) == Extents{size - 1, size - k});
  }
  CHECK(ids_with(100, [](double id) { return id < 100 ? 50 : std::fmod(id, 7); }) ==
        Extents{0, 99});
  CHECK(ids_with(100, [&](double id) { return id >= size - 100 ? 50 : std::fmod(id, 7); }) ==
        Extents{size - 100, size - 1});
  CHECK(ids_with(100, [](double id) { return id == 777 ? 0 : -HUGE_VAL; }) == Extents{777, -1});
}

TEST_CASE("a large batch may ask for more than there is, and an index may be empty", "[search]") {
  Random random(55);
  for (const int64_t size : {0, 7}) {
    check_search<float>(random_gaussians(random, false, size, 5, 1),
                        random_gaussians(random, false, 600, 5, 1), 40);
  }
  check_search<float>(random_gaussians(random, false, 2100, 5, 1),
                      random_gaussians(random, false, 300, 5, 1), 3);
  check_search<float>(random_gaussians(random, false, 9, 5, 1),
                      random_gaussians(random, false, 0, 5, 1), 3);
  check_search<float>(random_gaussians(random, false, 9, 5, 1),
                      random_gaussians(random, false, 2, 5, 1), 0);
}

TEST_CASE("a filter and a small workspace change nothing else", "[search]") {
  Random random(56);
  const Given items = random_gaussians(random, false, 9000, 12, 1);
  const Given queries = random_gaussians(random, false, 70, 12, 1);
  constexpr std::size_t limit = 300'000;
  auto index = index_of<float>(items, left, limit);
  std::vector<double> fractions;
  index.on_progress([&](double fraction) { fractions.push_back(fraction); });
  const auto unfiltered = best_of(index, queries, 10);
  CHECK(std::is_sorted(fractions.begin(), fractions.end()));
  REQUIRE(fractions.size() > 10);
  CHECK(fractions.back() == 1);
  auto roomy = index_of<float>(items);
  CHECK((unfiltered == check_search(roomy, items, queries, 10)));
  for (const int64_t one_in : {2, 2000}) {
    std::vector<std::uint8_t> allowed(9000);
    for (auto& flag : allowed) flag = random.below(one_in) == 0 ? 1 : 0;
    const Placed<std::uint8_t> flags(allowed, placements[6]);
    const isokern::SearchOptions<> options{Score::overlap, flags.vector()};
    CHECK((best_of(index, queries, 10, options) ==
           check_search(roomy, items, queries, 10, options, allowed)));
  }
  CHECK(index.workspace_bytes() <= limit);
}

TEST_CASE("adding 1000 to every mean changes no overlap", "[search]") {
  Random random(57);
  Given items = random_gaussians(random, false, 5000, 64, 0.01, 1000);
  Given queries = random_gaussians(random, false, 8, 64, 0.01, 1000);
  const auto far = check_search<float>(items, queries, 50);
  for (Given* given : {&items, &queries}) {
    for (double& mean : given->centres.values) mean -= 1000;
  }
  CHECK((check_search<float>(items, queries, 50) == far));
}

TEST_CASE("a bad item or query is named, and leaves the index and the outputs as they were",
          "[search]") {
  Random random(58);
  const Given good = random_gaussians(random, false, 40, 3, 1);
  auto index = index_of<float>(good, right, 256);
  const auto before = best_of(index, good, 50);
  const auto refusal = [&](bool is_natural, const auto& spoil) {
    Given items = random_gaussians(random, is_natural, 300, 3, 1);
    items.log_weights.assign(300, 0);
    spoil(items);
    std::string message = error_of([&] { add_views(index, items, left); });
    CHECK(error_of([&] { index.add(items.on_host<float>()); }) == message);
    return message;
  };
  CHECK(refusal(false, [](Given& g) { g.spreads[299] = g.spreads[201] = 0; }) ==
        "isokern::GaussianIndex::add: variances(201) is 0; expected a finite value above 0");
  CHECK_THAT(refusal(false, [](Given& g) { g.centres(77, 2) = NAN; }), has("means(77, 2) is nan"));
  CHECK_THAT(refusal(false, [](Given& g) { g.log_weights[5] = HUGE_VAL; }),
             has("log_weights(5) is inf"));
  CHECK_THAT(refusal(true, [](Given& g) { g.spreads[9] = 0; }),
             has("a(9) is 0; expected a finite value below 0"));
  CHECK_THAT(refusal(true, [](Given& g) { g.spreads[9] = -HUGE_VAL; }), has("a(9) is -inf"));
  CHECK_THAT(refusal(true,
                     [](Given& g) {
                       g.spreads[9] = -1e-30;
                       g.centres(9, 1) = 1e30;
                     }),
             has("b(9, 1) is 1e+30; expected a value whose mean"));
  CHECK_THAT(refusal(false, [](Given& g) { g.spreads.resize(900, 1); }),
             has("since the index is isotropic"));
  CHECK_THAT(refusal(false, [](Given& g) { g.log_weights.resize(7); }),
             has("log_weights has shape 7; expected 300"));
  CHECK_THAT(error_of([&] { add_views(index, random_gaussians(random, false, 2, 4, 1), right); }),
             has("means has shape 2 x 4; expected 2 x 3"));
  CHECK_THAT(error_of([&] { index.reserve(int64_t{1} << 60); }), has("the free memory"));
  CHECK_THAT(error_of([&] { index.truncate(41); }), has("expected 0 to 40"));
  CHECK_THAT(error_of([] { GaussianIndex<float>(ExecutionSpace(), 0); }), has("dimension is 0"));
  CHECK((best_of(index, good, 50) == before));

  const Placed<float> scores(Grid(40, 2, 7));
  const Placed<int64_t> ids(Grid(40, 2, 7));
  const auto search_refusal = [&](const Given& queries, const isokern::SearchOptions<>& options) {
    return error_of([&] {
      queries.on_device<float>(right, [&](const auto& q) {
        index.search(q.centres, q.spreads, scores.matrix(), ids.matrix(), options);
      });
    });
  };
  Given diagonal = random_gaussians(random, false, 40, 3, 1, 0, true);
  CHECK_THAT(search_refusal(diagonal, {Score::posterior}), has("options.score is posterior"));
  diagonal.spreads[3 * 39 + 1] = -1;
  CHECK_THAT(search_refusal(diagonal, {}), has("query_variances(39, 1) is -1"));
  CHECK_THAT(search_refusal(good.rows(0, 3), {}), has("scores has shape 40 x 2; expected 3 x 2"));
  CHECK_THAT(search_refusal(good, {{}, Placed<char>(std::vector<char>(3)).vector()}),
             has("options.allowed has shape 3; expected 40"));
  CHECK(ids.values() == Extents(80, 7));

  const Placed<int64_t> lone_ids(Grid(1, 2, 7));
  const Placed<float> not_a_mean(Grid(1, 3, NAN));
  const Placed<float> one(std::vector<float>{1});
  CHECK_THAT(error_of([&] {
               index.search(not_a_mean.matrix(), one.vector(), Placed<float>(Grid(1, 2)).matrix(),
                            lone_ids.matrix());
             }),
             has("query_means(0, 0) is nan"));
  CHECK(lone_ids.values() == Extents(2, 7));
  const Placed<float> all(Grid(1, 40, 7));
  CHECK_THAT(error_of([&] {
               index.score(isokern::gaussians(Placed<float>(Grid(1, 3)).matrix(),
                                              Placed<float>(std::vector<float>{0}).vector()),
                           all.matrix());
             }),
             has("query_variances(0) is 0"));
  CHECK(all.values() == std::vector<float>(40, 7));
}

TEST_CASE("an index holds at most 5d + 48 bytes an item, and keeps its workspace", "[search]") {
  Random random(59);
  const Given items = random_gaussians(random, false, 4096, 32, 1);
  GaussianIndex<float> index(ExecutionSpace(), 32);
  GaussianIndex<float> diagonal(ExecutionSpace(), 32, {Variances::diagonal});
  index.reserve(4096);
  diagonal.reserve(4096);
  index.add(items.on_host<float>());
  CHECK(index.storage_bytes() <= 4096 * (5 * 32 + 48));
  CHECK(diagonal.storage_bytes() <= 4096 * (10 * 32 + 48));
  best_of(index, items.rows(0, 9), 5);
  const std::size_t bytes = index.workspace_bytes();
  for (const int64_t queries : {9, 1, 4}) best_of(index, items.rows(0, queries), 5);
  CHECK(index.workspace_bytes() == bytes);
}

TEMPLATE_TEST_CASE("real digits rank as their expected scores do", "[.][data]", float, double) {
  const Given items{true, golden("search_b"), golden("search_a").values,
                    golden("search_log_weight").values};
  const Given queries{true, golden("search_query_b"), golden("search_query_a").values};
  const Grid expected = golden("search_codec_score");
  const auto found = check_search<TestType>(items, queries, 10, Score::codec);
  for (int64_t query = 0; query < expected.rows; ++query) {
    Extents order(expected.columns);
    std::iota(order.begin(), order.end(), 0);
    const auto place = [&](int64_t item) { return std::pair(-expected(query, item), item); };
    std::sort(order.begin(), order.end(),
              [&](int64_t a, int64_t b) { return place(a) < place(b); });
    CHECK(std::equal(order.begin(), order.begin() + 10, found.ids.begin() + query * 10));
  }
}

}  // namespace
}  // namespace test
