#include "isokern/io/index.hpp"

#include <algorithm>
#include <numeric>

#include "tests/search/given.hpp"
#include "tests/support/data.hpp"
#include "tests/support/files.hpp"

namespace test {
namespace {

using isokern::GaussianIndex;
using isokern::Variances;

template <class T, class Space>
void add_views(GaussianIndex<T, Space>& index, const Given& items, const Placement& placement) {
  const Placed<T, Space> weights(std::vector<T>(items.log_weights.begin(), items.log_weights.end()),
                                 placement);
  items.on_device<T, Space>(placement, [&](const auto& given) {
    auto weighted = isokern::gaussians(given.centres, given.spreads, weights.vector());
    weighted.form = given.form;
    items.log_weights.empty() ? index.add(given) : index.add(weighted);
  });
}

/// Adds a third from Views and the rest from the host, so the index has to grow.
template <class T, class Space = ExecutionSpace>
GaussianIndex<T, Space> index_of(const Given& items, const Placement& placement = right,
                                 std::size_t limit = std::size_t{1} << 30) {
  GaussianIndex<T, Space> index(
      Space(), items.centres.columns,
      {items.is_diagonal() ? Variances::diagonal : Variances::isotropic, limit});
  const int64_t third = items.centres.rows / 3;
  add_views(index, items.rows(0, third), placement);
  index.add(items.rows(third, items.centres.rows - third).on_host<T>());
  return index;
}

template <class T>
std::vector<T> every_score(GaussianIndex<T>& index, const Given& queries,
                           const isokern::SearchOptions<>& options = {}) {
  const Placed<T> scores(Grid(queries.centres.rows, index.size(), 7), left);
  queries.on_device<T>(right,
                       [&](const auto& asked) { index.score(asked, scores.matrix(), options); });
  return scores.values();
}

/// Every score must be near the oracle's, and a search must equal a full sort of those scores. The
/// oracle's own sort may then differ only among scores within that bound of each other.
template <class T>
Hits<T> check_search(GaussianIndex<T>& index, const Given& items, const Given& queries, int64_t k,
                     const isokern::SearchOptions<>& options = {},
                     const std::vector<std::uint8_t>& allowed = {},
                     const Placement& placement = right) {
  const int64_t size = items.centres.rows;
  CAPTURE(size, items.centres.columns, queries.centres.rows, k, options.score, items.is_diagonal(),
          queries.is_diagonal(), placement.name);
  const std::vector<T> all = every_score(index, queries, options);
  std::vector<reference::Gaussian> exact_items(size);
  for (int64_t id = 0; id < size; ++id) exact_items[id] = items[id];
  Hits<T> sorted;
  int64_t wrong = 0;
  for (int64_t query = 0; query < queries.centres.rows; ++query) {
    const T* row = all.data() + query * size;
    const reference::Gaussian asked = queries[query];
    const bool is_sampled = query < 3 || query + 1 == queries.centres.rows;
    for (int64_t id = 0; is_sampled && id < size; ++id) {
      auto exact =
          reference::score(static_cast<reference::Formula>(options.score), asked, exact_items[id]);
      if (!allowed.empty() && allowed[id] == 0) exact.value = -HUGE_VAL;
      wrong +=
          row[id] == static_cast<T>(exact.value) ||
                  std::abs(row[id] - exact.value) <= by_type<T>(1e-5, 1e-12) * exact.largest_term
              ? 0
              : 1;
    }
    Extents order(size);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](int64_t a, int64_t b) { return row[a] > row[b]; });
    for (int64_t place = 0; place < k; ++place) {
      const bool exists = place < size && row[order[place]] > -HUGE_VAL;
      sorted.ids.push_back(exists ? order[place] : -1);
      sorted.scores.push_back(exists ? row[order[place]] : -std::numeric_limits<T>::infinity());
    }
  }
  CHECK(wrong == 0);
  CHECK((best_of(index, queries, k, options, placement) == sorted));
  if (queries.centres.rows > 1) {
    const Hits<T> alone = best_of(index, queries.rows(0, 1), k, options);
    CHECK(std::equal(alone.ids.begin(), alone.ids.end(), sorted.ids.begin()));
    CHECK(std::equal(alone.scores.begin(), alone.scores.end(), sorted.scores.begin()));
  }
  return sorted;
}

template <class T>
Hits<T> check_search(const Given& items, const Given& queries, int64_t k,
                     Score score = Score::overlap) {
  auto index = index_of<T>(items);
  return check_search(index, items, queries, k, {score});
}

