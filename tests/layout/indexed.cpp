#include <numeric>

#include "tests/layout/points.hpp"

namespace test {
namespace {

using isokern::IndexingOptions;
using reference::Grid;

Extents random_indices(Random& random, int64_t count, int64_t limit) {
  Extents indices(count);
  for (int64_t& index : indices) index = random.below(limit);
  return indices;
}

Extents distinct_indices(Random& random, int64_t count, int64_t limit) {
  Extents indices(limit);
  std::iota(indices.begin(), indices.end(), 0);
  for (int64_t i = 0; i < count; ++i) std::swap(indices[i], indices[i + random.below(limit - i)]);
  indices.resize(count);
  return indices;
}

Grid gathered(const Grid& source, const Extents& indices) {
  Grid target(static_cast<int64_t>(indices.size()), source.columns);
  for (int64_t i = 0; i < target.rows; ++i) {
    for (int c = 0; c < source.columns; ++c) target(i, c) = source(indices[i], c);
  }
  return target;
}

Grid scattered(const Grid& source, const Extents& indices, Grid target) {
  for (int64_t i = 0; i < source.rows; ++i) {
    for (int c = 0; c < source.columns; ++c) target(indices[i], c) = source(i, c);
  }
  return target;
}

template <class T>
void check_holds(const TestPoints<T>& points, const Grid& expected,
                 const Tolerance& tolerance = Tolerance::exact()) {
  CHECK_THAT(points.as_rows().matrix(), IsCloseTo(Placed<T>(expected).matrix(), tolerance));
}

TEMPLATE_TEST_CASE("indexed calls on points match the oracle in every layout", "[layout]", float,
                   double) {
  using T = TestType;
  const ExecutionSpace exec;
  Random random(6);
  isokern::Workspace<> workspace;
  const std::vector<PointLayout> layouts = point_layouts();
  for (std::size_t trial = 0; trial < 2 * awkward_sizes().size(); ++trial) {
    const int64_t count = awkward_sizes()[trial / 2];
    const bool are_distinct = trial % 2 == 0;
    const PointLayout& layout = layouts[trial % layouts.size()];
    const Grid grid = random.grid(count + 1 + random.below(50), 2 + random.below(3), 1, 2);
    const Extents listed = are_distinct ? distinct_indices(random, count, grid.rows)
                                        : random_indices(random, count, grid.rows);
    const Placed<int64_t> placed(listed, random.pick(placements));
    const auto indices = placed.vector();
    const IndexingOptions options{are_distinct && random.below(2) == 0};
    CAPTURE(layout.name(), count, grid.columns, are_distinct, options.trust_indices);

    const TestPoints<T> points(grid, layout);
    const Grid picked = gathered(grid, listed);
    const auto sums = points.visit(
        [&](const auto& held) { return isokern::component_sums(exec, held, indices); });
    for (int c = 0; c < grid.columns; ++c) {
      double exact = 0;
      for (int64_t i = 0; i < count; ++i) exact += picked(i, c);
      CHECK_THAT(sums[c], WithinRel(exact, by_type<T>(1e-6, 1e-14)));
    }

    const Grid fresh = random.grid(count, grid.columns, 3, 4);
    const TestPoints<T> few(fresh, random.pick(layouts));
    points.visit([&](const auto& all) {
      few.visit([&](const auto& some) {
        isokern::scatter(exec, some, indices, all, options, &workspace);
      });
    });
    Grid expected = scattered(fresh, listed, grid);
    check_holds(points, expected);

    if (are_distinct) {
      const isokern::NormalizeOptions how{
          trial % 4 == 0 ? isokern::Divisor::length : isokern::Divisor::squared_length,
          options.trust_indices};
      points.visit([&](const auto& all) { isokern::normalize(exec, indices, all, how); });
      check_holds(points, scattered(normalized(fresh, how.divisor), listed, grid), few_roundings);
    }

    points.visit([&](const auto& all) { isokern::fill(exec, 7, indices, all, options); });
    check_holds(points, scattered(Grid(count, grid.columns, 7), listed, grid));

    TestPoints<T>(grid, layout).visit([&](const auto& all) {
      few.visit([&](const auto& some) { isokern::gather(exec, all, indices, some, options); });
      check_holds(few, picked);
    });
  }
}

TEMPLATE_TEST_CASE("indexed calls on values take any type of index", "[layout]", int, unsigned,
                   long, std::size_t) {
  const ExecutionSpace exec;
  const Placed<TestType> indices(std::vector<TestType>{4, 0, 4, 2}, placements[6]);
  const Placed<float> values(std::vector<float>{1, 2, 4, 8, 16}, placements[6]);
  const Placed<float> few(std::vector<float>{10, 20, 30, 40});
  CHECK(isokern::sum(exec, values.vector(), indices.vector()) == 37);
  isokern::scatter(exec, few.vector(), indices.vector(), values.vector());
  CHECK(values.values() == std::vector<float>{20, 2, 40, 8, 30});
  isokern::gather(exec, values.vector(), indices.vector(), few.vector());
  CHECK(few.values() == std::vector<float>{30, 20, 30, 40});
  isokern::fill(exec, -1, indices.vector(), values.vector());
  CHECK(values.values() == std::vector<float>{-1, 2, -1, 8, -1});

  const auto minus_one = static_cast<TestType>(-1);
  const Placed<TestType> stray(std::vector<TestType>{0, minus_one});
  CHECK_THAT(error_of([&] { isokern::sum(exec, values.vector(), stray.vector()); }),
             has("indices(1) is " + std::to_string(minus_one) + ";"));
}

TEST_CASE("the last source wins, however many compete and however far apart they are", "[layout]") {
  // Wider than one window of the table of winners.
  constexpr int64_t size = 9'000'000;
  constexpr int64_t count = 100'000;
  const isokern::backend::Buffer<float> target(size);
  isokern::fill(ExecutionSpace(), 0, target.vector());
  Extents indices(count);
  std::vector<float> source(count);
  std::vector<float> expected(size);
  for (int64_t i = 0; i < count; ++i) {
    indices[i] = i % 2 == 0 ? 5 : size - 1 - i % 1000 * 9000;
    expected[indices[i]] = source[i] = static_cast<float>(i + 1);
  }
  isokern::scatter(ExecutionSpace(), Placed<float>(source).vector(),
                   Placed<int64_t>(indices).vector(), target.vector());
  CHECK_THAT(target.vector(),
             IsCloseTo(isokern::backend::Buffer<float>(expected).vector(), Tolerance::exact()));
}

TEST_CASE("rising indices need no workspace, and others little", "[layout]") {
  const Placed<float> points(Grid(100'000, 3, 1));
  isokern::Workspace<> workspace;
  isokern::normalize(ExecutionSpace(), Placed<int64_t>(Extents{1, 5, 99'999}).vector(),
                     points.matrix(), {}, &workspace);
  CHECK(workspace.bytes() == 0);
  isokern::normalize(ExecutionSpace(), Placed<int64_t>(Extents{99'999, 0}).vector(),
                     points.matrix(), {}, &workspace);
  CHECK(workspace.bytes() == 100'000 / 8);
}

TEST_CASE("a bad index is named by its position, and nothing is written", "[layout]") {
  const ExecutionSpace exec;
  constexpr int64_t size = 3000;
  const Placed<float> points(Grid(size, 3, 2));
  const Placed<float> other(Grid(size, 3, 5));
  for (const int64_t position : {int64_t{0}, int64_t{1500}, size - 1}) {
    for (const int64_t stray : {size, int64_t{-1}, std::numeric_limits<int64_t>::min(),
                                std::numeric_limits<int64_t>::max()}) {
      Extents listed(size);
      std::iota(listed.begin(), listed.end(), 0);
      listed.back() = listed[position] = stray;
      const Placed<int64_t> placed(listed);
      const auto indices = placed.vector();
      const std::string cause = ": indices(" + std::to_string(position) + ") is " +
                                std::to_string(stray) + "; expected at least 0 and less than 3000";
      CHECK(error_of([&] { isokern::component_sums(exec, points.matrix(), indices); }) ==
            "isokern::component_sums" + cause);
      CHECK(error_of([&] { isokern::fill(exec, 0, indices, points.matrix()); }) ==
            "isokern::fill" + cause);
      CHECK(error_of([&] { isokern::gather(exec, other.matrix(), indices, points.matrix()); }) ==
            "isokern::gather" + cause);
      CHECK(error_of([&] { isokern::scatter(exec, other.matrix(), indices, points.matrix()); }) ==
            "isokern::scatter" + cause);
      CHECK(error_of([&] { isokern::normalize(exec, indices, points.matrix()); }) ==
            "isokern::normalize" + cause);
    }
  }
  const Placed<int64_t> repeating(Extents{9, 4, 7, 9, 4, 4});
  CHECK(error_of([&] { isokern::normalize(exec, repeating.vector(), points.matrix()); }) ==
        "isokern::normalize: indices(4) is 4, as is indices(1); expected each point at most once");
  CHECK_THAT(error_of([&] {
               isokern::normalize(exec, Placed<int64_t>(Extents{3, 3}).vector(), points.matrix());
             }),
             has("at most once"));
  CHECK_THAT(
      error_of([&] { isokern::gather(exec, other.matrix(), repeating.vector(), points.matrix()); }),
      has("target has shape 3000 x 3; expected 6 x 3"));
  CHECK_THAT(error_of([&] {
               isokern::scatter(exec, other.matrix(), repeating.vector(), points.matrix());
             }),
             has("source has shape 3000 x 3; expected 6 x 3"));
  const Placed<int64_t> zeros(Extents(size, 0));
  CHECK_THAT(
      error_of([&] { isokern::gather(exec, points.matrix(), zeros.vector(), points.matrix()); }),
      has("target overlaps source"));
  CHECK_THAT(
      error_of([&] { isokern::scatter(exec, points.matrix(), zeros.vector(), points.matrix()); }),
      has("target overlaps source"));
  CHECK(points.values() == std::vector<float>(3 * size, 2));
}

}  // namespace
}  // namespace test
