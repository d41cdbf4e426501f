// Arrays that differ in more than their strides, and the distance in ulps.
#include <sstream>

#include "tests/layout/points.hpp"
#include "tests/reference/compare.hpp"

namespace test {
namespace {

/// The row-major index of a position, or -1 for none.
int64_t index_of(const Extents& position, const Extents& shape) {
  int64_t index = 0;
  for (std::size_t d = 0; d < position.size(); ++d) index = index * shape[d] + position[d];
  return position.empty() ? -1 : index;
}

template <class A, class B>
void check_against_oracle(const A& a, const B& b, const std::vector<double>& actual,
                          const std::vector<double>& expected, const Tolerance& tolerance) {
  const Tolerance used = tolerance.rule == isokern::Rule::automatic
                             ? reference::default_tolerance(actual, expected)
                             : tolerance;
  const reference::Report exact = reference::compare(actual, expected, used);
  const auto report = isokern::compare(ExecutionSpace(), a, b, tolerance);
  const Extents& shape = report.actual_shape;
  CHECK(isokern::approx_equal(ExecutionSpace(), a, b, tolerance) == (exact.mismatches == 0));
  CHECK(report.elements == static_cast<int64_t>(actual.size()));
  CHECK(report.mismatches == exact.mismatches);
  CHECK(report.largest_absolute.value == exact.absolute);
  CHECK(index_of(report.largest_absolute.position, shape) == exact.absolute_at);
  CHECK(index_of(report.largest_relative.position, shape) == exact.relative_at);
  CHECK((report.first_mismatch ? index_of(report.first_mismatch->position, shape) : -1) ==
        exact.first);
}

/// The same with up to three elements changed a little, the last among them at times.
reference::Grid disturbed(Random& random, reference::Grid grid) {
  const auto size = static_cast<int64_t>(grid.values.size());
  for (int64_t changes = size == 0 ? 0 : random.below(4); changes > 0; --changes) {
    double& value = grid.values[changes == 3 ? size - 1 : random.below(size)];
    value = static_cast<float>(value * random.real(1, 1 + 4e-5));
  }
  return grid;
}

TEMPLATE_TEST_CASE("an Aosoa or View of float is compared with any of either type", "[compare]",
                   float, double) {
  Random random(81);
  const std::vector<PointLayout> layouts = point_layouts();
  const Tolerance tolerances[] = {{},
                                  Tolerance::exact(),
                                  Tolerance::numpy(),
                                  Tolerance::both(),
                                  Tolerance::either(1e-5, 0),
                                  Tolerance::relative(1e-5)};
  for (int round = 0; round < 4; ++round) {
    for (const int64_t size : awkward_sizes()) {
      const reference::Grid x = random.grid(size, 2 + random.below(3), 0, round == 0 ? 1e-7 : 2);
      const reference::Grid y = disturbed(random, x);
      const PointLayout& first = random.pick(layouts);
      const PointLayout& second = random.pick(layouts);
      const Tolerance tolerance = random.pick(tolerances);
      CAPTURE(size, first.name(), second.name(), tolerance);
      TestPoints<float>(x, first).visit([&](const auto& a) {
        TestPoints<TestType>(y, second).visit([&](const auto& b) {
          check_against_oracle(a, b, x.values, y.values, tolerance);
          check_against_oracle(b, a, y.values, x.values, tolerance);
        });
      });
    }
  }
}

TEST_CASE("a float is widened, and the double is not rounded", "[compare]") {
  const Placed<float> narrow(std::vector<float>{0.1F, 3e38F});
  const Placed<double> wide(std::vector<double>{0.1, 1e300});
  const auto report =
      isokern::compare(ExecutionSpace(), narrow.vector(), wide.vector(), Tolerance::exact());
  CHECK(report.mismatches == 2);
  CHECK(report.first_mismatch->actual == double{0.1F});
  CHECK(report.first_mismatch->expected == 0.1);
  const auto matcher = IsCloseTo(narrow.vector());
  CHECK_FALSE(matcher.match(wide.vector()));
  CHECK_THAT(matcher.describe(), has("actual 1e+300"));
  CHECK_THAT(error_of([&] {
               isokern::compare(ExecutionSpace(), narrow.vector(), wide.vector(),
                                Tolerance::ulp(1));
             }),
             has("is ulp, with float against double"));
  const isokern::Aosoa<float> blocks("blocks", 5, 2, 4);
  CHECK_THAT(Placed<double>(reference::Grid(5, 2)).matrix(), IsCloseTo(blocks));
  CHECK_THAT(blocks, !IsCloseTo(Placed<double>(reference::Grid(5, 2, 1)).matrix()));
}

TEST_CASE("arrays of rank 8 are compared in any two layouts", "[compare]") {
  Random random(82);
  const Extents shape{3, 2, 2, 17, 2, 3, 2, 2};
  const reference::Grid x = random.grid(3 * 2 * 2 * 17 * 2 * 3 * 2 * 2, 1, -1, 1);
  for (const Placement& first : placements) {
    for (const Placement& second : placements) {
      const reference::Grid y = disturbed(random, x);
      CAPTURE(first.name, second.name);
      check_against_oracle(Placed<double>(x.values, shape, first).view<double********>(),
                           Placed<double>(y.values, shape, second).view<double********>(), x.values,
                           y.values, Tolerance::exact());
    }
  }
}

TEMPLATE_TEST_CASE("the ulp rule reports the first of the largest distances", "[compare]", float,
                   double) {
  using T = TestType;
  Random random(83);
  for (const int64_t size : awkward_sizes()) {
    const reference::Grid grid = random.grid(size, 3, -4, 4);
    const std::vector<T> expected(grid.values.begin(), grid.values.end());
    std::vector<T> actual = expected;
    std::uint64_t most = 0;
    int64_t at = -1;
    for (int64_t i = 0; i < 3 * size; ++i) {
      const std::uint64_t steps = random.below(random.below(500) == 0 ? 6 : 3);
      for (std::uint64_t step = 0; step < steps; ++step)
        actual[i] = std::nextafter(actual[i], T{9});
      if (steps > most) at = i;
      most = std::max(most, steps);
    }
    const Extents shape{size, 3};
    const Placed<T> a(actual, shape, random.pick(placements));
    const Placed<T> b(expected, shape, random.pick(placements));
    const auto report =
        isokern::compare(ExecutionSpace(), a.matrix(), b.matrix(), Tolerance::ulp(8));
    CHECK(report.largest_ulps.value == most);
    CHECK(index_of(report.largest_ulps.position, shape) == at);
  }
  constexpr T least = std::numeric_limits<T>::denorm_min();
  std::ostringstream text;
  text << isokern::compare(ExecutionSpace(), Placed<T>(std::vector<T>{1, least}).vector(),
                           Placed<T>(std::vector<T>{1, -least}).vector(), Tolerance::ulp(1));
  CHECK_THAT(text.str(), has("  largest in ulps:  2 at (1)\n"));
}

}  // namespace
}  // namespace test