TEMPLATE_TEST_CASE("search equals a full sort for awkward shapes, forms and layouts", "[search]",
                   float, double) {
  Random random(51);
  for (const int64_t dimension : {1, 2, 3, 4, 7, 16, 33, 64, 100, 256, 260, 1027, 4096}) {
    for (int kind = 0; kind < 4; ++kind) {
      const int64_t size =
          dimension > 200 ? 1 + random.below(100) : random.pick(Extents{1, 63, 257, 2047, 2500});
      Given items =
          random_gaussians(random, random.below(2) == 0, size, dimension, 1.5, 0, kind == 2);
      if (kind != 1) items.log_weights = random.grid(size, 1, -9, 9).values;
      const bool is_diagonal = kind == 3 || (kind == 2 && random.below(2) == 0);
      const Given queries =
          random_gaussians(random, random.below(2) == 0, random.pick(Extents{1, 2, 9, 17}),
                           dimension, 1.5, 0, is_diagonal);
      const Placement& placement = random.pick(placements);
      const Score score = all_scores[random.below(kind < 2 ? 3 : 2)];
      const int64_t k = random.pick(Extents{1, 10, 100, 300});
      auto index = index_of<TestType>(items, placement);
      const auto found = check_search(index, items, queries, k, {score}, {}, placement);
      auto serial = index_of<TestType, ReferenceSpace>(items, placement);
      const auto reference_hits = best_of(serial, queries, k, {score});
      CHECK((!has_serial_bits || found == reference_hits));
      CHECK_THAT(Placed<TestType>(found.scores).vector(),
                 IsCloseTo(Placed<TestType>(reference_hits.scores).vector(),
                           Tolerance::either(1e-4 * dimension, 1e-5)));
    }
  }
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

// A product in TF32 would lose half of these. CTest runs the suite with that switched on too.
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
  CHECK((unfiltered == check_search<float>(items, queries, 10)));
  for (const int64_t one_in : {2, 2000}) {
    std::vector<std::uint8_t> allowed(9000);
    for (auto& flag : allowed) flag = random.below(one_in) == 0 ? 1 : 0;
    const Placed<std::uint8_t> flags(allowed, placements[6]);
    check_search(index, items, queries, 10, {Score::overlap, flags.vector()}, allowed);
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

TEST_CASE("an index holds d + 4 values an item, and keeps its workspace", "[search]") {
  Random random(59);
  const Given items = random_gaussians(random, false, 4096, 12, 1);
  GaussianIndex<float> index(ExecutionSpace(), 12);
  index.reserve(4096);
  index.add(items.on_host<float>());
  CHECK(index.storage_bytes() == 4096 * 4 * (12 + 4) + 256);
  best_of(index, items.rows(0, 9), 5);
  const std::size_t bytes = index.workspace_bytes();
  for (const int64_t queries : {9, 1, 4}) best_of(index, items.rows(0, queries), 5);
  CHECK(index.workspace_bytes() == bytes);
}

TEMPLATE_TEST_CASE("a saved index loads on any backend, whole or in parts", "[search]", float,
                   double) {
  namespace io = isokern::io;
  const ScratchFolder folder;
  Random random(60);
  for (const auto& [size, is_diagonal] :
       {std::pair(0, false), std::pair(1100, false), std::pair(30, true)}) {
    Given items = random_gaussians(random, true, size, 1000, 1, 0, is_diagonal);
    items.log_weights = random.grid(size, 1, -5, 5).values;
    const Given queries = random_gaussians(random, false, 2, 1000, 1);
    auto index = index_of<TestType>(items);
    io::save_index(folder / "a", index);
    io::save_index(folder / "b", io::load_index<TestType>(ReferenceSpace(), folder / "a"));
    CHECK((read_bytes(folder / "a") == read_bytes(folder / "b")));
    auto loaded = io::load_index<TestType>(ExecutionSpace(), folder / "b");
    CHECK((best_of(loaded, queries, 20) == best_of(index, queries, 20)));
    loaded.truncate(0);
    for (int part = 0; part < 3; ++part)
      io::add_saved(io::IndexReader(folder / "a"), loaded, io::Part{part, 3});
    CHECK((best_of(loaded, queries, 20) == best_of(index, queries, 20)));
    CHECK_THAT(error_of([&] {
                 io::add_saved(io::IndexReader(folder / "a"), loaded, {3, 3});
               }),
               has("part is number 3 of 3"));
    CHECK(io::load_index<TestType>(ExecutionSpace(), folder / "a", {isokern::Variances::diagonal})
              .variances() == isokern::Variances::diagonal);
  }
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
    std::stable_sort(order.begin(), order.end(),
                     [&](int64_t a, int64_t b) { return expected(query, a) > expected(query, b); });
    CHECK(std::equal(order.begin(), order.begin() + 10, found.ids.begin() + query * 10));
  }
}

}  // namespace
}  // namespace test
