#include <numeric>

#include "tests/layout/points.hpp"

namespace test {
namespace {

using isokern::component_sums;
using reference::Grid;

TEMPLATE_TEST_CASE("perfbench's vector sums as the specification says", "[layout]", float, double) {
  using T = TestType;
  const ExecutionSpace exec;
  constexpr int size = 65536;
  std::vector<T> values(std::size_t{3} * size);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<T>(i) / (1 << 20);
  const isokern::backend::Buffer<T> buffer(values);
  using Sums = isokern::ComponentSums<T>;
  CHECK(isokern::sum(exec, buffer.vector()) == 18431.90625);
  CHECK(component_sums(exec, buffer.matrix(size, 3)) ==
        Sums{6143.90625, 6143.96875, 6144.03125, 0});
  CHECK(component_sums(exec, isokern::Aosoa<T>(buffer.vector(), size, 3, 8)) ==
        Sums{6143.46875, 6143.96875, 6144.46875, 0});
}

TEST_CASE("float sums do not stall", "[layout]") {
  constexpr int size = 1 << 25;
  const isokern::backend::Buffer<float> ones(size);
  isokern::fill(ExecutionSpace(), 1, ones.vector());
  CHECK(isokern::sum(ExecutionSpace(), ones.vector()) == 33554432);
  CHECK(component_sums(ExecutionSpace(), ones.matrix(size / 2, 2))[1] == 16777216);

  // A tenth rounds the same way at every addition, which is the worst case.
  isokern::fill(ExecutionSpace(), 0.1F, ones.vector());
  CHECK(isokern::sum(ExecutionSpace(), ones.vector()) == 0.1F * size);
  CHECK(component_sums(ExecutionSpace(), ones.matrix(size / 4, 4))[3] == 0.1F * size / 4);
}

template <class T, class Data>
void check_sum_and_fill(const Extents& shape, const Placement& placement, Random& random) {
  CAPTURE(shape, placement.name);
  std::vector<T> values(
      std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>()));
  for (T& value : values) value = static_cast<T>(random.below(100));
  const Placed<T> placed(values, shape, placement);
  // Whole numbers add exactly, so a missed or doubled element shows.
  CHECK(isokern::sum(ExecutionSpace(), placed.template view<Data>()) ==
        std::accumulate(values.begin(), values.end(), 0.0));
  isokern::fill(ExecutionSpace(), -2.5, placed.template view<Data>());
  CHECK(placed.values() == std::vector<T>(values.size(), -2.5));
}

TEMPLATE_TEST_CASE("sum and fill reach each element once, at any rank", "[layout]", float, double) {
  using T = TestType;
  Random random(2);
  for (const Placement& placement : placements) {
    check_sum_and_fill<T, T>({}, placement, random);
    for (const int64_t size : awkward_sizes()) {
      check_sum_and_fill<T, T*>({size}, placement, random);
      check_sum_and_fill<T, T**>({size, random.below(6)}, placement, random);
    }
    check_sum_and_fill<T, T**>({37, 1030}, placement, random);
    check_sum_and_fill<T, T***>({3, 17, 20}, placement, random);
    check_sum_and_fill<T, T****>({2, 3, 1, 5}, placement, random);
    check_sum_and_fill<T, T****>({19, 2, 3, 18}, placement, random);
    check_sum_and_fill<T, T********>({2, 3, 2, 2, 3, 2, 2, 5}, placement, random);
  }
}

TEMPLATE_TEST_CASE("fill leaves the unused part of a last block alone", "[layout]", float, double) {
  for (const PointLayout& layout : point_layouts()) {
    for (const int64_t size : {0, 1, 7, 64, 1000}) {
      const TestPoints<TestType> points(Grid(size, 3), layout);
      points.visit([](const auto& held) { isokern::fill(ExecutionSpace(), 4, held); });
      CHECK_THAT(points.as_rows().matrix(),
                 IsCloseTo(Placed<TestType>(Grid(size, 3, 4)).matrix(), Tolerance::exact()));
    }
  }
}

TEMPLATE_TEST_CASE("NaN and infinity reach their own component's sum", "[layout]", float, double) {
  Grid grid(5000, 3, 1);
  grid(1234, 0) = NAN;
  grid(4999, 2) = -HUGE_VAL;
  for (const PointLayout& layout : point_layouts()) {
    const auto sums = TestPoints<TestType>(grid, layout).visit([](const auto& points) {
      return component_sums(ExecutionSpace(), points);
    });
    CHECK(std::isnan(sums[0]));
    CHECK(sums[1] == 5000);
    CHECK(sums[2] == -HUGE_VAL);
  }
  CHECK(std::isnan(isokern::sum(ExecutionSpace(), Placed<TestType>(grid).matrix())));
  grid(1234, 0) = 0;
  CHECK(isokern::sum(ExecutionSpace(), Placed<TestType>(grid).matrix()) == -HUGE_VAL);
}

TEST_CASE("bad points are refused by name", "[layout]") {
  using Blocks = isokern::Aosoa<float>;
  const Placed<float> wide(Grid(4, 5));
  CHECK(error_of([&] { component_sums(ExecutionSpace(), wide.matrix()); }) ==
        "isokern::component_sums: points has 5 components; expected 2 to 4");
  CHECK_THAT(error_of([] { Blocks("p", 10, 3, 12); }), has("width is 12; expected a power of two"));
  CHECK_THAT(error_of([] { Blocks("p", 10, 3, 0); }), has("width is 0"));
  CHECK_THAT(error_of([] { Blocks("p", 10, 5, 8); }), has("components is 5"));
  CHECK_THAT(error_of([] {
               Blocks(Placed<float>(std::vector<float>(48), placements[6]).vector(), 10, 3, 8);
             }),
             has("storage has stride 2"));
  CHECK_THAT(error_of([] { Blocks("p", -1, 3, 8); }), has("size is -1"));
  CHECK_THAT(error_of([] { Blocks(Blocks::Storage("short", 30), 10, 3, 8); }),
             has("storage has 30 values; expected at least 48"));
}

}  // namespace
}  // namespace test
