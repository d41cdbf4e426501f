#include "isokern/search.hpp"
#include "tests/search/given.hpp"
#include "tests/support/data.hpp"
#include "tests/support/placed.hpp"

namespace test {
namespace {

Given one(bool is_natural, double spread, const std::vector<double>& centre) {
  Grid row(1, static_cast<int64_t>(centre.size()));
  row.values = centre;
  return {is_natural, row, {spread}};
}

template <class T, class Space = ExecutionSpace>
void score_into(const Placed<T, Space>& scores, const Given& items, const Given& query, Score score,
                const Placement& placement = right, bool trust = false) {
  const auto vector_of = [&](const std::vector<double>& values) {
    return Placed<T, Space>(std::vector<T>(values.begin(), values.end()), placement);
  };
  const Placed<T, Space> centres(items.centres, placement);
  const auto spreads = vector_of(items.spreads);
  const auto weights = vector_of(items.log_weights);
  const auto centre = vector_of(query.centres.values);
  const auto asked = query.is_natural ? isokern::natural_gaussian(query.spreads[0], centre.vector())
                                      : isokern::gaussian(centre.vector(), query.spreads[0]);
  const auto score_with = [&](const auto&... log_weights) {
    isokern::score(
        Space(),
        items.is_natural
            ? isokern::natural_gaussians(spreads.vector(), centres.matrix(), log_weights...)
            : isokern::gaussians(centres.matrix(), spreads.vector(), log_weights...),
        asked, scores.vector(), isokern::ScoreOptions{score, trust});
  };
  items.log_weights.empty() ? score_with() : score_with(weights.vector());
  Space().fence();
}

template <class T, class Space = ExecutionSpace>
std::vector<T> scores_of(const Given& items, const Given& query, Score score,
                         const Placement& placement = right) {
  const Placed<T, Space> scores(std::vector<T>(items.centres.rows, NAN), placement);
  score_into(scores, items, query, score, placement);
  return scores.values();
}

template <class T>
void check_scores(const Given& items, const Given& query, Score score, const Placement& placement) {
  CAPTURE(items.centres.rows, items.centres.columns, items.is_natural, query.is_natural, score,
          placement.name);
  const std::vector<T> found = scores_of<T>(items, query, score, placement);
  const std::vector<T> serial = scores_of<T, ReferenceSpace>(items, query, score, placement);
  int64_t wrong = 0;
  for (int64_t row = 0; row < items.centres.rows; ++row) {
    const auto exact =
        reference::score(static_cast<reference::Formula>(score), query[0], items[row]);
    for (const T value : {found[row], serial[row]}) {
      wrong += value == static_cast<T>(exact.value) ||
                       std::abs(value - exact.value) <= by_type<T>(1e-5, 1e-10) * exact.largest_term
                   ? 0
                   : 1;
    }
  }
  CHECK(wrong == 0);
  const Placed<T> trusted(std::vector<T>(found.size()), placement);
  score_into(trusted, items, query, score, placement, true);
  CHECK(identical(found, trusted.values()));
  CHECK(identical(found, serial));
}

TEMPLATE_TEST_CASE("scores are those of the specification's table", "[search]", float, double) {
  struct Row {
    Given query;
    Given item;
    double overlap, codec, posterior;
  };
  const Row rows[] = {
      {one(true, -0.5, {0}), one(true, -0.5, {0}), -1.265512123, -2.184450657, 0},
      {one(true, -1, {2}), one(true, -2, {-2}), -2.275097497, -3.194036030, -1.264998185},
      {one(true, -1, {2, 0}), one(true, -2, {4, -4}), -2.216861661, -4.054738727, 0.670003629},
      {one(true, -0.5, {1, 2}), one(true, -1, {2, 0}), -3.576675508, -5.414552574, -0.25},
      {one(true, -1, {2}), one(true, -1, {2}), -0.918938533, -1.837877066, 0.810507703},
      {one(true, -1, {2}), one(true, -1, {4}), -1.418938533, -2.337877066, 1.143841036},
      {one(false, 0.5, {1}), one(false, 0.25, {-0.5}), -2.275097497, -3.194036030, -1.264998185}};
  const double margin = by_type<TestType>(1e-6, 1e-9);
  for (const Row& row : rows) {
    CHECK_THAT(scores_of<TestType>(row.item, row.query, Score::overlap)[0],
               WithinAbs(row.overlap, margin));
    CHECK_THAT(scores_of<TestType>(row.item, row.query, Score::codec)[0],
               WithinAbs(row.codec, margin));
    CHECK_THAT(scores_of<TestType>(row.item, row.query, Score::posterior)[0],
               WithinAbs(row.posterior, margin));
  }
}

TEMPLATE_TEST_CASE("scores match the oracle for awkward sizes, in every layout and form",
                   "[search]", float, double) {
  Random random(9);
  const auto check = [&](int64_t size, int64_t dimensions, const Placement& placement) {
    Given items = random_gaussians(random, random.below(2) == 0, size, dimensions, 3);
    if (random.below(2) == 0) items.log_weights = random.grid(size, 1, -5, 5).values;
    if (items.log_weights.size() > 1) items.log_weights[1] = -HUGE_VAL;
    check_scores<TestType>(items, random_gaussians(random, random.below(2) == 0, 1, dimensions, 3),
                           random.pick(all_scores), placement);
  };
  for (const Placement& placement : placements) {
    for (const int64_t size : awkward_sizes()) {
      check(size, 1 + random.below(12), placement);
      if (size > 0 && size < 3000) check(1 + random.below(70), size, placement);
    }
    check(260, 4096, placement);
  }
}

TEST_CASE("sharp Gaussians far from the origin keep their accuracy", "[search]") {
  Random random(10);
  for (const Placement& placement : {right, left}) {
    for (const int forms : {0, 1, 2, 3}) {
      check_scores<float>(random_gaussians(random, forms % 2 == 0, 200, 256, 1e-4, 1000),
                          random_gaussians(random, forms < 2, 1, 256, 1e-4, 1000), Score::overlap,
                          placement);
    }
  }
}

TEST_CASE("squares that overflow float are no error", "[search]") {
  check_scores<float>(one(false, 0x1p100, {0x1p80, 0}), one(false, 1, {0, 0}), Score::overlap,
                      right);
  check_scores<float>(one(true, -0x1p100, {0x1p101, 0}), one(true, -0x1p-60, {0, 0}),
                      Score::overlap, right);
}

TEST_CASE("an invalid parameter is named by its row, and no score is written", "[search]") {
  Random random(11);
  const Placed<float> scores(std::vector<float>(700, 5));
  for (const Placement& placement : {right, left}) {
    const Given query = random_gaussians(random, false, 1, 40, 1);
    const auto error_with = [&](bool is_natural, const auto& spoil) {
      Given items = random_gaussians(random, is_natural, 700, 40, 1);
      items.log_weights.assign(700, 0);
      items.centres(699, 0) = NAN;
      Given asked = query;
      spoil(items, asked);
      return error_of([&] { score_into(scores, items, asked, Score::overlap, placement); });
    };
    CHECK(error_with(false, [](Given& items, Given&) { items.spreads[300] = 0; }) ==
          "isokern::score: variances(300) is 0; expected a finite value above 0");
    CHECK_THAT(error_with(false, [](Given& items, Given&) { items.spreads[1] = HUGE_VAL; }),
               has("variances(1) is inf"));
    CHECK_THAT(error_with(true, [](Given& items, Given&) { items.spreads[2] = 0; }),
               has("a(2) is 0; expected a finite value below 0"));
    CHECK_THAT(error_with(true, [](Given& items, Given&) { items.spreads[2] = -HUGE_VAL; }),
               has("a(2) is -inf"));
    CHECK_THAT(error_with(true, [](Given& items, Given&) { items.centres(5, 39) = -HUGE_VAL; }),
               has("b(5, 39) is -inf"));
    CHECK_THAT(error_with(false, [](Given&, Given&) {}), has("means(699, 0) is nan"));
    CHECK_THAT(error_with(false, [](Given& items, Given&) { items.log_weights[8] = NAN; }),
               has("log_weights(8) is nan"));
    CHECK_THAT(error_with(false, [](Given& items, Given&) { items.log_weights[8] = HUGE_VAL; }),
               has("log_weights(8) is inf"));
    CHECK_THAT(error_with(false, [](Given&, Given& asked) { asked.centres(0, 7) = NAN; }),
               has("query_mean(7) is nan"));
    CHECK_THAT(error_with(false, [](Given&, Given& asked) { asked.spreads[0] = -1; }),
               has("query_variance is -1"));
    CHECK_THAT(error_with(false, [](Given& items, Given&) { items.spreads.pop_back(); }),
               has("variances has shape 699; expected 700"));
    CHECK_THAT(error_with(false, [](Given&, Given& asked) { asked.centres.values.pop_back(); }),
               has("mean has shape 39; expected 40"));
  }
  CHECK(scores.values() == std::vector<float>(700, 5));
}

TEMPLATE_TEST_CASE("real digits score as in CODEC", "[.][data]", float, double) {
  const Given items{true, golden("search_b"), golden("search_a").values,
                    golden("search_log_weight").values};
  const Given queries{true, golden("search_query_b"), golden("search_query_a").values};
  const Grid expected = golden("search_codec_score");
  REQUIRE(expected.rows == 8);
  for (int64_t q = 0; q < expected.rows; ++q) {
    const auto row_of = [&](const Grid& grid) {
      return std::vector<double>(grid.values.begin() + q * grid.columns,
                                 grid.values.begin() + (q + 1) * grid.columns);
    };
    const auto found =
        scores_of<TestType>(items, one(true, queries.spreads[q], row_of(queries.centres)),
                            Score::codec, q % 2 == 0 ? right : left);
    CHECK_THAT(Placed<double>(std::vector<double>(found.begin(), found.end())).vector(),
               IsCloseTo(Placed<double>(row_of(expected)).vector(),
                         Tolerance::relative(by_type<TestType>(1e-5, 1e-10))));
  }
}

}  // namespace
}  // namespace test
