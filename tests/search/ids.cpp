#include <numeric>

#include "tests/search/checks.hpp"

namespace test {
namespace {

Given without(const Given& items, const std::vector<std::uint8_t>& is_removed) {
  Given kept{false, Grid(0, items.centres.columns), {}};
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  for (int64_t row = 0; row < items.centres.rows; ++row) {
    if (is_removed[row] != 0) continue;
    const Given one = items.rows(row, 1);
    append(kept.centres.values, one.centres.values);
    append(kept.spreads, one.spreads);
    append(kept.log_weights, one.log_weights);
    append(kept.ids, one.ids);
    ++kept.centres.rows;
  }
  return kept;
}

TEST_CASE("own ids break ties, filter and remove", "[search]") {
  Random random(72);
  const auto check = [&](Given items, const auto& make_index) {
    const int64_t size = items.centres.rows;
    for (int64_t row = 0; row < size; ++row)
      items.ids.push_back(
          static_cast<int64_t>(static_cast<std::uint64_t>(row) * 0x9e3779b97f4a7c15));
    std::copy_n(items.centres.values.begin(), 400 * 6, items.centres.values.begin() + 400L * 6);
    auto index = make_index(items);
    const Given queries = items.rows(0, 5);
    for (const int64_t one_in : {50, 2, 1}) {
      check_search(index, items, queries, 9);
      std::vector<std::uint8_t> is_listed(items.ids.size());
      Extents listed{12345, -1};
      for (std::size_t row = 0; row < items.ids.size(); ++row) {
        is_listed[row] = random.below(one_in) == 0 ? 1 : 0;
        listed.insert(listed.end(), 2 * std::size_t{is_listed[row]}, items.ids[row]);
      }
      const Placed<int64_t> placed(listed, placements[6]);
      check_search(index, items, queries, 9, {Score::overlap, {}, placed.vector()}, is_listed);
      CHECK(index.remove(placed.vector()) == static_cast<int64_t>(listed.size()) / 2 - 1);
      items = without(items, is_listed);
      CHECK(index.copy_to_host(0, index.size()).ids == items.ids);
    }
    check_search(index, items, queries, 9);
  };
  Given items = random_gaussians(random, false, 2000, 6, 1);
  check(items, [](const Given& given) { return vectors_of<double>(given, Metric::cosine); });
  items = random_gaussians(random, false, 2000, 6, 1, 0, true);
  items.log_weights = random.grid(2000, 1, -1, 1).values;
  check(items, [](const Given& given) { return index_of<float>(given, left, 40'000); });
}

TEST_CASE("counted ids go on above all that were ever used", "[search]") {
  Random random(73);
  Given two = random_gaussians(random, false, 2, 3, 1);
  VectorIndex<float> index(ExecutionSpace(), 3);
  add_from_host(index, two);
  CHECK(index.remove(Placed<int64_t>(Extents{5}).vector()) == 0);
  CHECK_FALSE(index.has_own_ids());
  CHECK(index.remove(Placed<int64_t>(Extents{1}).vector()) == 1);
  add_from_host(index, two);
  two.ids = {10, 1};
  add_from_host(index, two);
  two.ids.clear();
  add_from_host(index, two);
  CHECK(index.copy_to_host(0, 7).ids == Extents{0, 2, 3, 10, 1, 11, 12});

  std::vector<std::uint8_t> flags(13);
  flags[10] = flags[5] = 1;
  CHECK(best_of(index, two, 2, {{}, Placed<std::uint8_t>(flags).vector()}).ids ==
        Extents{10, -1, 10, -1});
  CHECK(best_of(index, two, 1, {{}, {}, Placed<int64_t>(Extents{}).vector()}).ids ==
        Extents{-1, -1});
}

TEST_CASE("a bad id is named, and leaves the index as it was", "[search]") {
  Random random(74);
  Given items = random_gaussians(random, false, 300, 3, 1);
  auto index = index_of<float>(items, right, 2000);
  const auto before = best_of(index, items.rows(0, 4), 400);
  const auto refusal = [&](int64_t row, int64_t id) {
    items.ids.resize(300);
    std::iota(items.ids.begin(), items.ids.end(), 1000);
    items.ids[row] = id;
    std::string message = error_of([&] { add_views(index, items, left); });
    CHECK(error_of([&] { add_from_host(index, items); }) == message);
    return message;
  };
  CHECK(refusal(250, 1003) ==
        "isokern::GaussianIndex::add: ids(250) is 1003; expected an id that no other item has");
  CHECK_THAT(refusal(0, 299), has("ids(0) is 299"));
  CHECK_THAT(refusal(299, -1), has("ids(299) is -1"));
  CHECK_THAT(error_of([&] {
               index.extend([&] {
                 for (int twice = 0; twice < 2; ++twice) add_from_host(index, items.rows(0, 9));
               });
             }),
             has("ids(9) is 1000"));
  items.ids.resize(7);
  CHECK_THAT(error_of([&] { add_views(index, items, right); }),
             has("ids has shape 7; expected 300"));
  CHECK(index.next_id() == 300);
  CHECK_FALSE(index.has_own_ids());
  items.ids.clear();
  CHECK((best_of(index, items.rows(0, 4), 400) == before));
}

}  // namespace
}  // namespace test
